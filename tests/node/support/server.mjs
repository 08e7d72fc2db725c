// Starts isocov or Node as a DevTools server, and talks to it through chrome-remote-interface.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import CDP from "chrome-remote-interface";

export const ISOCOV =
  process.env.ISOCOV ?? fileURLToPath(new URL("../../../target/release/isocov", import.meta.url));

/** @param {string[]} flags */
export const isocov = (...flags) => [ISOCOV, "serve", "--port", "0", ...flags];

/** @param {string[]} flags */
export const node = (...flags) => [
  process.execPath,
  "--inspect=127.0.0.1:0",
  ...flags,
  "--eval",
  "process.stdin.resume()",
];

/**
 * @typedef {{ url: string, port: number, pid: number } & AsyncDisposable} Server
 * @param {string[]} command
 * @returns {Promise<Server>}
 */
export async function launch([program, ...args]) {
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "pipe"] });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(child, "close").finally(() => process.off("exit", kill));
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    let log = "";
    createInterface(child.stderr).on("line", (line) => {
      log += `\n${line}`;
      const match = /^Debugger listening on (ws:\S+)/.exec(line);
      if (match) resolve(match[1]);
    });
    closed.then(([code, signal]) => {
      const error = new Error(`${program} ended with ${signal ?? code}${log}`);
      // Once it has listened, its clients only see a closed socket.
      if (signal !== "SIGKILL") console.error(error.message);
      reject(error);
    }, reject);
  });
  return {
    url,
    port: Number(new URL(url).port),
    pid: Number(child.pid),
    async [Symbol.asyncDispose]() {
      kill();
      await closed;
    },
  };
}

/**
 * Connects through discovery, as a client that knows only the port does.
 * @param {Server} server
 */
export const connect = ({ port }) => CDP({ host: "127.0.0.1", port });

/** @param {CDP.Client} client */
export async function startBlockCoverage({ Profiler }) {
  await Profiler.enable();
  await Profiler.startPreciseCoverage({ callCount: true, detailed: true });
}

/**
 * The script's completion value, a primitive or the promise of one. An exception is thrown here.
 * @param {CDP.Client} client
 * @param {string} expression
 * @returns {Promise<any>}
 */
export async function evaluate({ Runtime }, expression) {
  // With `awaitPromise` instead, V8 can collect the promise before it answers.
  let reply = await Runtime.evaluate({ expression });
  if (reply.result.subtype === "promise") {
    reply = await Runtime.awaitPromise({ promiseObjectId: String(reply.result.objectId) });
  }
  const details = reply.exceptionDetails;
  if (details) {
    const description = details.exception?.description ?? details.text;
    throw new Error(`${description} (line ${details.lineNumber + 1})`);
  }
  return reply.result.value;
}
