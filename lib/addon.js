// Loads the Rust engine. There is no fallback, so importing this fails if the addon isn't built.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { addonFile, howToBuild, platform } from "./addon-file.js";
import { isCutShort } from "./addon-length.js";

/** @returns {import("./native.js").Addon} */
function load() {
  if (!existsSync(addonFile)) {
    throw new Error(`pi-tooltime's addon is not built for ${platform}. ${howToBuild}`);
  }
  if (isCutShort(addonFile)) {
    throw new Error(
      `pi-tooltime's addon is cut short: ${addonFile}. Install pi-tooltime again, or in a clone run \`npm run build\`.`,
    );
  }
  try {
    return createRequire(import.meta.url)(addonFile);
  } catch (error) {
    const { code = "", message } = /** @type {NodeJS.ErrnoException} */ (error);
    // Windows ends its own words with a line break, and Node adds the path after it.
    const cause = message.replace(/\s*[\r\n]\s*/g, " ").replace(/[.\s]+$/, "");
    const advice = {
      ERR_DLOPEN_FAILED: howToBuild,
      ERR_DLOPEN_DISABLED: "Start Node without --no-addons, and under --permission with --allow-addons.",
    }[code];
    throw new Error(`pi-tooltime's addon did not load: ${cause}.${advice ? ` ${advice}` : ""}`);
  }
}

export const addon = load();
