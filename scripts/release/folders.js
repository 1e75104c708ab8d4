// Where a release is written, and where tools and compiled crates are kept from one release to the next.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { packageRoot } from "../../lib/addon-file.js";
import { runOrExit } from "../run.js";

export const output = join(packageRoot, "target/dist");
export const cache = resolve(packageRoot, process.env.TOOLTIME_RELEASE_CACHE || "target/release-cache");

/**
 * Gives a folder of the cache, and first fills it unless it was last filled, to the end, with the same things.
 *
 * @param {string} name
 * @param {string[]} contents What goes in it, with versions.
 * @param {(folder: string) => void} fill It has to make the folder.
 */
export function cachedFolder(name, contents, fill) {
  const folder = join(cache, name);
  const receipt = join(folder, "contents.txt");
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === contents.join("\n")) return folder;
  console.error(`Setting up ${folder}: ${contents.join(", ")}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true });
  fill(folder);
  writeFileSync(receipt, contents.join("\n"));
  return folder;
}

/** Makes a folder that holds these packages of conda-forge. @param {string} folder @param {string[]} args */
export function installFromCondaForge(folder, args) {
  const create = ["create", "--yes", "--quiet", "--prefix", folder];
  runOrExit("micromamba", [...create, "--override-channels", "--channel", "conda-forge", ...args]);
}
