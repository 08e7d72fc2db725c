// Iterators that lag behind a map while it grows, shrinks and is cleared.
let seed = 7;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const objects = Array.from({ length: 60 }, (_, index) => (index % 2 ? { toString: () => `o${index}` } : Symbol(index)));
const makers = [(n) => n << 16, (n) => n / 2, (n) => "a long key that is a rope " + n, BigInt, (n) => objects[n]];
const key = () => makers[random(makers.length)](random(60));
for (const Kind of [Map, Set]) {
  const collection = new Kind();
  const iterators = [];
  let digest = 0;
  const note = (value) => [...String(value)].forEach((c) => (digest = (digest * 31 + c.charCodeAt(0)) | 0));
  for (let phase = 0; phase < 9; phase++) {
    for (let step = 0; step < 300; step++) {
      const [chosen, slot] = [key(), random(4)];
      if (phase % 3 < 2) Kind === Map ? collection.set(chosen, step) : collection.add(chosen);
      else note(collection.delete(random(3) ? collection.keys().next().value : chosen));
      if (random(3 + slot * 20) > 0) continue;
      const { done, value } = (iterators[slot] ??= collection.entries()).next();
      if (done) iterators[slot] = null;
      else value.forEach(note);
    }
    print([Kind.name, collection.size, digest]);
    if (phase === 3) collection.clear();
  }
}
print([...new Set([0, -0, NaN, 0 / 0, 1, 0.5 + 0.5, 2 ** 31, 2 ** 30 * 2, "1", 1n, null, undefined, false])].map(String));

const weak = new WeakMap();
const keys = Array.from({ length: 200 }, (_, index) => (index % 2 ? {} : Symbol()));
keys.forEach((it, index) => weak.set(it, { index }).set({}, index));
keys.forEach((it, index) => index % 3 || weak.delete(it));
print(keys.every((it, index) => weak.get(it)?.index === (index % 3 ? index : undefined)));
