// Builds a deeply frozen trace from a tape that the addon has filled; see native/addon/src/core_v1/tape/write.rs.

/** @import { TaskTrace } from "../../core/index.js" */

import * as format from "./slots.js";

const { ABSENT, fixedValues, TEXT, TRUE, USUAL_SLOTS } = format;
const { freeze } = Object;
const usualSlots = new Float64Array(USUAL_SLOTS);

/** The addon fills these slots, or puts more in their place. */
export const holder = { slots: usualSlots };

/** Whether the decoder changed the trace that is on the tape. */
export const wasNormalized = () => holder.slots[0] === TRUE;

/**
 * @param {string} texts
 * @returns {TaskTrace}
 */
export function fromTape(texts) {
  const tape = new Tape(holder.slots, texts);
  holder.slots = usualSlots;
  return tape.trace();
}

class Tape {
  at = 1;
  textAt = 0;

  /**
   * @param {Float64Array} slots
   * @param {string} texts
   */
  constructor(slots, texts) {
    this.slots = slots;
    this.texts = texts;
  }

  trace() {
    /** @type {any} */
    const trace = {
      schemaVersion: this.number(),
      taskId: this.value(),
      sessionId: this.value(),
      startedAt: this.value(),
      completedAt: this.value(),
      outcome: this.value(),
      mode: this.value(),
    };
    if (this.isPresent()) trace.intent = this.value();
    if (this.isPresent()) trace.policyVersion = this.value();
    trace.injectedRuleIds = this.list(this.value);
    trace.taskWallMs = this.number();
    trace.toolWallMs = this.number();
    trace.toolCallMs = this.number();
    trace.suspectedWasteMs = this.number();
    trace.calls = this.list(this.call);
    trace.findings = this.list(this.finding);
    trace.droppedCallCount = this.number();
    return freeze(trace);
  }

  call() {
    const toolName = this.value();
    const fingerprint = this.value();
    const family = this.value();
    const operation = this.value();
    const scope = this.value();
    const mutates = this.value();
    const sequence = this.number();
    const startOffsetMs = this.number();
    const durationMs = this.number();
    const isError = this.value();
    const resultKind = this.value();
    // Whole literals are several times faster than adding properties one by one.
    // biome-ignore format: one line for each shape
    const call = scope === undefined
      ? { toolName, fingerprint, family, operation, mutates, sequence, startOffsetMs, durationMs, isError, resultKind }
      : { toolName, fingerprint, family, operation, scope, mutates, sequence, startOffsetMs, durationMs, isError, resultKind };
    return freeze(call);
  }

  finding() {
    const code = this.value();
    return freeze({
      code,
      signature: code,
      confidence: this.value(),
      callSequences: this.list(this.number),
      suspectedWasteMs: this.number(),
      guidanceId: this.value(),
      guidance: this.value(),
    });
  }

  /** @param {(this: Tape) => unknown} readItem */
  list(readItem) {
    const items = [];
    for (let count = this.number(); count > 0; count--) items.push(readItem.call(this));
    return freeze(items);
  }

  /** Passes over an optional field that is absent. */
  isPresent() {
    const isAbsent = this.slots[this.at] === ABSENT;
    if (isAbsent) this.at++;
    return !isAbsent;
  }

  number() {
    return this.slots[this.at++];
  }

  value() {
    const slot = this.slots[this.at++] | 0;
    if (slot > TEXT) return fixedValues[-slot];
    const start = this.textAt;
    this.textAt += TEXT - slot;
    return this.texts.slice(start, this.textAt);
  }
}
