// Loads detector sets from files, for the command line and for Pi.

/** @import { Hosting } from "./sets.js" */
/** @import { Catalog } from "../native.js" */

import { realpathSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { addon } from "../addon.js";
import { describeThrown } from "./errors.js";
import { addSet, idOf } from "./sets.js";

/** A catalog that grows module by module. */
export class DetectorModules {
  /** @type {Catalog} */
  catalog = addon.linkedCatalog();
  /** @type {Map<string, string>} The id of the set in each file that has been loaded. */
  #ids = new Map();
  #hosting;

  /** @param {Hosting} hosting */
  constructor(hosting) {
    this.#hosting = hosting;
  }

  /**
   * Gives the id of the module's set, or throws an error that names the file. A file that is named twice is
   * loaded once.
   *
   * @param {string} path
   */
  async load(path) {
    try {
      const file = locate(path);
      const known = this.#ids.get(file);
      if (known) return known;
      const set = await defaultExportOf(file);
      this.catalog = addSet(this.catalog, set, this.#hosting);
      this.#ids.set(file, idOf(set));
      return idOf(set);
    } catch (error) {
      throw new Error(`The detector module ${path} was not loaded: ${Object(error).message}.`);
    }
  }
}

/** @param {string} path */
function locate(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(stats ? "it is not a file" : "there is no such file");
  return realpathSync(path);
}

/** @param {string} file */
async function defaultExportOf(file) {
  // Node keeps each URL's module for good, so an edited file needs a new URL.
  const url = `${pathToFileURL(file)}?modified=${statSync(file).mtimeMs}`;
  const module = await import(url).catch((error) => {
    // Node tells the line of a syntax error only when that error ends the process.
    const hint = error instanceof SyntaxError ? ". Run it with node to see where" : "";
    throw new Error(`it threw ${describeThrown(error).replace(/\?modified=[\d.]+/, "")}${hint}`);
  });
  if (module.default === undefined) throw new Error("it has no default export");
  return module.default;
}
