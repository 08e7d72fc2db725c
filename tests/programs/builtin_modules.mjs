import fs, { readFileSync } from "node:fs";
import { createRequire } from "module";
import os, { EOL } from "os";
import * as path from "path";
import { performance } from "perf_hooks";
import process from "node:process";
import { fileURLToPath } from "url";

const require = createRequire(import.meta.url);
function show(run) {
  try {
    console.log(JSON.stringify(run()));
  } catch (error) {
    console.log(error.name, error.code, error.syscall, error.message);
  }
}

show(() => [require("fs") === fs, require("node:path/posix") === path.posix]);
show(() => [performance === globalThis.performance, process === globalThis.process]);
show(() => [require.resolve("fs"), import.meta.resolve("fs"), process.execArgv]);
show(() => [EOL, os.platform() === process.platform, os.arch() === process.arch, os.endianness()]);
Object.assign(process.env, { HOME: "/home/a", TMPDIR: "/scratch/" });
show(() => [os.homedir(), os.tmpdir()]);
show(() => createRequire("relative.js"));
for (const url of ["file:///a%20b/", "x", "data:,", "file:///a%2Fb"]) {
  show(() => fileURLToPath(url));
}

for (const p of ["", "/", "//a", "/..", "a/../../b/", "/a/.b.c//", ".a", "a/./b."]) {
  show(() => [path.normalize(p), path.dirname(p), path.basename(p, ".c"), path.extname(p)]);
  show(() => [path.parse(p), path.format(path.parse(p)), path.isAbsolute(p), path.join(p, "", "x")]);
  show(() => [path.resolve("/r/s", p), path.relative("/a/b", path.resolve("/a", p))]);
}
show(() => path.join("a", 1));
show(() => path.resolve("a", null));

show(() => [fs.mkdirSync("d/e", { recursive: true }), fs.mkdirSync("d", { recursive: true })]);
fs.writeFileSync("d/t", "é");
fs.appendFileSync("d/t", "😀", { encoding: "utf8" });
show(() => [readFileSync("d/t", "utf8"), fs.existsSync("d/t"), fs.existsSync("d/u")]);
const bytes = readFileSync("d/t");
show(() => [bytes instanceof Uint8Array, bytes.length, bytes[0], `${bytes}`, bytes.toString("utf8", 2)]);
const descriptor = fs.openSync("d/a", "w");
show(() => [fs.writeSync(descriptor, "ab", undefined, "utf16le"), fs.closeSync(descriptor)]);
show(() => readFileSync("d/a").toString("utf16le", 2));
const stats = fs.statSync("d/t");
show(() => [stats.size, stats.isFile(), stats.isSymbolicLink(), fs.lstatSync("d").isDirectory()]);
show(() => stats.mtime.getTime() === Math.round(stats.mtimeMs));
show(() => [fs.statSync("none", { throwIfNoEntry: false }), fs.readdirSync("d")]);
show(() => fs.readdirSync("d", { withFileTypes: true }).map((it) => [it.name, it.parentPath, it.isFile()]));
show(() => [fs.realpathSync("d/none/../t"), fs.realpathSync.native("d/e/../t")]);
show(() => readFileSync("none", "utf8"));
show(() => readFileSync("d", "utf8"));
show(() => readFileSync({}, "utf8"));
show(() => fs.writeFileSync("d/t", "", { flag: "wx" }));
show(() => fs.writeFileSync("d/t", 1));
show(() => fs.statSync("none"));
show(() => fs.readdirSync("d/t"));
show(() => fs.mkdirSync("d"));
show(() => fs.realpathSync("none/a"));
show(() => fs.realpathSync.native("none/a"));
show(() => fs.closeSync(9999));

const { deprecate, inherits } = require("util");
function Parent() {}
function Child() {}
inherits(Child, Parent);
show(() => [new Child() instanceof Parent, Child.super_ === Parent, require("tty").isatty(1)]);
show(() => deprecate(Child, "Use Parent.").prototype === Child.prototype);
