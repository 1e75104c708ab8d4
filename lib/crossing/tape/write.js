// Puts an untrusted trace on a tape, in the order that native/core/src/wire/core_v1.rs gives its fields.
// It judges nothing, and reads each property once.

import { constants } from "../constants.js";
import * as format from "./slots.js";

// V8 folds a module's own constants into its code, but not its imports.
const { ABSENT, FALSE, slotOfWord, TEXT, TRUE, UNUSABLE, USUAL_SLOTS } = format;
const { caps } = constants;
/** Longer than any text that the decoder would keep whole. */
const MAX_TEXT = 256;
/** More than the header, or any item of a list, takes up. */
const ROW = 32;
const NO_FIELDS = Object.freeze({});

/** @type {Tape | undefined} Away while it is filled, as a trace's getter may decode another trace. */
let spare;

/**
 * The tape is good until the next call.
 *
 * @param {unknown} trace
 * @param {boolean} isExact Whether it matters what the decoder had to remove, and what the ids and fingerprints are.
 */
export function toTape(trace, isExact) {
  const tape = spare ?? new Tape();
  spare = undefined;
  tape.at = 1;
  tape.texts = "";
  tape.isExact = isExact;
  tape.slots[0] = FALSE;
  try {
    if (typeof trace === "object" && trace !== null && !Array.isArray(trace)) {
      tape.trace(trace);
      tape.slots[0] = TRUE;
    }
  } catch {
    // A getter or a proxy threw, so this is no trace.
  }
  if (tape.slots.length === USUAL_SLOTS) spare = tape;
  return tape;
}

class Tape {
  slots = new Float64Array(USUAL_SLOTS);
  at = 0;
  texts = "";
  isExact = false;

  /** @param {any} trace */
  trace(trace) {
    const { slots, at } = this;
    slots[at] = this.number(trace.schemaVersion);
    slots[at + 1] = this.isExact ? this.text(trace.taskId) : ABSENT;
    slots[at + 2] = this.isExact ? this.text(trace.sessionId) : ABSENT;
    slots[at + 3] = this.text(trace.startedAt);
    slots[at + 4] = this.text(trace.completedAt);
    slots[at + 5] = this.word(trace.outcome);
    slots[at + 6] = this.word(trace.mode);
    slots[at + 7] = this.word(trace.intent);
    slots[at + 8] = this.text(trace.policyVersion);
    slots[at + 9] = this.number(trace.taskWallMs);
    slots[at + 10] = this.number(trace.toolWallMs);
    slots[at + 11] = this.number(trace.toolCallMs);
    slots[at + 12] = this.number(trace.suspectedWasteMs);
    slots[at + 13] = this.number(trace.droppedCallCount);
    const { injectedRuleIds, calls, findings } = trace;
    this.close(trace, 14, one(injectedRuleIds) + one(calls) + one(findings));

    this.values(injectedRuleIds, caps.ruleIds);
    for (let index = 0, count = this.open(calls, caps.calls); index < count; index++) {
      this.call(calls[index] ?? NO_FIELDS);
    }
    for (let index = 0, count = this.open(findings, caps.findings); index < count; index++) {
      this.finding(findings[index] ?? NO_FIELDS);
    }
  }

  /** @param {any} call */
  call(call) {
    const { slots, at } = this;
    slots[at] = this.word(call.toolName);
    slots[at + 1] = this.isExact ? this.text(call.fingerprint) : ABSENT;
    slots[at + 2] = this.word(call.family);
    slots[at + 3] = this.word(call.operation);
    slots[at + 4] = this.word(call.scope);
    slots[at + 5] = other(call.mutates);
    slots[at + 6] = this.number(call.sequence);
    slots[at + 7] = this.number(call.startOffsetMs);
    slots[at + 8] = this.number(call.durationMs);
    slots[at + 9] = other(call.isError);
    slots[at + 10] = this.word(call.resultKind);
    this.close(call, 11, 0);
  }

  /** @param {any} finding */
  finding(finding) {
    const { slots, at } = this;
    slots[at] = this.word(finding.code);
    slots[at + 1] = this.isExact ? this.word(finding.signature) : ABSENT;
    slots[at + 2] = this.word(finding.confidence);
    slots[at + 3] = this.number(finding.suspectedWasteMs);
    slots[at + 4] = this.isExact ? this.word(finding.guidanceId) : ABSENT;
    slots[at + 5] = this.isExact ? this.word(finding.guidance) : ABSENT;
    const { callSequences } = finding;
    this.close(finding, 6, one(callSequences));
    this.values(callSequences, caps.calls);
  }

  /**
   * Ends an object's fields with whether it has others.
   *
   * @param {any} object
   * @param {number} fieldCount
   * @param {number} listCount
   */
  close(object, fieldCount, listCount) {
    const { slots, at } = this;
    let others = 0;
    if (this.isExact && typeof object === "object") {
      // Listing a buffer's keys would take seconds, and it has none of ours.
      others = (ArrayBuffer.isView(object) ? 0 : Object.keys(object).length) - listCount;
      for (let field = at; field < at + fieldCount; field++) if (slots[field] !== ABSENT) others--;
    }
    slots[at + fieldCount] = others > 0 ? TRUE : FALSE;
    this.advance(fieldCount + 1);
  }

  /**
   * Begins a list, and gives the number of its items that are to follow.
   *
   * @param {unknown} list
   * @param {number} cap
   */
  open(list, cap) {
    if (!Array.isArray(list)) {
      this.push(list === undefined ? ABSENT : UNUSABLE);
      return 0;
    }
    // A proxy can claim any length.
    const length = list.length >>> 0;
    this.push(Math.min(length, cap));
    this.push(length > cap ? TRUE : FALSE);
    return Math.min(length, cap);
  }

  /**
   * @param {any} list
   * @param {number} cap
   */
  values(list, cap) {
    for (let index = 0, count = this.open(list, cap); index < count; index++) {
      const value = list[index];
      this.push(typeof value === "number" ? this.number(value) : this.word(value));
    }
  }

  /** @param {unknown} value */
  number(value) {
    return typeof value === "number" && value >= 0 ? value : other(value);
  }

  /** @param {unknown} value */
  word(value) {
    return typeof value === "string" ? (slotOfWord.get(value) ?? this.text(value)) : other(value);
  }

  /** @param {unknown} value */
  text(value) {
    if (typeof value !== "string") return other(value);
    // Or two lone surrogates could meet where texts are joined, and count as one character.
    const text = (value.length > MAX_TEXT ? value.slice(0, MAX_TEXT) : value).toWellFormed();
    this.texts += text;
    return TEXT - text.length;
  }

  /** @param {number} slot */
  push(slot) {
    this.slots[this.at] = slot;
    this.advance(1);
  }

  /** @param {number} count */
  advance(count) {
    this.at += count;
    if (this.at + ROW > this.slots.length) {
      const larger = new Float64Array(this.slots.length * 2);
      larger.set(this.slots);
      this.slots = larger;
    }
  }
}

/** Counts a list that is there. @param {unknown} list */
function one(list) {
  return list === undefined ? 0 : 1;
}

/** @param {unknown} value Any but a usable number or text. */
function other(value) {
  if (value === undefined) return ABSENT;
  if (value === true) return TRUE;
  return value === false ? FALSE : UNUSABLE;
}
