// Detector sets for the tests, as objects and as modules.

import { spawnSync } from "node:child_process";
import { packageRoot } from "../support/pi.js";

/** A set with a detector for each of `checks`, whose code is `NAME.KEY`. */
export const setOf = (name, checks, more = {}) => ({
  name,
  version: 1,
  detectors: Object.entries(checks).map(([key, check]) => ({
    code: `${name}.${key}`,
    title: `The ${key} of ${name}`,
    confidences: ["high"],
    rule: { id: `${name}-rule`, text: `Mind the rule of ${name}.` },
    check,
  })),
  ...more,
});

/** The source of a module with such a set. Its checks can't use anything from outside themselves. */
export function moduleOf(name, checks, more) {
  const sources = Object.values(checks).map(String);
  const marked = Object.fromEntries(Object.keys(checks).map((key, index) => [key, `CHECK ${index}`]));
  const json = JSON.stringify(setOf(name, marked, more), null, 2);
  return `export default ${json.replace(/"CHECK (\d+)"/g, (_, index) => sources[index])};\n`;
}

export const everyCall = (task) => task.calls.map((call) => ({ confidence: "high", calls: [call.sequence] }));

export const codesOf = (trace) => [...new Set(trace.findings.map(({ code }) => code))].sort();

/** Runs an ES module that has `lab`. A process that doesn't end by itself has no status. */
export function runProgram(source) {
  const program = `import * as lab from "pi-tooltime/lab";
    import { everyCall, setOf } from "./tests/plugins/support.js";
    ${source}`;
  const options = { cwd: packageRoot, encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" };
  return spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
}
