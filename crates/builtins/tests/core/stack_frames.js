// Two frames are within the script wherever it is run from.
Error.stackTraceLimit = 2;
function show(error) {
  print(error.stack);
}

class Shape {
  field = show(new Error('field'));
  constructor() { show(new TypeError('constructor')); }
  method() { show(new Error()); }
  static create() { show(new Error()); }
  get size() { show(new Error()); }
  set size(value) { show(new Error()); }
  #hidden() { show(new Error()); }
  reveal() { this.#hidden(); }
}
const shape = new Shape();
shape.method();
Shape.create();
shape.size;
shape.size = 1;
shape.reveal();

const object = { alias: function named() { show(new Error()); }, plain() { show(new Error()); } };
object.alias();
object.plain.call(1);
object.plain.call(null);
object.plain.apply(Object.create(null));
object.plain.bind(object)();
Reflect.apply(object.plain, object, []);
new Proxy(object, {}).plain();

function Legacy() {}
Legacy.prototype.method = function () { show(new Error()); };
Legacy.helper = function () { show(new Error()); };
new Legacy().method();
Legacy.helper();

new Promise(function executor() { show(new Error()); });
Reflect.get({ get value() { show(new Error()); } }, 'value');
try { parseInt(Symbol()); } catch (error) { show(error); }
try { Object.defineProperty(1); } catch (error) { show(error); }

eval('(function outer() { eval("show(new Error())") })()');
(0, eval)('show(new Error())\n//# sourceURL=named.js');
new Function('report', 'report(new Error())')(show);

class Custom extends Error {
  constructor(message) { super(message); this.name = 'Custom'; }
}
(function thrower() { show(new Custom('renamed')); })();

async function inner() { await 1; Error.stackTraceLimit = 4; show(new Error('async')); }
async function forwards() { return inner(); }
const service = { async load() { await forwards().then((value) => value); } };
(async function first() { await service.load(); })();
