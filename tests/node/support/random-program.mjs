// Seeded random programs that always end. To see one: node tests/node/support/random-program.mjs SEED
//
// A function calls only those defined before it, and every loop round and call spends fuel.

/**
 * What is allowed at a place in the program.
 * @typedef {object} Scope
 * @property {number} depth How much more nesting.
 * @property {boolean} [isAsync]
 * @property {boolean} [isGenerator]
 * @property {boolean} [canBreak]
 * @property {boolean} [canContinue]
 * @property {string[]} [labels] Those of loops start with `loop`.
 */

const PRELUDE = `let fuel = 0, trace = 0, v = 0;
const pending = [];
function roll(bound) { state = (state * 1103 + 12345) % 65521; return state % bound; }
function note(value) { trace = (trace * 31 + (typeof value === "number" ? value | 0 : 7)) | 0; return value; }
function risky() {
  if (roll(4) === 0) throw new Error("risky é😀");
  return roll(3);
}
function maybe() { return roll(3) ? { p: roll(2) ? { q: 1 } : null, m: risky } : undefined; }
function start(promise) { pending.push(promise.then(note, note)); }`;

class Generator {
  /** @type {Record<"plain" | "generator" | "async" | "asyncGenerator", string[]>} */
  callees = { plain: ["risky"], generator: [], async: [], asyncGenerator: [] };
  names = 0;
  /** Class bodies are strict code. */
  isInClass = false;

