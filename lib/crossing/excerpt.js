// Takes from a tool's result the little that the classifier reads.

/** @import { ResultExcerpt } from "../generated.js" */

import { constants } from "./constants.js";
import { isPlain, isProxy, ownValue, UNREADABLE } from "./own-properties.js";
import { pack } from "./pack.js";

const { headChars, tailChars, items: maxItems, longestEmptyChars } = constants.result;
const GLANCE_CHARS = 2 * longestEmptyChars;
const MAX_CHARS = headChars + tailChars;

/** @type {ResultExcerpt} */
const NOTHING = { form: "text", text: "", length: 0 };
/** @type {ResultExcerpt} */
const PART_OF_DATA = { form: "data", text: "", length: 0 };
/** @type {ResultExcerpt} */
const UNKNOWN = { form: "unreadable", text: "", length: 0 };

/**
 * @param {unknown} result Text, a list of content items, an object with either as `content`, or any data.
 * @returns {ResultExcerpt}
 */
export function excerptOf(result) {
  return cut(read(result));
}

/** @type {(result: unknown) => ResultExcerpt} A single text is not yet cut. */
function read(result) {
  if (typeof result !== "object" || result === null) return ofScalar(result);
  if (isProxy(result)) return UNKNOWN;
  if (Array.isArray(result)) return ofItems(result);

  const content = ownValue(result, "content");
  if (content === undefined) return ofData(result);
  if (typeof content !== "object" || content === null) return ofScalar(content);
  if (isProxy(content)) return UNKNOWN;
  return Array.isArray(content) ? ofItems(content) : ofData(content);
}

/**
 * For Core v1, whose detectors read nothing of a failure, and of a success only whether it was empty. It gives
 * nothing if the start of a text already holds more than any way of saying nothing, since most of the cost of a result
 * is in copying it.
 *
 * @param {unknown} result
 * @param {boolean} isError
 * @returns {ResultExcerpt | undefined}
 */
export function excerptIfInDoubt(result, isError) {
  if (isError) return UNKNOWN;
  const whole = read(result);
  const isLong = whole.form === "text" && whole.text.slice(0, GLANCE_CHARS).trim().length > longestEmptyChars;
  return isLong ? undefined : cut(whole);
}

/** @type {(whole: ResultExcerpt) => ResultExcerpt} */
function cut(whole) {
  return whole.text.length > MAX_CHARS && whole.form === "text"
    ? { ...whole, text: headAndTail(whole.text) }
    : whole;
}

/** @type {(value: unknown) => ResultExcerpt} */
function ofScalar(value) {
  if (typeof value === "string") return { form: "text", text: value, length: value.length };
  if (value === undefined || value === null) return NOTHING;
  return typeof value === "symbol" || typeof value === "function" ? UNKNOWN : ofPacked(value);
}

/** @type {(items: unknown[]) => ResultExcerpt} */
function ofItems(items) {
  let text = "";
  let length = 0;
  for (let index = 0; index < items.length && index < maxItems; index++) {
    const itemText = textOf(ownValue(items, index));
    if (typeof itemText !== "string") {
      if (itemText !== UNREADABLE) return ofPacked(items);
      return text.trim() === "" ? UNKNOWN : PART_OF_DATA;
    }
    text = index === 0 ? itemText : headAndTail(`${headAndTail(text)}\n${headAndTail(itemText)}`);
    length += itemText.length + (index === 0 ? 0 : 1);
  }
  // Items that go unread make it an excerpt, however short.
  return { form: "text", text, length: length + Math.max(0, items.length - maxItems) };
}

/** @param {unknown} item */
function textOf(item) {
  if (typeof item !== "object" || item === null) return item;
  return isProxy(item) ? UNREADABLE : ownValue(item, "text");
}

/** @param {object} data */
function ofData(data) {
  if (!isPlain(data)) return PART_OF_DATA;
  const keys = Object.keys(data);
  if (keys.length === 0) return NOTHING;
  return keys.slice(0, maxItems).every((key) => ownValue(data, key) === UNREADABLE)
    ? UNKNOWN
    : ofPacked(data);
}

/** @type {(data: unknown) => ResultExcerpt} */
function ofPacked(data) {
  const text = pack(data, MAX_CHARS);
  return text.endsWith("=") ? { form: "data", text, length: 0 } : PART_OF_DATA;
}

/** @param {string} text */
function headAndTail(text) {
  return text.length <= MAX_CHARS ? text : text.slice(0, headChars) + text.slice(-tailChars);
}
