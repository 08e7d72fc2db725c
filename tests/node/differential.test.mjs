// PROGRAMS sets the number of random programs, and FIRST_SEED the first one's seed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Comparison, countWithIstanbul, runOnServer } from "./support/differential.mjs";
import { randomProgram } from "./support/random-program.mjs";
import { isocov, node } from "./support/server.mjs";
import { LIBRARY_NAMES, bundle } from "./support/workloads.mjs";

const timeout = 600_000;

/** Each configuration is some flags for isocov, and gets a subtest. */
async function check(t, programs, configurations) {
  const v8 = await runOnServer(node("--no-opt", "--no-maglev"), programs);
  const statements = [];
  for (const program of programs) statements.push(await countWithIstanbul(program));
  for (const flags of configurations) {
    await t.test(["serve", ...flags].join(" "), async (t) => {
      const ours = await runOnServer(isocov(...flags), programs);
      const comparison = new Comparison();
      programs.forEach((program, index) => {
        assert.equal(ours[index].value, v8[index].value, `the result of ${program.name}`);
        comparison.add(program, statements[index], ours[index], v8[index]);
      });
      String(comparison)
        .split("\n")
        .forEach((line) => t.diagnostic(line));
      assert.equal(comparison.wrongStatements.length, 0, "statements that differ from Istanbul");
      assert.ok(comparison.shareOfExactFunctions >= 0.99, "too few functions have V8's ranges");
    });
  }
}

function randomPrograms(count) {
  const seeds = Array.from(
    { length: count },
    (_, index) => Number(process.env.FIRST_SEED ?? 0) + index,
  );
  return seeds.map((seed) => ({ name: `random-${seed}.js`, source: randomProgram(seed) }));
}

test("the reference is Node 24", () => assert.match(process.version, /^v24\./));

test("random programs", { timeout }, (t) =>
  check(t, randomPrograms(Number(process.env.PROGRAMS ?? 300)), [[]]),
);

test("random programs, collecting at every safepoint", { timeout }, (t) =>
  check(t, randomPrograms(25), [["--stress-gc"]]),
);

for (const name of LIBRARY_NAMES) {
  // A library passes millions of safepoints, too many to collect at each.
  const stress = `--stress-gc=${name === "typescript" ? 5003 : 211}`;
  test(name, { timeout }, (t) =>
    check(t, [{ name: `${name}.js`, source: bundle(name, 0.03) }], [[], [stress]]),
  );
}