  /** @param {number} seed */
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  }

  /** @param {number} bound */
  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  /**
   * @template T
   * @param {T[]} items
   */
  pick(items) {
    return items[this.below(items.length)];
  }

  /**
   * Runs one of the options that apply.
   * @param {((() => string) | false | undefined)[]} options
   */
  choose(options) {
    return this.pick(options.filter((option) => typeof option === "function"))();
  }

  /** @param {string} prefix */
  name(prefix) {
    return prefix + this.names++;
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  expression(scope) {
    if (scope.depth <= 0) return this.pick(["roll(2)", "roll(3)", "v", "a", "b", "risky()"]);
    const inner = { ...scope, depth: scope.depth - 1 - this.below(2) };
    const e = () => this.expression(inner);
    const { plain, generator, async } = this.callees;
    return this.choose([
      () => "roll(2)",
      () => `note(${e()})`,
      () => `(${e()} ? ${e()} : ${e()})`,
      () => `(${e()} ${this.pick(["&&", "||", "??", "==="])} ${e()})`,
      () => `(${e()} && ${e()} || !${e()})`,
      () => `(v ${this.pick(["=", "||=", "&&=", "??="])} ${e()})`,
      () => `maybe()${this.pick(["?.p?.q", "?.m()", "?.p.q", "?.n?.()"])}`,
      () => `maybe()?.[note(${e()}) ? "p" : "z"]`,
      () => `${this.pick(plain)}(${e()})`,
      () => `[1, 2].map((a) => ${this.expression({ depth: inner.depth })}).length`,
      () => `(function () ${this.block({ depth: inner.depth })})()`,
      () => `\`\${typeof ${e()}}\`.length`,
      generator.length > 0 && (() => `[...${this.pick(generator)}()].length`),
      scope.isAsync && (() => `(await ${e()})`),
      scope.isAsync && async.length > 0 && (() => `(await ${this.pick(async)}(${e()}))`),
      scope.isGenerator && (() => `(yield ${e()})`),
      scope.isGenerator && generator.length > 0 && (() => `(yield* ${this.pick(generator)}())`),
    ]);
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  statements(scope) {
    const list = Array.from({ length: 1 + this.below(3) }, () =>
      this.below(5) ? this.statement(scope) : this.declaration(scope),
    );
    if (this.below(5) === 0) list.push(this.jump(scope));
    return list.join(this.below(6) ? "\n" : " ");
  }

  /** @param {Scope} scope */
  block(scope) {
    return `{\n${this.statements(scope).replace(/^/gm, "  ")}\n}`;
  }

  /** @param {Scope} scope */
  declaration(scope) {
    const e = () => this.expression({ ...scope, depth: 1 });
    const x = this.name("x");
    return this.choose([
      () => `${this.pick(["const", "let", "var"])} ${x} = ${e()}, ${x}b = ${e()};`,
      () => `const { p: ${x} = ${e()}, z: [${x}b = ${e()}] = [] } = maybe() ?? {};`,
      () => `const ${x} = () => ${this.expression({ depth: 1 })};\nif (roll(2)) ${x}();`,
      () => `if (roll(2)) ${x}();\nfunction ${x}() ${this.block({ depth: scope.depth - 2 })}`,
    ]);
  }

  /** @param {Scope} scope */
  jump(scope) {
    const label = this.pick(scope.labels ?? []);
    return this.choose([
      () => `return ${this.expression({ ...scope, depth: 1 })};`,
      () => this.pick(["return;", "throw roll(9);"]),
      scope.canBreak && (() => "break;"),
      scope.canContinue && (() => "continue;"),
      label !== undefined && (() => `break ${label};`),
      label?.startsWith("loop") && (() => `continue ${label};`),
    ]);
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  statement(scope) {
    const e = () => this.expression({ ...scope, depth: Math.min(scope.depth, 2) });
    if (scope.depth <= 0) return `note(${e()});`;
    const inner = { ...scope, depth: scope.depth - 1 };
    const block = () => this.block(inner);
    const body = () => (this.below(3) ? block() : this.statement(inner));
    /** @param {string} label */
    const labelled = (label) => ({ ...inner, labels: [...(scope.labels ?? []), label] });
    const [blockLabel, loopLabel] = [this.name("block"), this.name("loop")];
    const { generator, async } = this.callees;
    return this.choose([
      () => `note(${e()});`,
      () => `v = ${e()};`,
      () => this.pick(["risky();", "risky();", ";", "debugger;"]),
      block,
      () => `if (${e()}) ${body()}`,
      () => `if (${e()}) ${block()} else ${body()}`,
      () => `if (roll(2)) ${this.jump(scope)}`,
      () => this.loop(inner),
      () => `${loopLabel}: ${this.loop(labelled(loopLabel))}`,
      () => `${blockLabel}: ${this.block(labelled(blockLabel))}`,
      () => this.switch(inner),
      () => `try ${block()} catch ${this.pick(["", "(error) "])}${block()}`,
      () => `try ${block()} ${this.below(2) ? `catch (error) ${block()} ` : ""}finally ${block()}`,
      !this.isInClass && (() => `with ({ b: roll(2) }) ${block()}`),
      async.length > 0 && (() => `start(${this.pick(async)}(${e()}));`),
      generator.length > 0 &&
        (() =>
          `{ const it = ${this.pick(generator)}(); it.next(); it.${this.pick(["next", "return", "throw"])}(1); }`),
    ]);
  }

  /** @param {Scope} scope */
  loop(scope) {
    const inner = { ...scope, canBreak: true, canContinue: true };
    const body = () => (this.below(4) ? this.block(inner) : this.statement(inner));
    const i = this.name("i");
    const { generator, asyncGenerator } = this.callees;
    return this.choose([
      () => `while (fuel-- > 0 && roll(3)) ${body()}`,
      () => `do ${body()} while (fuel-- > 0 && roll(2));`,
      () => `for (${this.pick(["let", "var"])} ${i} = roll(4); ${i} > 0; ${i}--) ${body()}`,
      () => `for (;;) {\nif (fuel-- <= 0 || !roll(3)) break;\n${this.statements(inner)}\n}`,
      () => `for (const ${i} in maybe()) ${body()}`,
      () => `for (const [${i} = roll(2)] of [[], [1]]) ${body()}`,
      generator.length > 0 && (() => `for (var ${i} of ${this.pick(generator)}()) ${body()}`),
      scope.isAsync &&
        (() => `for await (const ${i} of ${this.pick(asyncGenerator) ?? "Array.of"}(1)) ${body()}`),
    ]);
  }

  /** @param {Scope} scope */
  switch(scope) {
    const heads = ["case 0:", "case 1:", "case note(2):"].slice(this.below(3));
    if (this.below(3)) heads.splice(this.below(heads.length + 1), 0, "default:");
    const body = () => (this.below(5) ? this.statements({ ...scope, canBreak: true }) : "");
    const clauses = heads.map((head) => `${head} ${body()}${this.pick(["", "\nbreak;"])}`);
    return `switch (roll(4)) {\n${clauses.join("\n")}\n}`;
  }

  /**
   * Parameters and a body.
   * @param {Partial<Scope>} kind
   * @param {string} [arrow]
   */
  signature(kind, arrow = "") {
    const parameters = this.pick([
      "a",
      "a, b = roll(2)",
      "a = risky(), ...rest",
      "a, { b = roll(3) } = {}",
    ]);
    const body = this.statements({ ...kind, depth: 2 + this.below(2) });
    return `(${parameters}) ${arrow}{\nif (fuel-- <= 0) return 0;\n${body}\n}`;
  }

  /** @param {string} name */
  class(name) {
    this.isInClass = true;
    const e = () => this.expression({ depth: 1 });
    const members = [
      `static made = roll(2) ? 1 : 2;\nstatic { if (roll(2)) note(1); }`,
      `field = ${e()};\n#secret = ${e()};`,
      `constructor(a) {\nsuper(a);\n${this.statement({ depth: 0 })}\n}`,
      `get value() ${this.block({ depth: 1 })}`,
      `static unused() ${this.block({ depth: 1 })}`,
    ].filter(() => this.below(3));
    return `class ${name}Base { constructor(a) { note(${e()}); } }
class ${name}Class extends ${name}Base {\n${members.join("\n")}\nrun${this.signature({})}\n}
function ${name}(a) { const it = new ${name}Class(a); return it.value ?? it.run(a); }`;
  }

  /** Defines a function, and returns the definition with a statement that runs it. */
  definition() {
    const name = this.name("f");
    /** @type {[keyof Generator["callees"], () => string, string][]} */
    const kinds = [
      ["plain", () => `function ${name}${this.signature({})}`, `note(${name}(round));`],
      ["plain", () => `const ${name} = ${this.signature({}, "=> ")};`, `note(${name}());`],
      ["plain", () => this.class(name), `note(${name}(round));`],
      [
        "generator",
        () => `function* ${name}${this.signature({ isGenerator: true })}`,
        `[...${name}(round)];`,
      ],
      [
        "async",
        () => `async function ${name}${this.signature({ isAsync: true })}`,
        `await ${name}(round);`,
      ],
      [
        "asyncGenerator",
        () => `async function* ${name}${this.signature({ isAsync: true, isGenerator: true })}`,
        `for await (const item of ${name}(round)) note(item);`,
      ],
    ];
    const [kind, define, run] = this.pick(kinds);
    const text = define();
    this.isInClass = false;
    this.callees[kind].push(name);
    return { text, run };
  }
}

/**
 * A script that evaluates to a promise of a number, which depends on the path that it took.
 * @param {number} seed
 */
export function randomProgram(seed) {
  const generator = new Generator(seed);
  const definitions = Array.from({ length: 6 }, () => generator.definition());
  return `(async function () {
let state = ${seed % 65521}, a = 1, b = 0;
${PRELUDE}
${definitions.map(({ text }) => text).join("\n")}
for (let round = 0; round < 4; round++) {
${definitions.map(({ run }) => `fuel = 20;\ntry { ${run} } catch (error) { note(error); }`).join("\n")}
}
while (pending.length > 0) await pending.pop();
return trace;
})();`;
}

if (import.meta.main) console.log(randomProgram(Number(process.argv[2])));
