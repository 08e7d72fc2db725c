import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { connect, evaluate, isocov, launch } from "./support/server.mjs";
import { LIBRARY_NAMES, bundle } from "./support/workloads.mjs";

for (const name of LIBRARY_NAMES) {
  test(`${name} gives Node's result`, { timeout: 120_000 }, async () => {
    const source = bundle(name, 0.5);
    const expected = runInNewContext(source);
    assert.match(expected, /^\d{4,}:[\da-f]+$/);
    await using server = await launch(isocov());
    assert.equal(await evaluate(await connect(server), source), expected);
  });
}
