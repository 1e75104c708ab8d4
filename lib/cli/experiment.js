// `pi-tooltime experiment`.

/** @import { ExperimentOptions } from "../experiment/plan.js" */
/** @import { CompareOptions, Lack, Setup } from "../generated.js" */

import { constants } from "node:os";
import { dirname, extname, relative, resolve } from "node:path";
import { makeRuns, saveTraces } from "../experiment/conduct.js";
import { template } from "../experiment/definition.js";
import { Refusal } from "../experiment/errors.js";
import { makePlan } from "../experiment/plan.js";
import { UsageError } from "./arguments.js";
import { EXIT_STATUS } from "./exit-status.js";
import { Progress } from "./experiment-progress.js";
import { shellWord, writeNewFile } from "./new-file.js";
import { print, warn } from "./terminal.js";

/** Shows a comparison, and gives its exit status. @typedef {(paths: string[], options: CompareOptions, lacks: Lack[]) => Promise<number>} Compare */

const STOP_SIGNALS = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);

/** @param {string} file */
export function writeNewExperiment(file) {
  const json = template(relative(dirname(resolve(file)), ".") || ".");
  const source = { ".json": json, ".mjs": `export default ${json.trimEnd()};\n` }[extname(file)];
  if (!source) throw new UsageError("--new needs a name such as experiment.json or experiment.mjs.");
  writeNewFile(file, source);
  print("Wrote an experiment. Put in your own cases, six or more, and the change to try. Then run:");
  print(`  pi-tooltime experiment ${shellWord(file)} --out tooltime-results`);
}

/**
 * @param {ExperimentOptions} options
 * @param {Setup} setup
 * @param {Compare} compare
 * @returns {Promise<number>} The exit status.
 */
export async function runExperiment(options, setup, compare) {
  try {
    const plan = await makePlan(options, setup);
    const progress = new Progress(plan);
    const signal = plan.pairs.length > 0 && (await interruptibly((stop) => makeRuns(plan, progress, stop)));
    const { paths, unread, lacks } = await saveTraces(plan);
    unread.forEach(warn);

    const [{ failOn, html, withCommands }, [baseline, candidate]] = [options, plan.definition.arms];
    const isCompared = paths.length === 2 && !signal;
    const names = /** @type {[string, string]} */ ([baseline.name, candidate.name]);
    const status = isCompared && (await compare(paths, { failOn, html, withCommands, names }, lacks));
    if (isCompared) progress.warnOfBlindness();
    progress.shortfalls.forEach(warn);
    if (signal) return 128 + constants.signals[signal];
    return status === false || progress.shortfalls.length > 0 ? EXIT_STATUS.unjudged : status;
  } catch (error) {
    throw error instanceof Refusal ? new UsageError(error.message) : error;
  }
}

/**
 * Lets some work wind up after Ctrl-C. A second signal ends this process at once, and the guard clears up.
 *
 * @param {(signal: AbortSignal) => Promise<void>} work
 * @returns {Promise<NodeJS.Signals | undefined>} What interrupted it.
 */
async function interruptibly(work) {
  const interruption = new AbortController();
  const stopListening = () => {
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  };
  const interrupt = (/** @type {NodeJS.Signals} */ signal) => {
    stopListening();
    interruption.abort(signal);
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  await work(interruption.signal).finally(stopListening);
  return interruption.signal.reason;
}
