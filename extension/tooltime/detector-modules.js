// The user's own detector sets inside Pi, where nothing that they do may block or fail the agent.

import { createContext, Script } from "node:vm";
import { DetectorModules } from "../../lib/detectors/modules.js";
import { waitAtMost } from "./wait.js";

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
  const modules = new DetectorModules({
    supervise: withinTimeLimit(),
    onFault(code, cause) {
      if (faulty.has(code)) return;
      faulty.add(code);
      const line = `The detector ${code} failed: ${cause}`;
      warnings.push(line);
      if (!told.has(line)) news.push(line);
      told.add(line);
    },
  });
  for (const file of files) {
    let failure = `The detector module ${file} was not loaded: it took more than ${LOAD_LIMIT_MS / 1_000} s.`;
    const loading = modules.load(file).then(
      () => (failure = ""),
      (error) => (failure = error.message),
    );
    await waitAtMost(loading, LOAD_LIMIT_MS);
    if (failure) warnings.push(failure);
  }
  return { catalog: modules.catalog, warnings, takeFaults: () => news.splice(0) };
}

/** Checks run on Pi's own thread, so one that never returns is stopped, and not run again. */
function withinTimeLimit() {
  const [context, script, stopped] = [createContext(), new Script("check()"), new Set()];
  /** @type {(code: string, check: () => string) => string} */
  return (code, check) => {
    try {
      context.check = check;
      if (!stopped.has(code)) return script.runInContext(context, { timeout: CHECK_LIMIT_MS });
    } catch {
      stopped.add(code);
    } finally {
      context.check = undefined;
    }
    throw new Error(`it ran for more than ${CHECK_LIMIT_MS / 1_000} s, so it is off until /tooltime reload`);
  };
}
