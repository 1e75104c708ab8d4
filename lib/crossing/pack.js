// Packs a tool's input into one bounded string. native/core/src/wire/packed_input.rs has the format.

import { constants } from "./constants.js";
import { isPlain, isProxy, ownValue, UNREADABLE } from "./own-properties.js";

const { inspectedKeys, budget } = constants.input;
const placeOfKey = new Map(inspectedKeys.map((key, place) => [key, place]));
const EMPTY_SLOTS = Array.from({ length: inspectedKeys.length + 1 }, (_, count) => "-".repeat(count));
const TEXT_TAGS = Array.from({ length: 256 }, (_, length) => `s${length}:`);
const NO_SLOTS = EMPTY_SLOTS[inspectedKeys.length];
const UNREADABLE_SLOTS = "?".repeat(inspectedKeys.length);

// No caller's code runs during a walk, so one walk never starts inside another.
let nodesLeft = 0;
let charactersLeft = 0;
let isWhole = true;
/** @type {Map<object, string[]> | undefined} Listing a huge object's keys is slow, so it is done once. */
let firstKeysOfHuge;

/**
 * @param {unknown} input
 * @param {number} [characters]
 */
export function pack(input, characters = budget.characters) {
  nodesLeft = budget.nodes;
  charactersLeft = characters;
  isWhole = true;
  let packed;
  if (typeof input !== "object" || input === null) packed = NO_SLOTS + packValue(input, 0);
  else if (isProxy(input)) packed = UNREADABLE_SLOTS + giveUp();
  else if (Array.isArray(input)) packed = NO_SLOTS + packValue(input, 0);
  else packed = packTop(input);
  firstKeysOfHuge = undefined;

  const ending = isWhole ? "=" : "~";
  const finished = packed + ending;
  // Lone surrogates all cross as U+FFFD. JSON spells them out, which keeps such inputs apart.
  return finished.isWellFormed() ? finished : packed + JSON.stringify(packed) + ending;
}

/** @param {object} input */
function packTop(input) {
  const isPlainInput = isPlain(input);
  const keys = isPlainInput ? firstKeys(input) : [];
  const otherKeys = [];
  // A bit for each inspected key that may be there. Looking up the absent ones would be much of the cost.
  let present = isPlainInput && isWhole ? 0 : -1;
  for (const key of keys) {
    const place = placeOfKey.get(key);
    if (place === undefined) otherKeys.push(key);
    else present |= 1 << place;
  }

  let slots = "";
  let filled = 0;
  for (let place = 0; place < inspectedKeys.length; place++) {
    if ((present & (1 << place)) === 0) continue;
    const value = ownValue(input, inspectedKeys[place]);
    if (typeof value !== "string") otherKeys.push(inspectedKeys[place]);
    slots += EMPTY_SLOTS[place - filled];
    slots += typeof value === "string" ? packText(value) : value === UNREADABLE ? "?" : "-";
    filled = place + 1;
  }
  slots += EMPTY_SLOTS[inspectedKeys.length - filled];
  return slots + (isPlainInput ? packEntries(input, otherKeys, 0) : giveUp());
}

/**
 * @param {unknown} value
 * @param {number} depth
 * @returns {string}
 */
function packValue(value, depth) {
  nodesLeft -= 1;
  switch (typeof value) {
    case "string":
      return packText(value);
    case "number":
    case "boolean":
    case "undefined":
      return `${value};`;
    case "bigint":
      return BigInt.asIntN(128, value) === value ? `${value}n;` : giveUp();
    case "object":
      if (value === null) return "null;";
      // A cycle ends here too.
      if (depth >= budget.depth || isProxy(value)) return giveUp();
      if (Array.isArray(value)) return packItems(value, depth);
      return isPlain(value) ? packEntries(value, firstKeys(value), depth) : giveUp();
    default:
      return giveUp();
  }
}

/**
 * @param {object} object
 * @param {string[]} keys
 * @param {number} depth
 */
function packEntries(object, keys, depth) {
  if (keys.length === 0) return "{}";
  let packed = "{";
  for (const key of keys.sort()) {
    if (nodesLeft <= 0) return `${packed}${giveUp()}}`;
    packed += packText(key) + packValue(ownValue(object, key), depth + 1);
  }
  return `${packed}}`;
}

/**
 * @param {unknown[]} items
 * @param {number} depth
 */
function packItems(items, depth) {
  let packed = "[";
  for (let index = 0; index < items.length; index++) {
    if (nodesLeft <= 0 || index === budget.items) return `${packed}${giveUp()}]`;
    packed += packValue(ownValue(items, index), depth + 1);
  }
  return `${packed}]`;
}

/** @param {object} object */
function firstKeys(object) {
  const known = firstKeysOfHuge?.get(object);
  if (known) return known;
  const keys = Object.keys(object);
  if (keys.length <= budget.keys) return keys;
  isWhole = false;
  keys.length = budget.keys;
  firstKeysOfHuge = (firstKeysOfHuge ?? new Map()).set(object, [...keys]);
  return keys;
}

/** @param {string} text */
function packText(text) {
  if (text.length <= charactersLeft) {
    charactersLeft -= text.length;
    return (TEXT_TAGS[text.length] ?? `s${text.length}:`) + text;
  }
  const kept = text.slice(0, charactersLeft);
  charactersLeft = 0;
  isWhole = false;
  return `c${kept.length}:${kept}`;
}

function giveUp() {
  isWhole = false;
  return "?";
}
