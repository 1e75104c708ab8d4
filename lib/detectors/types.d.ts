// The part of lab that is for detector sets in JavaScript. docs/writing-detectors.md is the guide.

import type * as Data from "../generated.js";

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** All that a detector sees of a task. It holds no prompt, path, command or result. */
export interface TaskFacts extends Frozen<Data.TaskFacts> {}
export interface CallFacts extends Frozen<Data.CallFacts> {}
export interface EarlierCallFacts extends Frozen<Data.EarlierCallFacts> {}
export interface TurnFacts extends Frozen<Data.TurnFacts> {}
export interface Flag extends Frozen<Data.Flag> {}

export interface Detector extends Frozen<Data.DetectorDeclaration> {
  /** Runs once for each task. It must give its flags at once, and not as a promise. */
  check(task: TaskFacts): readonly Flag[];
}

/** The default export of a detector module, and what `registerDetectorSet` takes. */
export interface DetectorSet extends Frozen<Omit<Data.SetDeclaration, "detectors">> {
  readonly detectors: readonly Detector[];
}

/**
 * Adds a set to this thread's catalog, and gives its id. It runs wherever `detectorSets` names it.
 * Throws a `TypeError` if the set is malformed, or clashes with another.
 */
export function registerDetectorSet(set: DetectorSet): string;

/** A call in a test case. Unless told otherwise it takes 100 ms, and succeeds with the result `ok`. */
export interface Step {
  secs(seconds: number): Step;
  /** A new turn of this many seconds makes the call. Without it, the call belongs to the latest turn, if any. */
  after(seconds: number): Step;
  gives(result: string): Step;
  fails(result: string): Step;
  /** Its result adds this many tokens. Each turn of the case then pays $10 a million for new tokens, and $1 for the rest. */
  adds(tokens: number): Step;
}

/** A step that is no call, and so has no place. */
export interface Mark {
  readonly mark: "turn" | "next-task";
}

/** A session. Places count its calls from 1, through all its tasks. */
export type Case = readonly (Step | Mark)[];

export interface Steps {
  bash(command: string): Step;
  read(path: string, range?: { offset?: number; limit?: number }): Step;
  edit(path: string): Step;
  write(path: string): Step;
  tool(name: string, input: unknown): Step;
  /** A turn of one second. */
  turn(): Mark;
  /** The task ends, and the session's next one begins. */
  nextTask(): Mark;
}

export const steps: Steps;

/** A detector's cases, as one chain. A case that doesn't hold throws an error that names it. */
export interface DetectorTester {
  /** Exactly the calls at these places, counted from 1, must be flagged. */
  fires(name: string, steps: Case, places: readonly number[]): this;
  quiet(name: string, steps: Case): this;
  /** The findings of the last case must have exactly the calls at these places as their related calls. */
  relating(places: readonly number[]): this;
  /** The findings of the last case must add up to this many seconds, in tools and in the model. */
  costing(seconds: number): this;
  /** They must add up to this many dollars, within 1%, with what later tasks paid for their results. */
  paying(dollars: number): this;
  /** This and the next are settings for the cases that follow. */
  prompt(text: string): this;
  slowCallMs(ms: number): this;
  /** The confidence expected of the cases that follow; until then, the detector's first. */
  confidence(confidence: Data.Confidence): this;
}

/** Tests one detector on made-up calls. The set need not be registered, and testing doesn't register it. */
export function testDetector(set: DetectorSet, code: string): DetectorTester;
