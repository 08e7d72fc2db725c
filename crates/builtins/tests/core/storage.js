// Where the way that values are stored could show.
const byFlag = [];
for (let bit = 0; bit < 32; bit++) byFlag[2 ** bit] = bit;
print(`${Object.keys(byFlag).length} ${byFlag.length} ${byFlag[2 ** 20]}`);

for (const length of [40, 20000]) {
  const queue = Array.from({ length }, (_, index) => ({ index }));
  let sum = 0;
  for (let step = 0; step < 3 * length; step++) {
    sum += queue.shift().index;
    if (step < 2 * length) queue.push({ index: step });
  }
  print(`${sum} ${queue.length}`);
}

(function (parameter) {
  const captured = () => arguments[0];
  parameter = "aliased";
  print(captured());
})("passed");

const key = Symbol("key");
print({ [key]: class {} }[key].name);
print(JSON.stringify(JSON.parse('{"a":[-1.5,true]}')));
print(["abcdefghij", "abcdefghi", "\0", "", "é", "b", "€", 10, 9].sort().map(escape).join());

const window = {};
let listed = 0;
for (let id = 0; id < 9000; id++) {
  window[id] = id;
  delete window[id - 3];
  if (id % 100 === 0) listed += Object.values(window).reduce((sum, value) => sum + value);
}
print(`${listed} ${Object.keys(window)}`);

const cyclic = {};
Object.setPrototypeOf(cyclic, new Proxy(cyclic, {}));
try {
  cyclic instanceof Array;
} catch (error) {
  print(error.name);
}

// Both ends at once, through sizes at which the elements are young, old and large.
let seed = 7;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const deques = [[], []];
let hash = 0;
for (let step = 0; step < 90000; step++) {
  const deque = deques[random(2)];
  const action = random(step % 45000 < 36000 ? 12 : 30);
  if (action < 7) deque.unshift({ step });
  else if (action < 8) deque.splice(0, 1, { step }, { step: 1 }, { step: 2 });
  else if (action < 10) deque.push({ step });
  else hash = (hash * 31 + ((action % 3 ? deque.shift() : deque.pop())?.step ?? 0)) | 0;
}
print(`${hash} ${deques.map((deque) => deque.reduce((sum, { step }) => (sum * 3 + step) | 0, 0))}`);
