// Each line prints what Node 24 prints: console.stdout and console.stderr are its output.
const log = console.log;
class A {
  constructor() {
    this.x = 1;
  }
}
class B extends A {
  static s = 1;
}
const nul = (o) => Object.setPrototypeOf(o, null);
const err = (e, frames = "\n    at f (x:1:1)") => {
  e.stack = e.stack.split("\n    at ")[0] + frames;
  return e;
};
log(1, -0, 1n, "a", Symbol("s"), null, undefined, true, [
  -0,
  1n,
  "a",
  "it's",
  `"it's"`,
  "`\"'",
  "\n\t\x01\x7f\x80\\\ud800é😀",
]);
log(
  {},
  [],
  { a: { b: { c: { d: 1 } } } },
  [[[[1]]]],
  [[[[]]]],
  { a: { b: { c: new B() } } },
  { a: { b: { c: Object.create(null) } } },
  { a: { b: { c: nul({ z: 1 }) } } },
);
log({
  "a-b": 1,
  1: 2,
  $a: 1,
  _b: 2,
  é: 1,
  [Symbol("k")]: 3,
  ["__proto__"]: 1,
  "": 0,
  get g() {
    return 1;
  },
  set s(v) {},
  get gs() {},
  set gs(v) {},
});
log(
  new A(),
  new B(),
  A,
  B,
  class {},
  class extends A {},
  function f() {},
  () => {},
  async function g() {},
  function* h() {},
  async function* i() {},
  Math.max,
  Object.assign(function k() {}, { a: 1 }),
  nul(function n() {}),
  function z() {}.bind(),
  nul(class Q {}),
);
log(
  [1, , 3],
  new Array(5),
  [, 1, , ,],
  Object.assign([1], { a: 2 }),
  new (class L extends Array {})(2),
  nul([1, 2]),
  (function () {
    return arguments;
  })(1, 2),
  Object.create(Array.prototype),
);
log(Array.from({ length: 120 }, (_, i) => i * i));
log(Array.from({ length: 30 }, (_, i) => "str" + i));
log(Array(7).fill({ a: 1 }));
log(Array(26).fill("漢字"));
log(
  Array(8)
    .fill(0)
    .map((_, i) => [i, { i }]),
);
log(
  new Map(),
  new Set(),
  new Map([
    [1, { a: 1 }],
    [{ k: 1 }, 2],
  ]),
  new Set([1, "a"]),
  new WeakMap(),
  new WeakSet(),
  new WeakRef({ a: 1 }),
  nul(new Map([[1, 2]])),
  new (class M extends Map {})([[1, 2]]),
);
log(
  new Map([[1, 2]]).entries(),
  new Map([[1, 2]]).keys(),
  new Set([1]).values(),
  new Set([1]).entries(),
  new Map().values(),
  [].values(),
  (function* () {})(),
  "a"[Symbol.iterator](),
);
log(new Set(Array.from({ length: 3 }, (_, i) => i)));
log(
  new Number(-0),
  new String("ab"),
  new Boolean(true),
  Object(Symbol("x")),
  Object(1n),
  Object.assign(new String("a"), { b: 1 }),
  new (class N extends Number {})(1),
  nul(new Number(1)),
);
log(
  /a\/b/gi,
  Object.assign(/a/, { b: 1 }),
  new Date(0),
  new Date(NaN),
  Object.assign(new Date(0), { a: 1 }),
  new (class D extends Date {})(0),
  new (class R extends RegExp {})("a"),
  "ab".match(/(?<x>a)/),
);
const rej = Promise.reject(3);
rej.catch(() => {});
log(Promise.resolve({ a: 1 }), new Promise(() => {}), rej);
log(
  new Uint8Array(3),
  new Float64Array([1.5, -0]),
  new BigInt64Array(1),
  new Uint8Array(0),
  new ArrayBuffer(3),
  new SharedArrayBuffer(0),
  new DataView(new ArrayBuffer(2)),
  new Uint8Array(200),
);
log(new ArrayBuffer(102));
const det = new ArrayBuffer(1);
det.transfer();
log(det);
const c = { n: 1 };
c.self = c;
c.list = [c, { c }];
const d = { c };
d.d = d;
log(c, d);
log(
  { [Symbol.toStringTag]: "T" },
  new (class X {
    get [Symbol.toStringTag]() {
      return "T";
    }
  })(),
  Object.create({ a: 1 }),
  Object.create(nul({ a: 1 })),
  Math,
  JSON,
  A.prototype,
  B.prototype,
  Object.prototype,
);
const rv = Proxy.revocable({}, {});
rv.revoke();
log(new Proxy({ a: 1 }, {}), new Proxy([1], {}), rv.proxy);
log(err(new Error("boom")));
log({ e: err(new TypeError("x")) });
log(err(new Error("none"), ""));
log([err(new Error("none"), "")]);
log(Object.assign(err(new RangeError("r")), { code: "X" }));
log(err(new Error("o", { cause: err(new Error("i"), "\n    at g (y:1:1)") })));
log(err(new AggregateError([1], "agg")));
class MyError extends Error {}
log(err(new MyError("m")));
class Odd extends Error {}
log(err(new Odd("m")));
log(Object.assign(err(new Error("m")), { name: "Named" }));
{
  const e = new Error("q");
  e.stack = "";
  log(e);
}
{
  const many = [1, 2, 3, 4, 5, 6].map((i) => `\n    at f${i} (x:1:1)`).join("");
  log(err(new Error("o", { cause: err(new Error("i"), "\n    at in (x:1:1)" + many) }), many));
}
log({ s: "x".repeat(70) + "\n" + "y".repeat(20), t: "a\nb" });
log({ aaaaaaaaaaaaaaaaaaaa: 1111111111111, bbbbbbbbbbbbbbbbbbbbbb: 2222222222, ccccccccccccccc: 3 });
log(
  {
    [Symbol.for("nodejs.util.inspect.custom")](depth, o, i) {
      return "custom\n" + depth + i({ a: 1 }) + o.depth;
    },
  },
  {
    k: {
      [Symbol.for("nodejs.util.inspect.custom")]() {
        return { z: 1 };
      },
    },
  },
);
log(
  "%s %d %i %f %j %O %c| %% %x %s",
  "a",
  "42.5",
  42.9,
  "1.5x",
  { a: 1 },
  { b: { c: { d: { e: 1 } } } },
  "color:red",
);
log(
  "%s %s %s %s %s %s",
  1n,
  -0,
  Symbol("a"),
  { a: { b: 1 } },
  {
    toString() {
      return "own";
    },
  },
  null,
  "extra",
  { x: 1 },
);
log("%d %d %i %j", {}, 1n, Symbol(), c);
log("100%");
log("%%");
log();
log("%s", function f() {});
log("%s", new Date(0), [1, [2]]);
log("%s", err(new Error("s")));
log("%o", { a: [1], f() {} });
console.group("G");
log("a\nb", { a: 1 });
console.group();
console.info("c");
console.groupEnd();
console.groupEnd();
console.groupEnd();
console.count();
console.count("x");
console.count();
console.countReset();
console.count();
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: 0 });
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null });
console.dir("s");
console.table([{ a: 1, b: "x" }, { a: 22, c: { d: { e: 1 } } }, 5]);
console.table({ r: [1, 2] }, ["1"]);
console.table(new Map([["k", { v: 1 }]]));
console.table(new Set([1]));
console.table(1);
console.table([]);
console.table([{ a: { x: 1, y: 2, z: 3 }, b: [1, 2, 3, 4, 5] }]);
console.assert(true);
console.assert(false);
console.assert(0, "m %d", 1);
console.assert(0, { a: 1 });
log(
  new TextEncoder().encode("é\ud800"),
  new TextDecoder().decode(new Uint8Array([0xef, 0xbb, 0xbf, 97, 0xff])),
  btoa("a\xff"),
  atob(" YQ "),
  new TextEncoder().encodeInto("aé", new Uint8Array(2)),
);
{
  const t = new TextDecoder();
  log([
    t.decode(new Uint8Array([0xe2, 0x82]), { stream: true }),
    t.decode(new Uint8Array([0xac, 0xe2])),
    t.encoding,
    t.fatal,
    t.ignoreBOM,
  ]);
}
for (const f of [
  () => atob("*"),
  () => btoa("Ā"),
  () => new TextDecoder("nope"),
  () => new TextDecoder("utf8", { fatal: true }).decode(new Uint8Array([255])),
  () => setTimeout(1),
])
  try {
    f();
  } catch (e) {
    log(e.name, e.code, e.message);
  }
