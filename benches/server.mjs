// Launch and takes: isocov against Node, as a client sees them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import WebSocket from "ws";
import { isocov, launch, node } from "../tests/node/support/server.mjs";
import { bundle } from "../tests/node/support/workloads.mjs";
import { interleave, median, printHeading, printMedians, timed } from "./measure.mjs";

/**
 * A bare client, so that a time ends when the reply has arrived and leaves out parsing it.
 * @param {string} url
 */
async function open(url) {
  const socket = new WebSocket(url, { perMessageDeflate: false, skipUTF8Validation: true });
  await once(socket, "open");
  let id = 0;
  return async (/** @type {string} */ method, params = {}) => {
    const request = JSON.stringify({ id: ++id, method, params });
    const { ms, value } = await timed(() => {
      socket.send(request);
      return once(socket, "message");
    });
    const { result, error } = JSON.parse(value[0]);
    assert.ifError(error ?? result.exceptionDetails);
    return { ms, result };
  };
}

/** @param {string[]} command */
async function measureLaunch(command) {
  const start = performance.now();
  await using server = await launch(command);
  const call = await open(server.url);
  const { result } = await call("Runtime.evaluate", { expression: "6 * 7" });
  const ms = performance.now() - start;
  assert.equal(result.result.value, 42);
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.pid)]));
  return { ms, megabytes: (kibibytes * 1024) / 1e6 };
}

/** @param {number} rounds */
export async function benchLaunch(rounds) {
  const samples = await interleave(
    5 * rounds,
    () => measureLaunch(isocov()),
    () => measureLaunch(node()),
  );
  printHeading("Launch", "Node");
  printMedians("to the first evaluation's reply", samples, "ms");
  printMedians("resident memory", samples, "megabytes", "MB");
}

/**
 * @param {string[]} command
 * @param {string} source
 */
async function measureTakes(command, source) {
  await using server = await launch(command);
  const call = await open(server.url);
  await call("Profiler.enable");
  await call("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  await call("Runtime.evaluate", { expression: source });
  const take = async () => {
    const { ms, result } = await call("Profiler.takePreciseCoverage");
    assert.ok(
      result.result.some((/** @type {{ url: string }} */ it) => it.url === "typescript.js"),
    );
    return ms;
  };
  const first = await take();
  const later = [];
  for (let round = 0; round < 50; round++) {
    await call("Runtime.evaluate", { expression: `library.isIdentifierStart(${97 + round}, 99)` });
    later.push(await take());
  }
  return { first, later: median(later) };
}

/** @param {number} rounds */
export async function benchTakes(rounds) {
  const source = `${bundle("typescript", 0.1)}//# sourceURL=typescript.js`;
  const samples = await interleave(
    rounds,
    () => measureTakes(isocov(), source),
    () => measureTakes(node(), source),
  );
  printHeading("Takes with TypeScript loaded", "Node");
  printMedians("first take", samples, "first");
  printMedians("take after one small call", samples, "later");
}
