// Reads and saves pi-stamp.json. The calls are synchronous, so those of one process cannot interleave.

/** @import { Settings } from "./settings.js" */

import {
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { plainText } from "./entries.js";
import { resolveSettings } from "./settings.js";

const MAX_BYTES = 64 * 1024;

/** Kept for the life of the process, so that the last valid settings outlast a /reload. */
const openFiles = /** @type {Map<string, SettingsFile>} */ (new Map());

/** Reads the file afresh. It never throws: see `problem`. */
export function openSettings(path = join(agentDirectory(), "pi-stamp.json")) {
  const file = openFiles.get(path) ?? new SettingsFile(path);
  openFiles.set(path, file);
  file.load();
  return file;
}

/** Pi's `getAgentDir` would do, but where Pi is also in node_modules, importing it loads a second Pi. */
function agentDirectory() {
  const configured = process.env.PI_CODING_AGENT_DIR || "~/.pi/agent";
  return resolve(configured.replace(/^~(?=$|[\\/])/, () => homedir()));
}

export class SettingsFile {
  settings = resolveSettings({});
  /** The fields that the file itself holds. @type {Record<string, unknown>} */
  document = {};
  /** Why the file is not in use, in words for the user. @type {string | undefined} */
  problem;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  load() {
    try {
      const document = readDocument(this.path);
      this.settings = resolveSettings(document);
      this.document = document;
      this.problem = undefined;
    } catch (error) {
      this.problem = plainText(
        `Stamp settings are read-only until you fix ${this.path} and run /reload: ${reasonOf(error)}.`,
      );
    }
  }

  /**
   * @param {keyof Settings} name
   * @param {unknown} value
   * @returns {string | undefined} Why nothing was saved.
   */
  save(name, value) {
    // Another Pi or an editor may have changed the file since it was read.
    this.load();
    if (this.problem) return this.problem;
    try {
      const document = { ...this.document, [name]: value };
      const settings = resolveSettings(document);
      writeDocument(this.path, document);
      this.settings = settings;
      this.document = document;
      return undefined;
    } catch (error) {
      return plainText(`Not saved: ${reasonOf(error)}.`);
    }
  }
}

/** @param {unknown} error */
const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/** True of a dangling link too, which a save must not replace. @param {string} path */
const exists = (path) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** @param {string} path @returns {Record<string, unknown>} */
function readDocument(path) {
  if (!exists(path)) return {};
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error("it links to a file that is missing");
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_BYTES) throw new Error("it is larger than 64 KiB");

  const document = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
  if (typeof document !== "object" || document === null || Array.isArray(document)) {
    throw new Error("it must hold one JSON object");
  }
  return document;
}

/** @param {string} path @param {object} document */
function writeDocument(path, document) {
  const text = `${JSON.stringify(document, null, "\t")}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES) throw new Error(`${path} would be larger than 64 KiB`);

  // Replace what a link points to, so that a dotfile manager keeps its link.
  const target = exists(path) ? realpathSync(path) : path;
  const temporary = `${target}.${crypto.randomUUID()}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, text, { flag: "wx", mode: 0o600, flush: true });
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
