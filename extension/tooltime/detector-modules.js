// The user's own detector sets inside Pi, where nothing that they do may block or fail the agent.

import { DetectorModules } from "../../lib/detectors/modules.js";

const LOAD_LIMIT_MS = 5_000;
const CHECK_LIMIT_MS = 2_000;

/** The faults that the user has been told of. Each subagent's session would otherwise tell them again. */
const told = new Set();

/**
 * Gives a catalog with the sets that loaded. `warnings` has a line for each that didn't, and gains one when a
 * detector first goes wrong; `takeFaults` gives those of the latter that are news.
 *
 * @param {string[]} files
 */
export async function loadModules(files) {
  /** @type {string[]} */
  const warnings = [];
  /** @type {string[]} */
  const news = [];
  const faulty = new Set();
  /** @param {string} line */
  function onWarning(line) {
    warnings.push(line);
    if (!told.has(line)) news.push(line);
    told.add(line);
  }
  // What a module prints is dropped, as it would be drawn over Pi's screen.
  const modules = new DetectorModules({
    loadLimitMs: LOAD_LIMIT_MS,
    checkLimitMs: CHECK_LIMIT_MS,
    onWarning,
    onFault(code, cause) {
      if (!faulty.has(code)) onWarning(`The detector ${code} failed: ${cause}`);
      faulty.add(code);
    },
  });
  for (const file of files) await modules.load(file).catch(({ message }) => warnings.push(message));
  // So far the lines are among the warnings of the config, which the user is told anyway.
  news.length = 0;
  return {
    catalog: modules.catalog,
    warnings,
    takeFaults: () => news.splice(0),
    unload: () => modules.close(),
  };
}
