// Changes one key of Pi's own settings.json, under the lock that Pi takes.

import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Pi's lock is a folder beside the file. One that has stood this long was left by a crash. */
const STALE_LOCK_MS = 10_000;
const RETRY_MS = 50;
const BOM = "\uFEFF";

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * The object in the settings that has the last of `keys`, or is to have it, and a way to write them all out.
 *
 * @param {string} path
 * @param {string[]} keys
 */
function open(path, keys) {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  let text, settings;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    settings = text.trim() ? JSON.parse(text) : {};
  } catch {
    throw new Error(`${path} is not valid JSON, so it was left alone.`);
  }
  let holder = settings;
  for (const key of keys.slice(0, -1)) {
    if (isObject(holder) && !Object.hasOwn(holder, key)) holder[key] = {};
    holder = isObject(holder) ? holder[key] : undefined;
  }
  if (!isObject(holder))
    throw new Error(`${path} has no object on the way to ${keys.at(-1)}, so it was left alone.`);
  const [mark, indent] = [bytes.toString().startsWith(BOM) ? BOM : "", text.match(/^[ \t]+(?=")/m)?.[0] ?? 2];
  const [newline, ending] = [text.includes("\r\n") ? "\r\n" : "\n", text.endsWith("\n") ? "\n" : ""];
  // It keeps the file's own layout, so that a repository of dotfiles shows only the one change.
  const toText = () => (mark + JSON.stringify(settings, null, indent) + ending).replaceAll("\n", newline);
  return { holder, toText };
}

/**
 * @param {string} path
 * @param {string[]} keys
 */
export const readSetting = (path, keys) => open(path, keys).holder[keys[keys.length - 1]];

/**
 * @param {string} path
 * @param {string[]} keys
 * @param {unknown} value
 * @returns {Promise<unknown>} The value that it had.
 */
export async function writeSetting(path, keys, value) {
  const lock = `${path}.lock`;
  const deadline = Date.now() + 2 * STALE_LOCK_MS;
  while (!takes(lock)) {
    if (Date.now() > deadline) throw new Error(`Another program keeps ${path} locked, so it was left alone.`);
    await sleep(RETRY_MS);
  }
  // Nothing from here on waits, since this Pi would spin on the lock meanwhile.
  try {
    const { holder, toText } = open(path, keys);
    const key = keys[keys.length - 1];
    const former = holder[key];
    holder[key] = value;
    replace(path, toText());
    return former;
  } finally {
    rmdirSync(lock);
  }
}

/** @param {string} lock */
function takes(lock) {
  const heldSince = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (heldSince && Date.now() - heldSince > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
  // It gives the path only if it has made the folder.
  return mkdirSync(lock, { recursive: true }) !== undefined;
}

/**
 * Replaces what a link points to, so that a dotfile manager keeps its link. A crash leaves the old file whole.
 *
 * @param {string} path
 * @param {string} text
 */
function replace(path, text) {
  const isThere = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  const [target, mode] = isThere ? [realpathSync(path), statSync(path).mode] : [path, 0o600];
  // A rename would succeed even so.
  if (!(mode & 0o200)) throw new Error(`${path} is read-only, so it was left alone.`);
  const temporary = `${target}.${crypto.randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, text, { flag: "wx", mode: 0o600, flush: true });
    chmodSync(temporary, mode);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
