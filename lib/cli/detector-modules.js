// The command line's detector modules: those of --detectors, and those of the user's config.

/** @import { Environment, Lack, Setup } from "../generated.js" */

import { addon } from "../addon.js";
import { UsageError } from "./arguments.js";
import { warn } from "./terminal.js";

const LOAD_LIMIT_MS = 10_000;

/**
 * Does some work with the modules' sets in the catalog, and then warns of the detectors that went wrong. One
 * of `files` that doesn't load is an error, as the user has asked for it by name; one of the config's is a
 * warning.
 *
 * @template T
 * @param {string[]} files
 * @param {Environment} environment
 * @param {(modules: Pick<Setup, "addedSets" | "lacks">) => Promise<T>} work
 */
export async function withModules(files, environment, work) {
  const configured = addon.describeConfig(await addon.loadConfig(environment)).detectorModules;
  if (files.length + configured.length === 0) return work({});

  /** @type {Map<string, {cause: string, count: number}>} */
  const faults = new Map();
  const { DetectorModules } = await import("../detectors/modules.js");
  const modules = new DetectorModules({
    loadLimitMs: LOAD_LIMIT_MS,
    onWarning: warn,
    onOutput: (text) => process.stderr.write(text),
    onFault(code, cause) {
      const first = faults.get(code) ?? { cause, count: 0 };
      faults.set(code, { ...first, count: first.count + 1 });
    },
  });
  try {
    const addedSets = [];
    for (const file of files) {
      addedSets.push(
        await modules.load(file).catch(({ message }) => Promise.reject(new UsageError(message))),
      );
    }
    /** @type {Lack[]} */
    const lacks = [];
    for (const file of configured) {
      await modules.load(file).catch(({ message }) => {
        lacks.push("findings");
        warn(message);
      });
    }
    addon.useCatalog(modules.catalog);
    return await work({ addedSets, lacks });
  } finally {
    for (const [code, { cause, count }] of faults) {
      const times = count === 1 ? "" : ` ${count.toLocaleString("en")} times. The first time`;
      warn(`The detector ${code} failed${times}: ${cause}`);
    }
    modules.close();
  }
}
