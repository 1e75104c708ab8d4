// Lab's `registerDetectorSet`.

/** @import { DetectorSet } from "../detectors/types.js" */

import { addon } from "../addon.js";
import { answerFor } from "../detectors/checks.js";
import { addSet, idOf } from "../detectors/sets.js";
import { printable } from "../text/printable.js";

/** @type {WeakMap<DetectorSet, string>} */
const registered = new WeakMap();

/** @param {DetectorSet} set */
export function registerDetectorSet(set) {
  const known = registered.get(set);
  if (known) return known;
  const told = new Set();
  /** @type {(code: string, cause: string) => void} */
  const onFault = (code, cause) => {
    if (!told.has(code))
      process.emitWarning(printable(`The detector ${code} failed: ${cause}`), "TooltimeWarning");
    told.add(code);
  };
  try {
    addon.useCatalog(addSet(addon.currentCatalog(), set, answerFor(set, { onFault })));
  } catch (error) {
    const name = typeof set?.name === "string" ? ` ${set.name}` : "";
    throw new TypeError(`The detector set${name} is refused: ${Object(error).message}`);
  }
  registered.set(set, idOf(set));
  return idOf(set);
}
