// A whole process that runs an empty file: isocov against QuickJS.

import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ISOCOV } from "../tests/node/support/server.mjs";
import { QJS, interleave, printHeading, printMedians, run } from "./measure.mjs";

/**
 * Both times include what Node takes to start a process, which draws the ratio towards 1. A program
 * that does nothing shows how much that is.
 * @param {number} rounds
 */
export async function benchStartup(rounds) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "isocov-bench-"));
  const file = join(directory.path, "empty.js");
  writeFileSync(file, "");
  /** @param {string[]} command */
  const launch = async (command) => {
    const [idle, { ms }] = [await run(["true"]), await run([...command, file])];
    return { ms, net: ms - idle.ms };
  };
  const samples = await interleave(
    40 * rounds,
    () => launch([ISOCOV, "run"]),
    () => launch([QJS]),
  );
  printHeading("Start-up", "QuickJS");
  printMedians("an empty file", samples, "ms");
  printMedians("less a launch of `true`", samples, "net");
}
