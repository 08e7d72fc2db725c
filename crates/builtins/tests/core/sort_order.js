// The pairs that a comparator is given, hashed, for inputs of several sizes and kinds of order.
let state = 1;
const random = (bound) => (state = (state * 48271) % 2147483647) % bound;
const kinds = {
  shuffled: () => random(1000),
  runs: (index) => (index % 150) + random(2),
  clumps: (index) => ((index >> 4) * 37) % 101,
  nearly: (index) => (random(40) ? index : random(2000)),
  reversed: (index) => -index + random(3),
};
for (const [kind, value] of Object.entries(kinds)) {
  const hashes = [5, 63, 64, 129, 700, 2500].map((length) => {
    let hash = 0;
    const items = Array.from({ length }, (_, index) => ({ index, value: value(index) }));
    const note = (a, b) => (hash = (Math.imul(hash, 31) + a.index * 4099 + b.index) | 0);
    items.toSorted((a, b) => (note(a, b), a.value - b.value));
    items.sort((a, b) => (note(a, b), random(5) - 1)).reduce((a, b) => (note(a, b), b));
    return hash;
  });
  print(`${kind} ${hashes}`);
}
