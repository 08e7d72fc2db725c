// The builtins at a usual size and at ten times that: isocov against QuickJS and Node's interpreter.

import assert from "node:assert/strict";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { ISOCOV } from "../tests/node/support/server.mjs";
import { read } from "../tests/node/support/workloads.mjs";
import { QJS, median, printRow, run } from "./measure.mjs";

const SOURCE = read("fixtures/workloads/prelude.js") + read("fixtures/workloads/builtins.js");
const ENGINES = [[ISOCOV, "run"], [QJS], [process.execPath, "--jitless"]];

/** @type {string[]} */
export const BUILTIN_NAMES = runInNewContext(`${SOURCE}Object.keys(BUILTIN_CASES)`);

/**
 * Each engine's median time. Every sample has its own process, so no case pays for another's garbage.
 * @param {string} file
 * @param {string} name
 * @param {number} scale
 * @param {number} rounds
 */
async function measure(file, name, scale, rounds) {
  writeFileSync(file, `${SOURCE}builtinsWorkload(${JSON.stringify([name])}, ${scale});\n`);
  const times = ENGINES.map(() => /** @type {number[]} */ ([]));
  let expected;
  for (let round = 0; round < rounds; round++) {
    for (const [index, engine] of ENGINES.entries()) {
      const { ms, checksum } = JSON.parse((await run([...engine, file])).value);
      expected ??= checksum;
      assert.equal(checksum, expected, `${engine[0]} and isocov disagree on ${name}`);
      times[index].push(ms);
    }
  }
  return times.map(median);
}

/**
 * @param {string[]} names
 * @param {{ rounds: number, scale: number }} options
 */
export async function benchBuiltins(names, { rounds, scale }) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "isocov-bench-"));
  const file = join(directory.path, "builtins.js");
  const columns = ["isocov", "QuickJS", "jitless Node"];
  console.log();
  printRow("Builtins, no coverage", "usual size", "", "", "ten times");
  printRow("", ...columns, ...columns, "our growth");
  for (const name of names) {
    const usual = await measure(file, name, scale, rounds);
    const large = await measure(file, name, 10 * scale, rounds);
    const cells = [usual, large].flatMap(([ours, ...peers]) => [
      `${ours.toFixed(2)} ms`,
      ...peers.map((peer) => `${(peer / ours).toFixed(2)}x`),
    ]);
    printRow(name, ...cells, (large[0] / usual[0]).toFixed(1));
  }
}
