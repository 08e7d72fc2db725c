// Runs the benchmarks. Every figure is a median; a ratio above 1 is in isocov's favour.

import { parseArgs } from "node:util";
import { LIBRARY_NAMES } from "../tests/node/support/workloads.mjs";
import { BUILTIN_NAMES, benchBuiltins } from "./builtins.mjs";
import { benchLibraries } from "./libraries.mjs";
import { benchLaunch, benchTakes } from "./server.mjs";
import { benchStartup } from "./startup.mjs";

const NAMES = [
  "libraries",
  ...LIBRARY_NAMES,
  "builtins",
  ...BUILTIN_NAMES,
  "takes",
  "launch",
  "startup",
];
const USAGE = `Usage: node benches/run.mjs [--rounds N] [--scale X] [--quick] [NAME...]
  NAME     ${NAMES.join(", ")}; by default, all
  --quick  runs the libraries with \`isocov run\`, without a server or coverage
ISOCOV and QJS name the binaries.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    scale: { type: "string", default: "1" },
    quick: { type: "boolean", default: false },
    help: { type: "boolean", default: false },
  },
});
const [rounds, scale] = [Number(values.rounds), Number(values.scale)];
if (
  values.help ||
  !(rounds >= 1 && scale > 0) ||
  positionals.some((name) => !NAMES.includes(name))
) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

/** @param {string} name */
const isWanted = (name) => positionals.length === 0 || positionals.includes(name);

const libraries = LIBRARY_NAMES.filter((name) => isWanted(name) || isWanted("libraries"));
if (libraries.length > 0) await benchLibraries(libraries, { rounds, scale, quick: values.quick });
const builtins = BUILTIN_NAMES.filter((name) => isWanted(name) || isWanted("builtins"));
if (builtins.length > 0) await benchBuiltins(builtins, { rounds, scale });
if (isWanted("takes")) await benchTakes(rounds);
if (isWanted("launch")) await benchLaunch(rounds);
if (isWanted("startup")) await benchStartup(rounds);
