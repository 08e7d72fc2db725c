// Bundles each library with its workload as one script that needs only ECMAScript's globals.

import { readFileSync } from "node:fs";

/** @param {string} path From the root of the repository. */
export const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

/** @type {Record<string, { file: string, input?: string }>} */
const LIBRARIES = {
  acorn: { file: "acorn/dist/acorn.js", input: "acorn/dist/acorn.js" },
  bignumber: { file: "bignumber.js/dist/bignumber.cjs" },
  lodash: { file: "lodash/lodash.js" },
  marked: { file: "marked/lib/marked.umd.js" },
  pako: { file: "pako/dist/pako.cjs.js" },
  typescript: { file: "typescript/lib/typescript.js", input: "typescript/lib/lib.es5.d.ts" },
};

export const LIBRARY_NAMES = Object.keys(LIBRARIES);

/**
 * A script that loads the library into the global `library`.
 * @param {string} name
 */
export function loader(name) {
  // Hiding Node's globals makes a library take the same paths on every engine.
  return `var library = (function (module, exports, require, process, global, performance, Buffer) {
${read(`node_modules/${LIBRARIES[name].file}`)}
return module.exports;
}).apply(undefined, ((exports) => [{ exports }, exports])({}));
`;
}

/**
 * A script whose completion value, and global `result`, is the workload's digest.
 * @param {string} name
 * @param {number} scale At 1, a workload takes QuickJS about a second.
 */
export function bundle(name, scale) {
  const { input } = LIBRARIES[name];
  const text = JSON.stringify(input ? read(`node_modules/${input}`) : "");
  return [
    read("fixtures/workloads/prelude.js"),
    loader(name),
    read(`fixtures/workloads/${name}.js`),
    `var result = ${name}Workload(library, ${scale}, ${text});`,
    "result;\n",
  ].join("\n");
}
