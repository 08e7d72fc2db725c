Error.stackTraceLimit = 1;

function Failure() { Error.captureStackTrace(this, Failure); }
Failure.prototype = { name: 'Failure', message: 'captured' };
const failure = new Failure();
print(failure.stack);
print(Object.create(failure).stack === failure.stack);
failure.stack = 'replaced';
print(`${failure.stack} ${Object.keys(failure).length}`);

const unrelated = {};
Error.captureStackTrace(unrelated, function neverCalled() {});
print(unrelated.stack);

Error.stackTraceLimit = 0;
print(new RangeError('no frames').stack);
Error.stackTraceLimit = 'many';
print(new Error().stack);

Error.stackTraceLimit = 3;
const original = Error.prepareStackTrace;
Error.prepareStackTrace = (error, sites) => sites;
const queries = [
  'getColumnNumber', 'getEnclosingLineNumber', 'getEvalOrigin', 'getFileName', 'getFunctionName', 'getLineNumber',
  'getMethodName', 'getPosition', 'getScriptNameOrSourceURL', 'getTypeName', 'isAsync', 'isConstructor', 'isEval',
  'isNative', 'isToplevel', 'toString',
];
const holder = { get key() { return eval('new Error()').stack; } };
for (const site of Reflect.get(holder, 'key')) {
  for (const query of queries) print(`${query}: ${site[query]()}`);
}

function sloppy() { return new Error().stack[0]; }
function strict() { 'use strict'; return new Error().stack[0]; }
print(`${sloppy.call(holder).getThis() === holder} ${sloppy().getFunction() === sloppy}`);
print(`${strict.call(holder).getThis()} ${strict().getFunction()}`);

Error.stackTraceLimit = 1;
Error.prepareStackTrace = (error, sites) => `${original(error, sites)}\n${new Error('nested').stack}`;
print(new Error('wrapped').stack);
Error.prepareStackTrace = () => { throw 'from the hook'; };
try { new Error().stack; } catch (thrown) { print(thrown); }
Error.prepareStackTrace = original;
