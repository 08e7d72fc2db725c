// Taking and showing side-by-side measurements.

import { execFileSync } from "node:child_process";

export const QJS = process.env.QJS ?? "qjs";

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<{ ms: number, value: T }>}
 */
export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** @param {string[]} command */
export const run = ([program, ...args]) =>
  timed(() => execFileSync(program, args, { encoding: "utf8" }).trim());

/**
 * Measures isocov and its peer in turns, so that a change in the machine's load falls on both.
 * @template T
 * @param {number} rounds
 * @param {() => Promise<T>} measureOurs
 * @param {() => Promise<T>} measurePeer
 * @returns {Promise<{ ours: T[], peer: T[] }>}
 */
export async function interleave(rounds, measureOurs, measurePeer) {
  const [ours, peer] = /** @type {T[][]} */ ([[], []]);
  for (let round = 0; round < rounds; round++) {
    ours.push(await measureOurs());
    peer.push(await measurePeer());
  }
  return { ours, peer };
}

/**
 * @param {string} label
 * @param {string[]} cells
 */
export function printRow(label, ...cells) {
  console.log(label.padEnd(36) + cells.map((cell) => cell.padStart(14)).join(""));
}

/**
 * Prints the medians of one figure, and returns how many times larger the peer's is.
 * @template {string} Key
 * @param {string} label
 * @param {{ ours: Record<Key, number>[], peer: Record<Key, number>[] }} samples
 * @param {Key} key
 * @param {string} [unit]
 */
export function printMedians(label, samples, key, unit = "ms") {
  const [ours, peer] = [samples.ours, samples.peer].map((side) =>
    median(side.map((it) => it[key])),
  );
  printRow(
    label,
    `${ours.toFixed(2)} ${unit}`,
    `${peer.toFixed(2)} ${unit}`,
    `${(peer / ours).toFixed(2)}x`,
  );
  return peer / ours;
}

/**
 * @param {string} title
 * @param {string} peer
 */
export function printHeading(title, peer) {
  console.log();
  printRow(title, "isocov", peer, "ratio");
}
