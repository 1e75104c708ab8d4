/** Core v1's five values with every detector set and field, and the tools of an experiment. */

import type * as Core from "../core/index.js";
import type * as Data from "../generated.js";

export type {
  DecodeIssue,
  DecodeIssueCode,
  FormatAnalysisOptions,
  LifecycleErrorCode,
  TaskIntent,
  TaskOutcome,
  ToolEvent,
  TooltimeClock,
} from "../core/index.js";
export { TooltimeLifecycleError } from "../core/index.js";
export * from "../detectors/types.js";

/** Names such as `core@2`, or `core` for its newest stable version. A string may list several, with commas. */
export type DetectorSelection = string | readonly string[];

/** All that lab returns is frozen. */
type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

export interface LabTrace extends Frozen<Data.Trace> {}
export type LabCall = Frozen<Data.Call>;
export interface LabAnalysis extends Frozen<Data.AdvisedAnalysis> {}

export type LabDecodeResult =
  | { readonly ok: true; readonly value: LabTrace; readonly warnings: readonly Core.DecodeIssue[] }
  | { readonly ok: false; readonly issues: readonly Core.DecodeIssue[] };

declare const isSession: unique symbol;

/** What the tasks of one conversation leave to the next: the context, and the state of the cache. */
export interface Session {
  readonly [isSession]: true;
}

/** Begins a conversation. Give it to the recorder of each task, and finish those in order. */
export function createSession(): Session;

export interface LabRecorderOptions extends Core.RecorderOptions {
  /** The most calls, and turns, whose details are stored. Every one is counted and judged. Default: 500. */
  maxCalls?: number | undefined;
  /** Default: `recommended`. */
  detectorSets?: DetectorSelection | undefined;
  /** What the model was given. The trace records its policy, and `mode` then defaults to `coach`. */
  guidance?: Guidance | undefined;
  /** Your own name for the case, such as `HumanEval/12`: any text of up to 200 characters. It is stored. */
  caseId?: string | undefined;
  /** The conversation that the task continues. Without one, it begins with an empty context. */
  session?: Session | undefined;
  /** Says what your own tools do, by the name of a known one: `{ runInSandbox: "bash" }`. */
  tools?: Readonly<Record<string, string>> | undefined;
  /** The prefixes of your own commands that run tests. */
  testCommands?: readonly string[] | undefined;
  /** The prefixes of your own commands that change nothing. */
  readOnlyCommands?: readonly string[] | undefined;
  /** The tools that wait for a person, whose time is not the agent's. */
  userTools?: readonly string[] | undefined;
}

export type StopReason = Data.StopReason;
export type FailureCause = Data.Failure;

/** Leave out what you don't know. `inputTokens` is the input that was not cached. */
export type TurnUsage = { readonly [Key in keyof Data.Usage]?: number | undefined };

/** A call belongs to the latest turn that had started. */
export type LabEvent =
  | Core.ToolEvent
  | (Extract<Core.ToolEvent, { type: "finish" }> & { failure?: FailureCause | undefined })
  | { type: "turn-start" }
  /** The default of `finish`, until the next turn. Without it, a task ends as its last turn did. */
  | { type: "outcome"; outcome: Core.TaskOutcome }
  | {
      type: "turn-finish";
      model?: string | undefined;
      /** Default: `tool-use` if the turn makes a call, else `stop`. */
      stopReason?: StopReason | undefined;
      thinkingLevel?: Data.ThinkingLevel | undefined;
      usage?: TurnUsage | undefined;
    };

export interface TaskResult {
  /** Your own measure of how well the task was done. Higher is better. */
  score?: number | undefined;
}

export interface LabRecorder {
  record(event: LabEvent): void;
  finish(outcome?: Core.TaskOutcome): LabTrace;
  /** This form only lets a lab recorder stand wherever a `TaskRecorder` is wanted. */
  finish(outcome?: Core.TaskOutcome): Core.TaskTrace;
  finish(outcome?: Core.TaskOutcome, result?: TaskResult): LabTrace;
}

export interface DetectorSetInfo extends Frozen<Data.SetInfo> {}
export interface DetectorInfo extends Frozen<Data.DetectorInfo> {}
export interface Guidance extends Frozen<Data.Guidance> {}

