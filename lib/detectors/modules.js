// Loads detector sets from files, for the command line and for Pi.

/** @import { ModuleHosting } from "./module-thread.js" */
/** @import { Catalog } from "../native.js" */

import { realpathSync, statSync } from "node:fs";
import { addon } from "../addon.js";
import { ModuleThread } from "./module-thread.js";
import { addSet, idOf } from "./sets.js";

/** A catalog that grows module by module. Each module runs in a thread of its own. */
export class DetectorModules {
  /** @type {Catalog} */
  catalog = addon.linkedCatalog();
  /** @type {Map<string, string>} The id of the set in each file that has been loaded. */
  #ids = new Map();
  /** @type {ModuleThread[]} */
  #threads = [];
  #hosting;

  /** @param {ModuleHosting} hosting */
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
    /** @type {ModuleThread | undefined} */
    let thread;
    try {
      const file = locate(path);
      const known = this.#ids.get(file);
      if (known) return known;
      thread = new ModuleThread(file, this.#hosting);
      const set = await thread.loaded;
      this.catalog = addSet(this.catalog, set, thread.answer);
      this.#threads.push(thread);
      this.#ids.set(file, idOf(set));
      return idOf(set);
    } catch (error) {
      thread?.stop("it was refused");
      throw new Error(`The detector module ${path} was not loaded: ${Object(error).message}.`);
    }
  }

  close() {
    for (const thread of this.#threads.splice(0)) thread.stop("its module has been unloaded");
  }
}

/** @param {string} path */
function locate(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(stats ? "it is not a file" : "there is no such file");
  return realpathSync(path);
}
