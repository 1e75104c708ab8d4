// Gets an experiment ready, and finds all that can be found wrong without running anything.

/** @import { Setup } from "../generated.js" */
/** @import { State } from "./results.js" */

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { addon } from "../addon.js";
import { readDefinition } from "./definition.js";
import { Refusal } from "./errors.js";
import { Repository } from "./repository.js";
import { digestsOf, Results } from "./results.js";
import { pendingPairs } from "./runner.js";

const DEFAULTS = { repeat: 1, maxUsd: 10, timeout: 15 * 60_000 };

/**
 * The command's operand and flags.
 *
 * @typedef {object} ExperimentOptions
 * @property {"experiment"} name
 * @property {string} file
 * @property {string} out
 * @property {number} [repeat]
 * @property {number} [maxUsd]
 * @property {number} [timeout] In milliseconds.
 * @property {string} [failOn]
 * @property {string} [html]
 * @property {boolean} [withCommands]
 */

/** An experiment that is ready to run. @typedef {Awaited<ReturnType<typeof makePlan>>} Plan */

/**
 * @param {ExperimentOptions} given
 * @param {Setup} setup
 */
export async function makePlan(given, setup) {
  if (process.platform === "win32")
    throw new Refusal("An experiment needs Linux or macOS. On Windows, use WSL.");
  const options = { ...DEFAULTS, ...given };
  const { file, out, repeat, failOn, html } = options;
  const definition = await readDefinition(file);
  const unchecked = definition.cases.find(({ check }) => !check);
  if (unchecked && /(^|,)\s*score\s*(=|,|$)/.test(failOn ?? "")) {
    throw new Refusal(`--fail-on score needs a check in every case, and ${unchecked.id} has none.`);
  }
  const repository = definition.repo === undefined ? undefined : await Repository.open(definition.repo);
  const results = new Results(out);
  const resumed = results.stateToResume(definition);
  if (repository && resumed?.commit) repository.commit = resumed.commit;

  const agentDir = resolve(setup.environment.agentDir ?? "");
  const environment = { ...setup.environment, agentDir, cwd: repository?.path ?? setup.environment.cwd };
  const isCoached = definition.arms.some(({ mode }) => mode === "coach");
  const readsHistory = Boolean(repository && isCoached && !resumed);
  const inputs = [file, results.stateFile];
  const { guidance, isTrusted } = await addon
    .planExperiment({ setup: { ...setup, environment }, readsHistory, failOn, html, inputs })
    .catch(({ message }) => Promise.reject(new Refusal(message)));
  if (html) checkWritable(html);

  /** @type {State} */
  const state = resumed ?? {
    version: 1,
    digests: digestsOf(definition),
    commit: repository?.commit,
    guidance,
    models: {},
    faultyCases: [],
  };
  if (isCoached && state.guidance.rules.length === 0) {
    throw new Refusal("Coach Mode has no rule to give, so there is nothing to try.");
  }
  const pairs = pendingPairs(definition, repeat, results, state.faultyCases);
  const isResumed = resumed !== undefined;
  return { options, setup, definition, repository, results, state, pairs, agentDir, isTrusted, isResumed };
}

/** @param {string} file */
function checkWritable(file) {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Refusal(`Can't write the page to ${file}: ${/** @type {Error} */ (error).message}`);
  }
}
