// Compares isocov's ranges with Istanbul's statement counts and with V8's ranges.

import { createContext, runInContext } from "node:vm";
import { createInstrumenter } from "istanbul-lib-instrument";
import { connect, evaluate, launch, startBlockCoverage } from "./server.mjs";

/**
 * @typedef {import("devtools-protocol").Protocol.Profiler.FunctionCoverage} FunctionCoverage
 * @typedef {{ name: string, source: string }} Program
 * @typedef {{ value: unknown, functions: FunctionCoverage[] }} Run
 * @typedef {{ offset: number, count: number }} Statement
 */

/**
 * Runs the programs in turn on one server, counting blocks.
 * @param {string[]} command
 * @param {Program[]} programs
 * @returns {Promise<Run[]>}
 */
export async function runOnServer(command, programs) {
  await using server = await launch(command);
  const client = await connect(server);
  await startBlockCoverage(client);
  const runs = [];
  for (const { name, source } of programs) {
    const value = await evaluate(client, `${source}\n//# sourceURL=${name}`).catch((cause) => {
      throw new Error(`${name} failed: ${cause.message}`, { cause });
    });
    const { result } = await client.Profiler.takePreciseCoverage();
    runs.push({ value, functions: result.find(({ url }) => url === name)?.functions ?? [] });
  }
  return runs;
}

/**
 * Runs an instrumented copy in this process.
 * @param {Program} program
 * @returns {Promise<Statement[]>} In order of offset.
 */
export async function countWithIstanbul({ name, source }) {
  const instrumenter = createInstrumenter({ esModules: false, compact: true });
  const context = createContext();
  // Blanking the hints keeps every offset, and makes Istanbul count what its authors had it skip.
  const unhinted = source.replaceAll("istanbul ignore", (hint) => " ".repeat(hint.length));
  await runInContext(instrumenter.instrumentSync(unhinted, name), context);
  const { statementMap, s: counts } = context.__coverage__[name];
  const lineEnds = source.matchAll(/\r\n|[\n\r\u2028\u2029]/g);
  const lineStarts = [0, ...lineEnds.map((end) => end.index + end[0].length)];
  return Object.entries(statementMap)
    .map(([id, { start }]) => ({
      offset: lineStarts[start.line - 1] + start.column,
      count: counts[id],
    }))
    .sort((a, b) => a.offset - b.offset);
}

/**
 * For each statement, the innermost range at its start and the function that has that range.
 * A function that starts exactly there is the statement's value, so it is passed over.
 * @param {FunctionCoverage[]} functions
 * @param {Statement[]} statements
 */
function readStatements(functions, statements) {
  const ranges = functions
    .flatMap((owner, order) =>
      owner.ranges.map((range, index) => ({
        ...range,
        owner,
        isInnerFunction: order > 0 && index === 0,
      })),
    )
    .sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  /** @type {typeof ranges} */
  let open = [];
  let next = 0;
  return statements.map(({ offset }) => {
    while (next < ranges.length && ranges[next].startOffset <= offset) open.push(ranges[next++]);
    open = open.filter((range) => range.endOffset > offset);
    return open.findLast((range) => !(range.isInnerFunction && range.startOffset === offset));
  });
}

/** @param {FunctionCoverage} coverage */
const keyOf = ({ ranges: [whole] }) => `${whole.startOffset}-${whole.endOffset}`;

/** @param {FunctionCoverage | undefined} coverage */
const showRanges = (coverage) =>
  coverage?.ranges.map((it) => `${it.startOffset}-${it.endOffset}:${it.count}`).join(" ") ??
  "not listed";

/**
 * @param {Program} program
 * @param {number} offset
 */
function showPlace({ name, source }, offset) {
  const line = source.slice(0, offset).split("\n").length;
  return `${name}:${line} (offset ${offset}) ${JSON.stringify(source.slice(offset, offset + 60))}`;
}

/** The totals over any number of programs. Details are functions, as only a few get shown. */
export class Comparison {
  statements = 0;
  /** @type {(() => string)[]} */
  wrongStatements = [];
  /** The functions in which V8 agrees with Istanbul on every statement. */
  rightFunctions = 0;
  miscountedByV8 = 0;
  /** @type {(() => string)[]} */
  differentFunctions = [];

  /**
   * @param {Program} program
   * @param {Statement[]} statements
   * @param {Run} ours
   * @param {Run} v8
   */
  add(program, statements, ours, v8) {
    this.statements += statements.length;
    readStatements(ours.functions, statements).forEach((range, index) => {
      const { offset, count } = statements[index];
      if (range?.count === count) return;
      this.wrongStatements.push(
        () => `${showPlace(program, offset)} ran ${count} times, reads ${range?.count}`,
      );
    });

    const v8Readings = readStatements(v8.functions, statements);
    const misreadings = v8Readings.filter(
      (range, index) => range?.count !== statements[index].count,
    );
    const miscounted = new Set(misreadings.map((range) => range?.owner));
    this.miscountedByV8 += miscounted.size;
    const ourFunctions = new Map(ours.functions.map((it) => [keyOf(it), it]));
    for (const expected of v8.functions.filter((it) => !miscounted.has(it))) {
      this.rightFunctions++;
      const [wanted, got] = [expected, ourFunctions.get(keyOf(expected))].map(showRanges);
      if (wanted === got) continue;
      const { startOffset } = expected.ranges[0];
      this.differentFunctions.push(
        () => `${showPlace(program, startOffset)}\n  V8:   ${wanted}\n  ours: ${got}`,
      );
    }
  }

  get shareOfExactFunctions() {
    return 1 - this.differentFunctions.length / this.rightFunctions;
  }

  toString() {
    return [
      `${this.statements - this.wrongStatements.length} of ${this.statements} statements equal Istanbul's`,
      `${(100 * this.shareOfExactFunctions).toFixed(2)}% of the ${this.rightFunctions} functions that V8` +
        ` counts rightly have its ranges; it miscounts ${this.miscountedByV8} more`,
      ...this.wrongStatements.slice(0, 10).map((show) => show()),
      ...this.differentFunctions.slice(0, 5).map((show) => show()),
    ].join("\n");
  }
}
