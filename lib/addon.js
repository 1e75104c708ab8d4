// Loads the Rust engine. There is no fallback, so importing this fails if the addon isn't built.

import { createRequire } from "node:module";
import { addonFile, howToBuild, platform } from "./addon-file.js";

/** @returns {import("./native.js").Addon} */
function load() {
  try {
    return createRequire(import.meta.url)(addonFile);
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === "MODULE_NOT_FOUND") {
      throw new Error(`pi-tooltime's addon is not built for ${platform}. ${howToBuild}`);
    }
    const advice = code === "ERR_DLOPEN_FAILED" ? ` ${howToBuild}` : "";
    throw new Error(`pi-tooltime's addon did not load: ${message}.${advice}`);
  }
}

export const addon = load();

/** @type {import("./native.js").Constants} */
export const constants = JSON.parse(addon.constants());
