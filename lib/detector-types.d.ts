// The part of lab that is for detector sets in JavaScript. docs/writing-detectors.md is the guide.

import type * as Data from "./generated.js";

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** All that a detector sees of a task. It holds no prompt, path, command or result. */
export interface TaskFacts extends Frozen<Data.TaskFacts> {}
export interface CallFacts extends Frozen<Data.CallFacts> {}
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
