// Which mode holds, and on whose say.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Mode, Settings } from "../../lib/generated.js" */

export const MODE_ENTRY = "pi-tooltime-mode";
/** @type {Mode[]} */
export const MODES = ["off", "analytics", "coach"];

const SOURCES = {
  default: "the default",
  user: "your config file",
  project: "the project's config file",
  environment: "PI_TOOLTIME_MODE",
};

/**
 * The environment beats the branch's last saved mode, which beats the files.
 *
 * @param {Settings} settings
 * @param {ExtensionContext} ctx
 * @returns {{name: Mode, source: string}}
 */
export function resolveMode({ mode, modeLayer }, ctx) {
  if (modeLayer !== "environment") {
    for (const entry of ctx.sessionManager.getBranch().toReversed()) {
      const saved = entry.type === "custom" && entry.customType === MODE_ENTRY && Object(entry.data).mode;
      if (MODES.includes(saved)) return { name: saved, source: "/tooltime mode" };
    }
  }
  return { name: mode, source: SOURCES[modeLayer] };
}
