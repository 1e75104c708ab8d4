// The stored form of a stamp. It is shared with pi-stamp, which hides an entry that has any other field.

export const ENTRY_TYPE = "pi-stamp";
export const MAX_DIAGNOSTICS = 5;
export const TOKEN_FIELDS = /** @type {const} */ ([
  "input",
  "output",
  "reasoning",
  "cacheRead",
  "cacheWrite",
  "totalTokens",
]);
const STOP_REASONS = ["stop", "toolUse", "length", "error", "aborted"];
const MAX_TEXT_LENGTH = 160;
const LAST_DATE_MS = 8.64e15;

/**
 * @typedef {Partial<Record<(typeof TOKEN_FIELDS)[number] | "estimatedCost", number>>} Usage
 * @typedef {{type: string, errorName?: string, errorCode?: string}} Diagnostic
 *
 * @typedef {object} Metadata
 * @property {string} api
 * @property {string} provider
 * @property {string} model
 * @property {string} stopReason
 * @property {string} [responseModel]
 * @property {string} [responseId]
 * @property {Usage} [usage]
 * @property {number} [diagnosticCount]
 * @property {Diagnostic[]} [diagnostics]
 *
 * @typedef {object} MessageStamp
 * @property {number} version
 * @property {"user" | "assistant"} role
 * @property {number} timestamp
 * @property {number} [previousTimestamp]
 * @property {number} [completedAt]
 * @property {number} [firstContentAt]
 * @property {Metadata} [metadata]
 *
 * @typedef {object} ToolStamp
 * @property {1} version
 * @property {"tool"} kind
 * @property {string} toolCallId
 * @property {string} toolName
 * @property {number} startedAt
 * @property {number} completedAt
 * @property {"success" | "error"} outcome
 *
 * @typedef {(value: any) => boolean} Check
 */

/** One line that cannot move the cursor or reorder the text around it. @param {string} text */
export function plainText(text) {
  return text
    .toWellFormed()
    .replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ")
    .trim();
}

/** Text as a stamp keeps it, or `undefined` if nothing is left. @param {unknown} value */
export function storedText(value) {
  if (typeof value !== "string") return undefined;
  const codePoints = [...plainText(value).slice(0, 2 * MAX_TEXT_LENGTH)];
  return codePoints.slice(0, MAX_TEXT_LENGTH).join("").trimEnd() || undefined;
}

/** @type {Check} */
export const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
/** @type {Check} */
export const isAmount = (value) => Number.isFinite(value) && value >= 0;
/** @type {Check} */
const isTime = (value) => isAmount(value) && value <= LAST_DATE_MS;
/** @type {Check} */
const isText = (value) => typeof value === "string" && storedText(value) === value;
/** @type {(...allowed: unknown[]) => Check} */
const oneOf =
  (...allowed) =>
  (value) =>
    allowed.includes(value);
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === undefined || check(value);
/** @type {(fields: Record<string, Check>) => Check} */
const exactly = (fields) => (value) =>
  typeof value === "object" &&
  value !== null &&
  Object.keys(value).every((key) => Object.hasOwn(fields, key)) &&
  Object.entries(fields).every(([key, check]) => check(value[key]));

const hasUsageFields = exactly({
  ...Object.fromEntries(TOKEN_FIELDS.map((field) => [field, optional(isCount)])),
  estimatedCost: optional(isAmount),
});
const isDiagnostic = exactly({ type: isText, errorName: optional(isText), errorCode: optional(isText) });

export const isMetadata = exactly({
  api: isText,
  provider: isText,
  model: isText,
  stopReason: oneOf(...STOP_REASONS),
  responseModel: optional(isText),
  responseId: optional(isText),
  usage: optional((usage) => hasUsageFields(usage) && Object.keys(usage).length > 0),
  diagnosticCount: optional(isCount),
  diagnostics: optional(
    (list) =>
      Array.isArray(list) && list.length > 0 && list.length <= MAX_DIAGNOSTICS && list.every(isDiagnostic),
  ),
});

const version1 = { version: oneOf(1), role: oneOf("user", "assistant"), timestamp: isTime };
const version2 = { ...version1, version: oneOf(2), previousTimestamp: optional(isTime) };
const version3 = {
  ...version2,
  version: oneOf(3),
  role: oneOf("assistant"),
  completedAt: isTime,
  firstContentAt: optional(isTime),
};
const version4 = { ...version3, version: oneOf(4), completedAt: optional(isTime), metadata: isMetadata };
const messageVersions = [version1, version2, version3, version4].map(exactly);

const hasToolFields = exactly({
  version: oneOf(1),
  kind: oneOf("tool"),
  toolCallId: isText,
  toolName: isText,
  startedAt: isTime,
  completedAt: isTime,
  outcome: oneOf("success", "error"),
});

/** @param {Pick<MessageStamp, "timestamp" | "firstContentAt" | "completedAt">} times */
export function timesAreInOrder({ timestamp, firstContentAt, completedAt }) {
  if (completedAt === undefined) return firstContentAt === undefined;
  const first = firstContentAt ?? timestamp;
  return timestamp <= first && first <= completedAt;
}

/** @param {any} data @returns {data is MessageStamp} */
export function isMessageStamp(data) {
  return messageVersions.some((matches) => matches(data)) && timesAreInOrder(data);
}

/** @param {any} data @returns {data is ToolStamp} */
export function isToolStamp(data) {
  return hasToolFields(data) && data.startedAt <= data.completedAt;
}
