/** @import { Piece, StreamRequest } from "../generated.js" */

import { addon } from "../addon.js";

/**
 * Streams traces as pieces of JSON Lines, each of whole lines.
 *
 * @param {StreamRequest} request
 * @param {(ending: Exclude<Piece, string>) => void} onEnd
 * @returns {AsyncGenerator<string>}
 */
export async function* traceLines(request, onEnd) {
  const stream = addon.openTraces(request);
  try {
    for (;;) {
      const piece = await addon.nextTraces(stream);
      if (typeof piece !== "string") return onEnd(piece);
      if (piece) yield piece;
    }
  } finally {
    addon.closeTraces(stream);
  }
}
