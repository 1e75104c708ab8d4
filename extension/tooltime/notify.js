/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */

import { printable } from "../../lib/text/printable.js";

/**
 * Print and JSON mode drop notifications, so there the lines go to stderr.
 *
 * @param {ExtensionContext | undefined} ctx
 * @param {string[]} lines
 * @param {"info" | "warning" | "error"} [level]
 */
export function notify(ctx, lines, level = "info") {
  const text = lines.map(printable).join("\n");
  if (ctx?.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}
