const attempt = (action) => {
  try {
    print(action());
  } catch (error) {
    print(`${error.name}: ${error.message}`);
  }
};
const padding = "1,".repeat(15);
for (const text of [
  "", " ", "undefined", "[object Object]", "x", "tru", "trux", 'tr"', "nul1", "1 2", "01", "-", "-x", "1.", "1e", "[", "[1", "[1,", "[1,]",
  "{", "{a", '{"a"', '{"a" 1}', '{"a":', '{"a":1', '{"a":1,', '{"a":1,}', '{"a":1,"b" 2}', '"a', '"\n"', '"\\x"', '"\\', '"\\u12"',
  "[\r\n1,\n 2 3]", `[x${padding}1]`, `[${padding}x${padding}]`, `[${padding}x]`, '"\u0100" x',
  "[-0,0.1,1e400,123456789012345678,0.000001234,1234567.8901234,2147483648]", '{"b":1,"2":0,"__proto__":3,"b":"\\u0100\\n"}',
]) {
  attempt(() => JSON.stringify(JSON.parse(text)));
}
for (const length of [0, 1, 2, 5]) {
  const start = new (class Start {})();
  let last = start;
  for (let i = 0; i < length; i++) last = last[i % 2 ? 0 : "next"] = i % 2 ? {} : [];
  last[length % 2 ? 0 : "back"] = start;
  attempt(() => JSON.stringify({ start }));
}
const chain = Array.from({ length: 50 }, () => []);
chain.forEach((link, index) => link.push(chain[index + 1] ?? chain[40], index));
attempt(() => JSON.stringify(chain[0]));
attempt(() => `${chain[0]} ${chain[45]}`);
[
  () => JSON.stringify({ a: [[], {}, [undefined]], b: undefined, c: "\uD800\u001F" }, null, 2),
  () => JSON.stringify(1n),
  () => new Array(-1),
  () => [].reduce(print),
  () => [].map(),
  () => [].sort(1),
  () => [].with(0),
  () => [].indexOf.call(null),
  () => Array.from(undefined),
  () => Object.freeze([1]).push(2),
  () => Object.freeze([1]).pop(),
  () => new Array(2 ** 30).join(),
  () => "a".repeat(-1),
  () => "a".repeat(2 ** 30),
  () => "".trim.call(null),
  () => "".normalize("x"),
  () => "".startsWith(/a/),
  () => "".replaceAll(/a/, ""),
  () => String.fromCodePoint(1.5),
  () => "".localeCompare("", undefined, { sensitivity: "x" }),
  () => new RegExp("("),
  () => new RegExp("a", "gg"),
  () => RegExp.escape(1),
  () => /a/.exec.call({}),
  () => Map(),
  () => new Map([1]),
  () => new Map().get.call({}),
  () => new Set().union([]),
  () => new WeakMap().set(1),
  () => new WeakSet([1]),
  () => new WeakRef(1),
  () => new FinalizationRegistry(print).unregister(1),
].forEach(attempt);
