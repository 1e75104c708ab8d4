// The entry point, and the only file that may import a Pi package. Pi maps those imports to its own copies
// only in files that it compiles, and it leaves every other module to Node.

import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { registerStamps } from "./register.js";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function stamp(pi) {
  registerStamps(pi, { truncateToWidth, visibleWidth, wrapTextWithAnsi });
}
