// The words of a stamp, before they are fitted to the terminal.

/** @import { MessageStamp, Metadata, Usage } from "./entries.js" */
/** @import { Settings } from "./settings.js" */

import { clockParts } from "./clock.js";
import { isMessageStamp, isToolStamp, TOKEN_FIELDS } from "./entries.js";

const TOKEN_LABELS = {
  input: "in",
  output: "out",
  reasoning: "reasoning",
  cacheRead: "cache read",
  cacheWrite: "cache write",
  totalTokens: "total",
};

/**
 * @param {unknown} data A stored entry's data.
 * @param {Settings} settings
 * @param {boolean} [debug] Whether the user has expanded Pi's transcript.
 * @returns {string[]} No lines for a stamp that is malformed or switched off.
 */
export function stampLines(data, settings, debug = false) {
  if (isToolStamp(data) && settings.toolStamps) {
    return [line(`tool ${data.toolName}`, formatElapsed(data.completedAt - data.startedAt), data.outcome)];
  }
  if (!isMessageStamp(data)) return [];

  const lines = [line(...clockParts(data, settings), ...timingParts(data, settings))];
  if (data.metadata && settings.assistantMetadata !== "off") {
    const describe = settings.assistantMetadata === "compact" ? compactLines : expandedLines;
    lines.push(...describe(data.metadata), ...(debug ? debugLines(data.metadata) : []));
  }
  return lines;
}

/** @param {number} ms */
export function formatElapsed(ms) {
  if (ms > 0 && ms < 100) return "<0.1s";
  const tenths = Math.round(ms / 100);
  if (tenths < 600) return `${(tenths / 10).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m ${String(seconds % 60).padStart(2, "0")}s`;
}

/** @param {number} dollars */
export function formatCost(dollars) {
  if (dollars > 0 && dollars < 0.0001) return "<$0.0001";
  return `$${Number(dollars.toFixed(dollars < 1 ? 4 : 2))}`;
}

/** @param {number} count */
const formatCount = (count) => count.toLocaleString("en-US");

/** Joins the parts that are present. @param {...(string | false | undefined)} parts */
const line = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {MessageStamp} stamp @param {Settings} settings */
function timingParts({ timestamp, firstContentAt, completedAt }, { responseTiming }) {
  if (completedAt === undefined || responseTiming === "off") return [];
  const total = formatElapsed(completedAt - timestamp);
  if (responseTiming === "duration") return [total];
  const first = firstContentAt === undefined ? "n/a" : formatElapsed(firstContentAt - timestamp);
  return [`first ${first}`, `total ${total}`];
}

/** @param {Metadata} metadata */
function compactLines({ model, responseModel = model, usage: { totalTokens, estimatedCost } = {} }) {
  return [
    line(
      responseModel === model ? model : `${model} → ${responseModel}`,
      totalTokens !== undefined && `${formatCount(totalTokens)} tok`,
      estimatedCost !== undefined && `est ${formatCost(estimatedCost)}`,
    ),
  ];
}

/** @param {Metadata} metadata */
function expandedLines({ api, provider, model, responseModel, stopReason, usage }) {
  const origin = line(
    `api ${api}`,
    `provider ${provider}`,
    `requested ${model}`,
    responseModel && `response ${responseModel}`,
    `stop ${stopReason}`,
  );
  return usage ? [origin, usageLine(usage)] : [origin];
}

/** @param {Usage} usage */
function usageLine(usage) {
  const counts = TOKEN_FIELDS.flatMap((field) =>
    usage[field] === undefined ? [] : [`${TOKEN_LABELS[field]} ${formatCount(usage[field])}`],
  );
  return line(
    counts.length > 0 && `tokens ${line(...counts)}`,
    usage.estimatedCost !== undefined && `est cost ${formatCost(usage.estimatedCost)}`,
  );
}

/** @param {Metadata} metadata */
function debugLines({ responseId, diagnostics = [], diagnosticCount = diagnostics.length }) {
  const showing = diagnostics.length < diagnosticCount ? ` (showing ${diagnostics.length})` : "";
  const facts = [
    responseId && `response id ${responseId}`,
    diagnosticCount > 0 && `diagnostics ${diagnosticCount}${showing}`,
    ...diagnostics.map(({ type, errorName, errorCode }) =>
      line(type, errorName, errorCode && `code ${errorCode}`),
    ),
  ];
  return facts.filter(Boolean).map((fact) => line("debug", fact));
}