/** The config keys of the same names, with their defaults and ranges. */
export interface GuidanceOptions {
  minTasks?: number | undefined;
  minTotalDurationMs?: number | undefined;
  maxPromptChars?: number | undefined;
  maxPromptRules?: number | undefined;
  includeBaselineGuidance?: boolean | undefined;
  /** Only the findings of these sets promote: by default `recommended`, or `core@1` if every trace is Core v1's. */
  detectorSets?: DetectorSelection | undefined;
}

/** All but the first two are config keys, and apply to session files. No config file is read. */
export interface ReadOptions {
  /** Only tasks that ended since then: a date, or text as for `--since`. */
  since?: Date | string | undefined;
  /** Told of damaged lines and unreadable files, at the end. Default: `process.emitWarning`. */
  onWarning?: ((message: string) => void) | undefined;
  detectorSets?: DetectorSelection | undefined;
  slowCallMs?: number | undefined;
  maxCallsPerTask?: number | undefined;
  testCommands?: readonly string[] | undefined;
  readOnlyCommands?: readonly string[] | undefined;
  userTools?: readonly string[] | undefined;
}

export interface EvalSummary extends Frozen<Data.EvalSummary> {}
export type MetricName = Data.Metric;
export interface MetricComparison extends Frozen<Data.Estimate> {}
export interface Comparison extends Frozen<Data.Comparison> {}

/** Records a task's calls and turns. An unknown option, or one of the wrong type, is ignored with a process warning. */
export function createTaskRecorder(options: LabRecorderOptions): LabRecorder;
/** As Core v1's, but it keeps every known code and field, and drops an optional field that is malformed. */
export function decodeTaskTrace(value: unknown): LabDecodeResult;
/** As Core v1's, with the model's time, the money and the advice. */
export function analyzeTraces(traces: Iterable<unknown>): LabAnalysis;
/** As Core v1's, for an analysis of either kind. */
export function formatAnalysis(
  analysis: LabAnalysis | Core.TraceAnalysis,
  options: Core.FormatAnalysisOptions,
): string;

/** The sets of this build, as `pi-tooltime detectors --json` gives them. */
export function listDetectorSets(): readonly DetectorSetInfo[];

/** Streams the tasks of files and folders, as the command line reads them. It throws if it warned and read no task. */
export function readTraces(
  paths: string | URL | readonly (string | URL)[],
  options?: ReadOptions,
): AsyncIterableIterator<LabTrace>;

/** The guidance that Coach Mode would give on this evidence. */
export function buildGuidance(
  analysis: LabAnalysis | Core.TraceAnalysis,
  options?: GuidanceOptions,
): Guidance;

/** One flat row for a results table. */
export function summarizeTrace(trace: LabTrace): EvalSummary;

/** The most that one task may take. A figure that equals its limit is no breach. */
export interface Budget {
  avoidableMs?: number | undefined;
  activeMs?: number | undefined;
  taskWallMs?: number | undefined;
  modelWallMs?: number | undefined;
  toolWallMs?: number | undefined;
  callCount?: number | undefined;
  failureCount?: number | undefined;
  turnCount?: number | undefined;
  costUsd?: number | undefined;
  /** All the input, cached or not. */
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  /** The least, not the most. */
  minScore?: number | undefined;
}

export interface Breach {
  /** `error` says that the task ended in one, which no budget allows. */
  readonly name: keyof Budget | "error";
  readonly limit: number;
  /** Null if the figure is unknown, as the cost of unpriced tokens is. */
  readonly actual: number | null;
}

/** Each limit that the task is not shown to keep. An unknown name or a refused trace throws, so no gate passes by mistake. */
export function checkBudget(trace: LabTrace, budget: Budget): readonly Breach[];

/** Decodes and compares at most 100,000 items a side. Malformed ones count in `rejectedTraceCount`. */
export function compareTraces(baseline: Iterable<unknown>, candidate: Iterable<unknown>): Comparison;

/** Text to read, not to parse. It takes only what `compareTraces` returned. */
export function formatComparison(comparison: Comparison): string;
