// Which mode holds, and on whose say.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */

export const MODE_ENTRY = "pi-tooltime-mode";
export const MODES = ["off", "analytics", "coach"];

const SOURCES = {
  default: "the default",
  user: "your config file",
  project: "the project's config file",
  environment: "PI_TOOLTIME_MODE",
};

/** @typedef {keyof typeof SOURCES} Layer */

/**
 * The environment beats the branch's last saved mode, which beats the files.
 *
 * @param {{mode: string, modeLayer: Layer}} settings
 * @param {ExtensionContext} ctx
 */
export function resolveMode({ mode, modeLayer }, ctx) {
  if (modeLayer !== "environment") {
    for (const entry of ctx.sessionManager.getBranch().toReversed()) {
      const saved = entry.type === "custom" && entry.customType === MODE_ENTRY && Object(entry.data).mode;
      if (MODES.includes(saved)) return { name: String(saved), source: "/tooltime mode" };
    }
  }
  return { name: mode, source: SOURCES[modeLayer] };
}
