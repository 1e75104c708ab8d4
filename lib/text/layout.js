/** @import { Document, Style } from "../generated.js" */

import { addon } from "../addon.js";

/**
 * A document's lines at this width.
 *
 * @param {Document} document
 * @param {number} width
 * @param {(style: Style, text: string) => string} [paint]
 */
export function layOut(document, width, paint = (_style, text) => text) {
  const lines = addon.layOut(document, width);
  return lines.map((line) => line.map(([style, text]) => paint(style, text)).join(""));
}
