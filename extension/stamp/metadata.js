// Copies what a stamp may keep from an assistant message. Anything not named here is never stored.

/** @import { AssistantMessage } from "@earendil-works/pi-ai" */
/** @import { Metadata } from "./entries.js" */

import { isAmount, isCount, isMetadata, MAX_DIAGNOSTICS, storedText, TOKEN_FIELDS } from "./entries.js";

/**
 * @param {AssistantMessage} message
 * @returns {Metadata | undefined} Nothing if the format cannot hold the message's origin or stop reason.
 */
export function captureMetadata(message) {
  const metadata = presentFields({
    api: storedText(message.api),
    provider: storedText(message.provider),
    model: storedText(message.model),
    responseModel: storedText(message.responseModel),
    responseId: storedText(message.responseId),
    stopReason: message.stopReason,
    usage: captureUsage(message.usage),
    ...captureDiagnostics(message.diagnostics),
  });
  return isMetadata(metadata) ? /** @type {Metadata} */ (metadata) : undefined;
}

/** @param {Partial<AssistantMessage["usage"]> | undefined} usage */
function captureUsage(usage) {
  /** @type {unknown[][]} */
  const figures = TOKEN_FIELDS.map((field) => [field, usage?.[field]]).filter(([, count]) => isCount(count));
  if (isAmount(usage?.cost?.total)) figures.push(["estimatedCost", usage?.cost?.total]);
  return figures.length > 0 ? Object.fromEntries(figures) : undefined;
}

/** @param {AssistantMessage["diagnostics"]} reported */
function captureDiagnostics(reported) {
  if (!Array.isArray(reported) || reported.length === 0) return undefined;
  const summaries = reported
    .filter((diagnostic) => storedText(diagnostic?.type))
    .slice(0, MAX_DIAGNOSTICS)
    .map(({ type, error }) =>
      presentFields({
        type: storedText(type),
        errorName: storedText(error?.name),
        errorCode: storedText(typeof error?.code === "number" ? String(error.code) : error?.code),
      }),
    );
  return { diagnosticCount: reported.length, diagnostics: summaries.length > 0 ? summaries : undefined };
}

/** @template {object} T @param {T} record */
export function presentFields(record) {
  const fields = Object.entries(record).filter(([, value]) => value !== undefined);
  return /** @type {T} */ (Object.fromEntries(fields));
}
