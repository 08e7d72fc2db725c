// Each library's load and work: isocov, counting blocks, against QuickJS.

import assert from "node:assert/strict";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  ISOCOV,
  connect,
  evaluate,
  isocov,
  launch,
  startBlockCoverage,
} from "../tests/node/support/server.mjs";
import { bundle } from "../tests/node/support/workloads.mjs";
import { QJS, interleave, printHeading, printMedians, printRow, run, timed } from "./measure.mjs";

/**
 * The time includes sending the source, as QuickJS's includes starting and reading it.
 * @param {string} source
 */
async function evaluateCountingBlocks(source) {
  await using server = await launch(isocov());
  const client = await connect(server);
  await startBlockCoverage(client);
  return await timed(() => evaluate(client, source));
}

/**
 * @param {string[]} names
 * @param {{ rounds: number, scale: number, quick: boolean }} options
 */
export async function benchLibraries(names, { rounds, scale, quick }) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "isocov-bench-"));
  printHeading(quick ? "Load and work, no coverage" : "Load and work, counting blocks", "QuickJS");
  let product = 1;
  for (const name of names) {
    const source = bundle(name, scale);
    const file = join(directory.path, `${name}.js`);
    writeFileSync(file, `${source}console.log(result);\n`);
    const samples = await interleave(
      rounds,
      () => (quick ? run([ISOCOV, "run", file]) : evaluateCountingBlocks(source)),
      () => run([QJS, file]),
    );
    for (const { value } of samples.ours)
      assert.equal(value, samples.peer[0].value, `the result of ${name}`);
    product *= printMedians(name, samples, "ms");
  }
  printRow("geometric mean", "", "", `${(product ** (1 / names.length)).toFixed(2)}x`);
}
