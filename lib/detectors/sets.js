// Hosts detector sets in JavaScript. The engine checks what they declare, and prices what they flag;
// native/core/src/wire/hosted.rs is the other end.

/** @import { DetectorSet } from "./types.js" */
/** @import { Asker, Catalog } from "../native.js" */

import { addon } from "../addon.js";

let closesAtExit = false;

/**
 * Gives a new catalog that has the set too, or throws a `TypeError` that says what is wrong with the set.
 *
 * @param {Catalog} catalog
 * @param {DetectorSet} set
 * @param {(message: string, asker?: Asker) => string | undefined} answer
 */
export function addSet(catalog, set, answer) {
  // JSON leaves the functions out.
  const grown = addon.addSet(catalog, JSON.parse(JSON.stringify(set)), answer);
  if (!closesAtExit) process.once("exit", () => addon.closeHosts());
  closesAtExit = true;
  return grown;
}

/** @param {DetectorSet} set */
export const idOf = (set) => `${set.name}@${set.version}`;
