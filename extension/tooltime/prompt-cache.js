// Reads from Pi what the provider may have cached. The engine decides what follows for the guidance.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { PromptCache } from "../../lib/generated.js" */

import { SECTION } from "./guidance.js";

/**
 * @param {ExtensionContext} ctx
 * @param {boolean} isPromptReplaced Another extension gives the whole prompt, which Pi can't patch.
 * @returns {PromptCache}
 */
export function promptCacheOf({ model, sessionManager }, isPromptReplaced) {
  /** @type {PromptCache} */
  const cache = {
    takesPatches: !isPromptReplaced && Object(model?.compat).supportsMidConvoSystemMessages === true,
    isLongLived: process.env.PI_CACHE_RETENTION === "long",
  };
  for (const entry of sessionManager.getBranch()) {
    const message = entry.type === "message" ? entry.message : undefined;
    const isWarming = entry.type === "usage" && entry.kind === "cache_warm";
    const request = isWarming ? entry : message?.role === "assistant" ? message : undefined;
    if (entry.type === "compaction") {
      cache.idleMs = undefined;
    } else if (message?.role === "system" && message.sections && SECTION in message.sections) {
      cache.section = message.sections[SECTION] ?? undefined;
    } else if (request && request.model === model?.id && request.provider === model.provider) {
      cache.idleMs = Date.now() - Date.parse(entry.timestamp);
      cache.isLongLived ||= Boolean(request.usage?.cacheWrite1h);
    }
  }
  const seconds = model?.promptCache?.[cache.isLongLived ? "long" : "short"];
  return { ...cache, lifeMs: seconds && seconds * 1_000 };
}
