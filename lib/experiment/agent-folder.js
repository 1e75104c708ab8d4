// A private copy of Pi's agent directory, so that a run has the user's set-up and changes none of it.

import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { isObject, parseJson } from "./definition.js";
import { Refusal } from "./errors.js";

/** The user's history, and what a running Pi holds for a moment. */
const LEFT_OUT = /^(sessions|state\/pi-tooltime|tmp|\.git|[^/]*\.(lock|log))$/;
/** A token that is renewed in a copy would log the user out, so Pi must write it to the real file. */
const CREDENTIALS = ["auth.json", "mcp-auth.json"];
/** These are large, and Pi writes to them only to install a package. */
const INSTALLED = ["npm", "git", "bin"];
/** The settings that list paths, which are relative to the agent directory. */
export const RESOURCES = ["packages", "extensions", "skills", "prompts", "themes"];

/**
 * @param {string} from
 * @param {string} to
 * @param {{installsPackages: boolean}} options
 * @param {string} [place] The path of `from` within the agent directory.
 */
export function copyAgentFolder(from, to, options, place = "") {
  mkdirSync(to, { recursive: true });
  for (const name of existsSync(from) ? readdirSync(from) : []) {
    const [source, target, path] = [join(from, name), join(to, name), join(place, name)];
    const stats = statSync(source, { throwIfNoEntry: false });
    if (!stats || LEFT_OUT.test(path)) continue;
    const isInstalled = INSTALLED.includes(path) || name === "node_modules";
    // A linked extension finds its imports beside the original. Pi's own files are copied, linked or not.
    const isLink = lstatSync(source).isSymbolicLink() && (place !== "" || stats.isDirectory());
    if (CREDENTIALS.includes(path) || isLink || (isInstalled && !options.installsPackages)) {
      symlinkSync(realpathSync(source), target);
    } else if (stats.isDirectory()) {
      copyAgentFolder(source, target, options, path);
    } else if (stats.isFile()) {
      copyFileSync(source, target, constants.COPYFILE_FICLONE);
    }
  }
}

/** A file of Pi's settings, which need not exist. @param {string} file @returns {Record<string, any>} */
export function readSettings(file) {
  try {
    const bytes = existsSync(file) ? readFileSync(file) : undefined;
    return bytes?.length ? Object(parseJson(bytes)) : {};
  } catch (error) {
    throw new Refusal(`${file}: ${/** @type {Error} */ (error).message}`);
  }
}

/** It replaces the file, which may be read-only or a link to one of the user's. @type {(file: string, settings: object) => void} */
export function writeSettings(file, settings) {
  rmSync(file, { force: true });
  writeFileSync(file, `${JSON.stringify(settings, null, 2)}\n`);
}

/** RFC 7396. @type {(target: any, patch: any) => any} */
export function mergePatch(target, patch) {
  if (!isObject(patch)) return patch;
  const merged = new Map(Object.entries(isObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/**
 * `pi install ./folder` saves a path that climbs out of the agent directory, and a copy lies elsewhere.
 *
 * @param {Record<string, any>} settings
 * @param {string} agentDir The original.
 */
export function withAbsolutePaths(settings, agentDir) {
  /** @type {(entry: any) => unknown} */
  const anchored = (entry) => {
    if (isObject(entry)) return { ...entry, source: anchored(entry.source) };
    const [, sign, path] = /^([!+-]?)((?:\.\/)?\.\.(?:\/.*)?)$/s.exec(entry) ?? [];
    return path ? sign + resolve(agentDir, path) : entry;
  };
  const lists = RESOURCES.filter((key) => Array.isArray(settings[key]));
  return { ...settings, ...Object.fromEntries(lists.map((key) => [key, settings[key].map(anchored)])) };
}
