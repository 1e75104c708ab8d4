// A stamp as a transcript row: dim, right-aligned and never wider than the terminal.

/** @import { Theme } from "@earendil-works/pi-coding-agent" */
/** @import * as Tui from "@earendil-works/pi-tui" */
/** @import { Settings } from "./settings.js" */

import { ENTRY_TYPE } from "./entries.js";
import { stampLines } from "./labels.js";

/** @typedef {Pick<typeof Tui, "truncateToWidth" | "visibleWidth" | "wrapTextWithAnsi">} TextLayout */

/** @type {Tui.Component} */
export const NO_LINES = { render: () => [], invalidate() {} };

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

  return {
    // Pi renders every row on every keystroke, so this has to be a look-up.
    render: cachedByWidth((width) =>
      lines
        .flatMap((line) => layout.wrapTextWithAnsi(line, Math.max(1, width)))
        .map((text) => alignRight(text, width)),
    ),
    invalidate() {},
  };
}

/**
 * Pi puts each row in a container with a spacer, and calls the renderer as that container's method whenever it
 * refills it. Taking over the container's `render` does two things. Its lines are kept between keystrokes,
 * which saves most of what stamps add to one. And a hidden stamp stays in the transcript at no height, where
 * Pi would drop it, so that a setting can show it later. Pi does not promise this `this`: given any other,
 * typing is slower and hidden stamps wait for /reload.
 *
 * @param {any} wrapper
 * @param {Tui.Component | undefined} row
 * @returns {Tui.Component | undefined} What the renderer should return.
 */
export function mountRow(wrapper, row) {
  const render = wrapper && Object.getPrototypeOf(wrapper)?.render;
  if (typeof render !== "function" || wrapper.entry?.customType !== ENTRY_TYPE) return row;
  const taken = Reflect.set(wrapper, "render", row ? cachedByWidth(render.bind(wrapper)) : NO_LINES.render);
  return row ?? (taken ? NO_LINES : undefined);
}

/** @param {Tui.Component["render"]} render @returns {Tui.Component["render"]} */
function cachedByWidth(render) {
  let drawnWidth = -1;
  /** @type {readonly string[]} */
  let drawn = [];
  return (width) => {
    if (width !== drawnWidth) {
      drawn = render(width);
      drawnWidth = width;
    }
    return drawn;
  };
}
