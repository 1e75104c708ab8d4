// What the scripts that write a page of the docs share.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../lib/addon-file.js";

/** @param {string[]} headings @param {string[][]} rows */
export function table(headings, rows) {
  const line = (/** @type {string[]} */ cells) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
}

/** @param {string} heading */
export const linkTo = (heading) =>
  `#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-")}`;

/**
 * Writes the page. With --check it only compares, and fails the process if they differ.
 *
 * @param {string} page Its path in the package.
 * @param {string} text
 */
export function writeOrCheck(page, text) {
  const file = join(packageRoot, page);
  if (!process.argv.includes("--check")) {
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`${page} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}
