// Runs a WebAssembly program, or each test of a module that uses `tests/behaviour/wasm_harness.rs`.

import { openSync, readFileSync } from "node:fs";
import { WASI } from "node:wasi";

/** @typedef {"passed" | "ignored" | "need threads" | "need unwinding" | "failed"} Outcome */

Error.stackTraceLimit = Infinity;
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
// The usual test harness also hides what a test prints.
const stdout = openSync("/dev/null", "w");

// Debian's wasi-libc predates these functions. No thread can be created, so they are never called.
const env = { pthread_detach: () => process.abort(), pthread_join: () => process.abort() };

/**
 * Runs `main` in a new instance, and throws if it traps or fails.
 * @param {(memory: () => WebAssembly.Memory) => WebAssembly.ModuleImports} createHarness
 */
function runMain(createHarness) {
  const wasi = new WASI({ version: "preview1", returnOnExit: true, stdout });
  const harness = createHarness(() => /** @type {WebAssembly.Memory} */ (instance.exports.memory));
  /** @type {WebAssembly.Instance} */
  const instance = new WebAssembly.Instance(module, { env, harness, wasi_snapshot_preview1: wasi.wasiImport });
  const main = /** @type {(argc: number, argv: number) => number} */ (instance.exports.main);
  const status = instance.exports._start ? wasi.start(instance) : main(0, 0);
  if (status !== 0) throw new Error(`exit status ${status}`);
}

/**
 * A test that starts a thread, or that catches a panic, cannot continue on this target. Both show in the
 * stack of the trap, as a call from the test crate to the standard library.
 * @param {string} stack Its frames have mangled names, in which the first crate is the one that defines them.
 * @returns {Outcome}
 */
function classifyTrap(stack) {
  const frames = stack.split("\n");
  const getCrate = (/** @type {string} */ frame) => /(?:_ZN|Cs[^\W_]+_)\d+([a-z_]+)/.exec(frame)?.[1];
  const callees = frames.filter((_, index) => getCrate(frames[index + 1] ?? "") === "behaviour");
  const hasCallee = (/** @type {RegExp} */ name) => callees.some((frame) => getCrate(frame) === "std" && name.test(frame));
  if (hasCallee(/3std6thread\w*?5spawn/)) return "need threads";
  return hasCallee(/3std5panic12catch_unwind/) ? "need unwinding" : "failed";
}

/**
 * Returns a result without a name if `index` is past the last test.
 * @param {number} index
 */
function runTest(index) {
  /** @type {{name?: string, outcome?: Outcome, details: string}} */
  const result = { details: "" };
  try {
    runMain((getMemory) => {
      /** @type {(address: number, length: number) => string} */
      const readText = (address, length) => Buffer.from(getMemory().buffer, address, length).toString();
      return {
        get_test_index: () => index,
        /** @type {(address: number, length: number) => void} */
        report_name: (address, length) => void (result.name = readText(address, length)),
        report_ignored: () => void (result.outcome = "ignored"),
        /** @type {(address: number, length: number, isExpected: number) => void} */
        report_panic: (address, length, isExpected) => {
          result.details = `${readText(address, length)}\n`;
          if (isExpected) result.outcome = "passed";
        },
      };
    });
  } catch (error) {
    if (result.name === undefined) throw error;
    const { stack = "" } = /** @type {Error} */ (error);
    result.outcome ??= classifyTrap(stack);
    result.details += stack.split("\n", 20).join("\n");
  }
  return { ...result, outcome: result.outcome ?? "passed" };
}

function runTests() {
  /** @type {Record<Outcome, number>} */
  const counts = { passed: 0, failed: 0, ignored: 0, "need threads": 0, "need unwinding": 0 };
  for (let index = 0; ; index++) {
    const { name, outcome, details } = runTest(index);
    if (name === undefined) break;
    counts[outcome]++;
    if (outcome !== "passed") console.log(`${outcome}: ${name}`);
    if (outcome === "failed") console.log(details);
  }
  const summary = Object.entries(counts).map(([outcome, count]) => `${count} ${outcome}`);
  console.log(`test result: ${summary.join("; ")}`);
  process.exitCode = counts.failed === 0 && counts.passed > 0 ? 0 : 1;
}

if (WebAssembly.Module.imports(module).some((entry) => entry.module === "harness")) {
  runTests();
} else {
  runMain(() => ({}));
}
