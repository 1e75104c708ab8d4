// Reads the config, and loads the detector modules that it names.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Settings } from "../../lib/generated.js" */
/** @import { Config } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { environment } from "../../lib/crossing/environment.js";
import { loadModules } from "./detector-modules.js";

/**
 * @typedef {object} LoadedConfig
 * @property {Config} native
 * @property {Settings} settings Its warnings gain a line when one of the user's detectors first goes wrong.
 * @property {() => string[]} takeFaults Those of these lines that the user has not been told yet.
 * @property {() => void} [unload] Ends the threads of the detector modules.
 */

/**
 * @param {ExtensionContext} ctx
 * @returns {Promise<LoadedConfig>}
 */
export async function loadConfig(ctx) {
  const where = environment(ctx.cwd, ctx.isProjectTrusted());
  const bare = await addon.loadConfig(where);
  const settings = addon.describeConfig(bare);
  if (settings.detectorModules.length === 0) return { native: bare, settings, takeFaults: () => [] };

  const { catalog, warnings, ...modules } = await loadModules(settings.detectorModules);
  // `detectorSets` may name the modules' sets, so the config is read again now that they are known.
  const native = await addon.loadConfig(where, catalog);
  const withModules = addon.describeConfig(native);
  warnings.push(...withModules.warnings);
  return { native, settings: { ...withModules, warnings }, ...modules };
}
