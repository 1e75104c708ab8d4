// Runs a detector in JavaScript on short tasks, through the real classifier and engine.

/** @import * as Types from "../detectors/types.js" */
/** @import { LabRecorderOptions, LabTrace } from "./index.js" */

import { addon } from "../addon.js";
import { answerFor } from "../detectors/checks.js";
import { addSet, idOf } from "../detectors/sets.js";
import { record } from "./detector-steps.js";

/** @param {readonly number[]} places */
const inOrder = (places) => `[${places.toSorted((a, b) => a - b).join(", ")}]`;

/**
 * The findings of one code, with their calls counted through all the tasks, and all that they were charged.
 *
 * @param {LabTrace[]} traces
 * @param {string} code
 */
function foundIn(traces, code) {
  const findings = [];
  let [callCount, usd] = [0, 0];
  /** @param {readonly number[]} sequences */
  const places = (sequences = []) => sequences.map((sequence) => callCount + sequence);
  for (const trace of traces) {
    for (const finding of trace.findings.filter((it) => it.code === code)) {
      const [callSequences, relatedSequences] = [finding.callSequences, finding.relatedSequences].map(places);
      findings.push({ ...finding, callSequences, relatedSequences });
      usd += finding.wasteUsd ?? 0;
    }
    for (const waste of trace.carriedWaste ?? []) usd += waste.code === code ? (waste.usd ?? 0) : 0;
    callCount += trace.calls.length + (trace.droppedCallCount ?? 0);
  }
  return { findings, usd };
}

/** @type {typeof Types.testDetector} */
export function testDetector(set, code) {
  return new Tester(set, code);
}

/** @implements {Types.DetectorTester} */
class Tester {
  #catalog;
  #code;
  #confidence;
  /** @type {Partial<LabRecorderOptions>} */
  #options;
  /** @type {string[]} */
  #faults = [];
  /** @type {{name: string} & ReturnType<typeof foundIn>} */
  #last = { name: "", findings: [], usd: 0 };

  /**
   * @param {Types.DetectorSet} set
   * @param {string} code
   */
  constructor(set, code) {
    const faults = this.#faults;
    // The catalog is the tester's own, so it doesn't matter whether the set is registered.
    this.#catalog = addSet(
      addon.linkedCatalog(),
      set,
      answerFor(set, {
        onFault: (faulty, cause) => faulty === code && faults.push(cause),
      }),
    );
    const detector = set.detectors.find((each) => each.code === code);
    if (!detector) {
      const codes = set.detectors.map((each) => each.code).join(", ");
      throw new RangeError(`${idOf(set)} has no detector ${code}. It has: ${codes}`);
    }
    this.#code = code;
    this.#confidence = detector.confidences[0];
    this.#options = { detectorSets: idOf(set) };
  }

  /** @param {string} prompt */
  prompt(prompt) {
    this.#options.prompt = prompt;
    return this;
  }

  /** @param {number} ms */
  slowCallMs(ms) {
    this.#options.slowCallMs = ms;
    return this;
  }

  /** @param {Types.Flag["confidence"]} confidence */
  confidence(confidence) {
    this.#confidence = confidence;
    return this;
  }

  /**
   * @param {string} name
   * @param {Types.Case} steps
   * @param {readonly number[]} places
   */
  fires(name, steps, places) {
    if (!Array.isArray(places)) throw new TypeError("fires needs the places of the flagged calls, from 1");
    this.#last = { name, ...foundIn(this.#judge(steps), this.#code) };
    const { findings } = this.#last;
    for (const fault of this.#faults.splice(0)) this.#fail(fault);
    this.#expect(
      "the flagged calls were",
      inOrder(findings.flatMap((it) => it.callSequences)),
      inOrder(places),
    );
    for (const { confidence } of findings) this.#expect("the confidence was", confidence, this.#confidence);
    return this;
  }

  /**
   * @param {string} name
   * @param {Types.Case} steps
   */
  quiet(name, steps) {
    return this.fires(name, steps, []);
  }

  /** @param {readonly number[]} places */
  relating(places) {
    const related = this.#last.findings.flatMap((finding) => finding.relatedSequences);
    this.#expect("the related calls were", inOrder(related), inOrder(places));
    return this;
  }

  /** @param {number} seconds */
  costing(seconds) {
    const ms = this.#last.findings.reduce((sum, it) => sum + it.suspectedWasteMs + (it.modelWasteMs ?? 0), 0);
    this.#expect("the cost was", `${ms / 1_000} s`, `${seconds} s`);
    return this;
  }

  /** @param {number} dollars */
  paying(dollars) {
    // The engine shares a turn's new tokens among the results and the prompt, so a result's part is never exact.
    const { usd } = this.#last;
    if (!(Math.abs(usd - dollars) <= dollars / 100))
      this.#fail(`the money was $${Number(usd.toPrecision(3))}, not $${dollars}`);
    return this;
  }

  /** @param {Types.Case} steps */
  #judge(steps) {
    const usualCatalog = addon.currentCatalog();
    addon.useCatalog(this.#catalog);
    try {
      return record(steps, this.#options);
    } finally {
      addon.useCatalog(usualCatalog);
    }
  }

  /**
   * @param {string} lead
   * @param {string} actual
   * @param {string} expected
   */
  #expect(lead, actual, expected) {
    if (actual !== expected) this.#fail(`${lead} ${actual}, not ${expected}`);
  }

  /** @param {string} problem */
  #fail(problem) {
    throw new Error(`${this.#code}, in the case "${this.#last.name}": ${problem}`);
  }
}
