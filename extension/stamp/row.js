// A stamp as a transcript row: dim, right-aligned and never wider than the terminal.

/** @import { Theme } from "@earendil-works/pi-coding-agent" */
/** @import * as Tui from "@earendil-works/pi-tui" */
/** @import { Settings } from "./settings.js" */

import { stampLines } from "./labels.js";

/** @typedef {Pick<typeof Tui, "truncateToWidth" | "visibleWidth" | "wrapTextWithAnsi">} TextLayout */

/**
 * Pi asks for a new row whenever the theme or the expansion changes, or the transcript is invalidated.
 *
 * @param {unknown} data
 * @param {{settings: Settings, debug: boolean, theme: Theme, layout: TextLayout}} view
 * @returns {Tui.Component | undefined}
 */
export function stampRow(data, { settings, debug, theme, layout }) {
  const lines = stampLines(data, settings, debug);
  if (lines.length === 0) return undefined;

  /** @param {string} text @param {number} width */
  function alignRight(text, width) {
    // Wrapping cannot split a character that is wider than the terminal.
    const fitted = layout.visibleWidth(text) > width ? layout.truncateToWidth(text, width, "") : text;
    return " ".repeat(Math.max(0, width - layout.visibleWidth(fitted))) + theme.fg("dim", fitted);
  }

  /** @type {{width: number, rows: string[]} | undefined} */
  let drawn;
  return {
    // Pi renders every row on every keystroke, so this has to be a look-up.
    render(width) {
      if (drawn?.width !== width) {
        const wrapped = lines.flatMap((line) => layout.wrapTextWithAnsi(line, Math.max(1, width)));
        drawn = { width, rows: wrapped.map((text) => alignRight(text, width)) };
      }
      return drawn.rows;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}
