/** @import { Failure } from "./native.js" */

import { addon } from "./addon.js";

/**
 * Streams traces as pieces of JSON Lines, each of whole lines.
 *
 * @param {object} input See `Input` in native/files/src/command/input.rs.
 * @param {(ending: {warnings: string[], failure: Failure | null}) => void} onEnd
 * @returns {AsyncGenerator<string>}
 */
export async function* traceLines(input, onEnd) {
  const stream = addon.openTraces(JSON.stringify(input));
  try {
    for (;;) {
      const piece = JSON.parse(await addon.nextTraces(stream));
      if (typeof piece !== "string") return onEnd(piece);
      if (piece) yield piece;
    }
  } finally {
    addon.closeTraces(stream);
  }
}
