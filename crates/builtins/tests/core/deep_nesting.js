// Nesting that native code follows by recursion must end in a RangeError, never a crash.
function nest(seed, wrap, use) {
  let nested = seed;
  for (let depth = 0; depth < 500000; depth++) nested = wrap(nested);
  try { use(nested); print('no error'); } catch (error) { print(error); }
}
nest({}, (inner) => new Proxy(inner, {}), (proxy) => proxy.key);
nest({}, (inner) => new Proxy(inner, {}), Reflect.ownKeys);
nest(() => {}, (inner) => new Proxy(inner, { apply: Reflect.apply }), (proxy) => proxy());
nest((function* () {})(), (inner) => inner.drop(0), (helper) => helper.next());

const circular = new Error();
circular.name = circular;
try { `${circular}`; } catch (error) { print(error); }
