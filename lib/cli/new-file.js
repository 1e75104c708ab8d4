// What the `--new` of each command shares.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { printable } from "../text/printable.js";
import { UsageError } from "./arguments.js";

/** It never overwrites. @type {(file: string, text: string) => void} */
export function writeNewFile(file, text) {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    const { code, syscall, message } = /** @type {NodeJS.ErrnoException} */ (error);
    const cause = code === "EEXIST" && syscall === "open" ? "it is there already" : message;
    throw new UsageError(`${file} was not written: ${cause}.`);
  }
}

/** A file's name in a command that is shown to the user. @param {string} file */
export const shellWord = (file) => printable(/^[\w./\\:-]+$/.test(file) ? file : `"${file}"`);
