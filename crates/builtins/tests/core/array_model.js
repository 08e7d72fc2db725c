// Random operations on a dense array, and on a proxy of a twin, which takes no fast path.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const samples = [0, -0, 1, 2.5, NaN, "a", "ab", undefined, null, true, 3n];
const item = () => samples[random(samples.length)];
const items = () => Array.from({ length: random(4) }, item);
const place = () => random(24) - 12;
const show = (value) =>
  Array.isArray(value)
    ? `[${Array.from(value.keys(), (i) => (i in value ? show(value[i]) : "hole"))}]`
    : Object.is(value, -0) ? "-0" : typeof value + String(value);
const operations = {
  push: items, unshift: items, pop: () => [], shift: () => [], reverse: () => [], sort: () => [],
  splice: () => [place(), random(3), ...items()], toSpliced: () => [place(), random(3), ...items()],
  slice: () => [place(), place()], concat: () => [items(), item(), new Array(2)],
  fill: () => [item(), place(), place()], copyWithin: () => [place(), place(), place()],
  indexOf: () => [item(), place()], lastIndexOf: () => [item(), place()], includes: () => [item(), place()],
  join: () => [item()], at: () => [place()], map: () => [show], filter: () => [Boolean], flat: () => [],
};
const names = Object.keys(operations);
for (let round = 0; round < 12; round++) {
  const [fast, slow] = [[], new Proxy([], {})];
  let digest = 0;
  for (let step = 0; step < 120; step++) {
    const name = names[random(names.length)];
    const args = operations[name]();
    const [first, second] = [fast, slow].map((array) => show(array[name](...args)) + show(array));
    if (first !== second) print(`${name}(${show(args)}): ${first} is not ${second}`);
    for (let i = 0; i < first.length; i++) digest = (digest * 31 + first.charCodeAt(i)) | 0;
    if (random(8) === 0) [fast, slow].forEach((array) => delete array[step % 5]);
  }
  print(digest);
}

for (const length of [2, 31, 32, 33, 100, 700]) {
  const records = Array.from({ length }, (_, index) => ({ key: random(9), index }));
  const isStable = (list) => list.every((it, i) => !i || (list[i - 1].key - it.key || list[i - 1].index - it.index) < 0);
  let noise = 0;
  const shuffled = records.toSorted(() => ((noise = (noise * 5 + 3) % 17) % 3) - 1);
  print([isStable(records.toSorted((a, b) => a.key - b.key)), new Set(shuffled).size]);
}
print([3, 1, 2].sort((a, b) => a > b));
const circle = [1, [2]];
circle[1].push(circle, 3);
print(`${circle} ${circle.join("-")} ${[circle, circle]}`);
