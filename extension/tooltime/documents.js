// Shows reports: in the terminal as custom entries, which stay out of the model's context; else as notices.

/** @import { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Block, Document, Style } from "../../lib/generated.js" */

import { layOut } from "../../lib/text/layout.js";
import { notify } from "./notify.js";

const REPORT_ENTRY = "pi-tooltime-report";
const NOTICE_WIDTH = 100;
/** @type {Map<unknown, Document>} */
const unsaved = new Map();
/** Every terminal, and Pi, gives these one column. */
const NARROW = /[ -\u02ff\u2026\u21b5\u2581-\u258f]/g;

/**
 * @param {ExtensionAPI} pi
 * @param {ExtensionContext} ctx
 * @param {Document} document
 * @param {Document | null} [withWords] Shown in its place while this Pi runs, and never saved.
 */
export function show(pi, ctx, document, withWords) {
  if (ctx.mode !== "tui") return notify(ctx, layOut(withWords ?? document, NOTICE_WIDTH));
  const key = withWords ? crypto.randomUUID() : undefined;
  if (withWords) unsaved.set(key, withWords);
  pi.appendEntry(REPORT_ENTRY, { version: 1, document, key });
}

/** @param {ExtensionAPI} pi */
export function registerRenderer(pi) {
  pi.registerEntryRenderer(REPORT_ENTRY, ({ data }, _options, theme) => {
    // Pi renders every row on every keystroke.
    let drawn = { width: -1, lines: /** @type {string[]} */ ([]) };
    return {
      render(width) {
        if (drawn.width !== width)
          drawn = {
            width,
            lines: draw(unsaved.get(Object(data).key) ?? Object(data).document, width, theme),
          };
        return drawn.lines;
      },
      invalidate() {
        drawn.width = -1;
      },
    };
  });
}

/**
 * @param {Document} document
 * @param {number} width
 * @param {Theme} theme
 */
function draw(document, width, theme) {
  /** @type {(style: Style, text: string) => string} */
  const paint = (style, text) => {
    if (style === "plain") return text;
    return style === "strong" ? theme.bold(text) : theme.fg(style === "dim" ? "muted" : style, text);
  };
  // A line that is too wide crashes Pi, and Pi may measure an odd character as wider than we do.
  const isSureToFit = (/** @type {string} */ line) =>
    1 + [...line].length + [...line.replace(NARROW, "")].length <= width;
  /** @param {Block} block */
  function drawBlock(block) {
    let room = width - 2;
    while (room > 0 && !layOut([block], room).every(isSureToFit)) room--;
    return room > 0 ? layOut([block], room, paint).map((line) => ` ${line}`) : [];
  }
  try {
    return document.flatMap(drawBlock);
  } catch {
    // The entry is damaged, or from a later version.
    return [];
  }
}
