// Results go to stdout; warnings and progress go to stderr.

/** @import { Style } from "../generated.js" */

import { styleText } from "node:util";
import { printable } from "../text/printable.js";

const { stdout, stderr } = process;
const PIPED_WIDTH = 100;
const CHUNK_LENGTH = 16_384;
const FORMATS = /** @type {const} */ ({ strong: "bold", dim: "dim", accent: "cyan", warning: "yellow" });

// A reader such as `head` has seen enough, which must not turn a failed gate into a success.
stdout.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.code !== "EPIPE") warn(error.message);
  process.exit(error.code === "EPIPE" ? process.exitCode : 1);
});
stderr.on("error", () => {});

export const width = () =>
  Math.max(1, stdout.columns || Number.parseInt(process.env.COLUMNS ?? "", 10) || PIPED_WIDTH);

/**
 * Colours text, unless stdout is no terminal or NO_COLOR is set.
 *
 * @param {Style} style
 * @param {string} text
 */
export const paint = (style, text) =>
  style === "plain" ? text : styleText(FORMATS[style], text, { stream: stdout });

/** @param {string} text */
export function print(text) {
  stdout.write(`${text}\n`);
}

/**
 * Prints text of any size with its control characters spelled out. It goes a few lines at a time, so that no
 * second copy of the whole is made.
 *
 * @param {string} text
 */
export function printLines(text) {
  for (let start = 0; start < text.length; ) {
    const lineEnd = text.indexOf("\n", start + CHUNK_LENGTH);
    const end = lineEnd < 0 ? text.length : lineEnd;
    print(text.slice(start, end).split("\n").map(printable).join("\n"));
    start = end + 1;
  }
}

/** @param {string} message */
export function warn(message) {
  stderr.write(`pi-tooltime: ${printable(message)}\n`);
}

/** Says what a long command is doing. @param {string} message */
export function note(message) {
  stderr.write(`${printable(message)}\n`);
}

export function startProgress() {
  let isOver = !stderr.isTTY;
  let isShown = false;
  return {
    /** @type {(done: number, all: number) => void} */
    show(done, all) {
      if (isOver) return;
      stderr.write(`\rReading file ${done + 1} of ${all}`);
      isShown = true;
    },
    end() {
      if (isShown) stderr.write("\r\x1b[K");
      isOver = true;
    },
  };
}
