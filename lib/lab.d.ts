/** Core v1's five values with every detector set and field, and the tools of an experiment. */

import type * as Core from "./index.js";

export type {
  DecodeIssue,
  DecodeIssueCode,
  FormatAnalysisOptions,
  LifecycleErrorCode,
  TaskIntent,
  TaskOutcome,
  ToolEvent,
  TooltimeClock,
} from "./index.js";
export { TooltimeLifecycleError } from "./index.js";

/** Names such as `core@2`, or `core` for its newest stable version. A string may list several, with commas. */
export type DetectorSelection = string | readonly string[];

type WithAnyCode<Row> = Omit<Row, "code" | "guidanceId"> & {
  readonly code: string;
  readonly guidanceId: string;
};

export type LabCall = Core.TaskTrace["calls"][number] & {
  /** Its length or place is a guess, so no finding names it. */
  readonly estimated?: true;
  /** For shell calls and subagents: a name from a fixed table, such as `cargo test`. */
  readonly program?: string;
};

export interface LabTrace extends Omit<Core.TaskTrace, "injectedRuleIds" | "calls" | "findings"> {
  readonly injectedRuleIds: readonly string[];
  readonly calls: readonly LabCall[];
  readonly findings: readonly WithAnyCode<Core.TaskTrace["findings"][number]>[];
  /** The sets that judged it. */
  readonly detectorSets?: readonly string[];
  readonly userWaitMs?: number;
  readonly source?: "pi-session";
  readonly arm?: "coach" | "holdout";
}

export interface LabAnalysis extends Omit<Core.TraceAnalysis, "findings"> {
  readonly findings: readonly WithAnyCode<Core.TraceAnalysis["findings"][number]>[];
  readonly userWaitMs: number;
  readonly programs: readonly {
    readonly program: string;
    readonly callCount: number;
    readonly callMs: number;
  }[];
}

export type LabDecodeResult =
  | { readonly ok: true; readonly value: LabTrace; readonly warnings: readonly Core.DecodeIssue[] }
  | { readonly ok: false; readonly issues: readonly Core.DecodeIssue[] };

export interface LabRecorderOptions extends Core.RecorderOptions {
  /** Default: `core@1,shell@1`. */
  detectorSets?: DetectorSelection | undefined;
  /** What the model was given. The trace records its policy, and `mode` then defaults to `coach`. */
  guidance?: Guidance | undefined;
}

export interface LabRecorder {
  record(event: Core.ToolEvent): void;
  finish(outcome?: Core.TaskOutcome): LabTrace;
}

export interface DetectorSetInfo {
  /** `name@version`. */
  readonly id: string;
  readonly name: string;
  readonly version: number;
  readonly status: "stable" | "experimental";
  readonly default: boolean;
  readonly summary: string;
  readonly detectors: readonly DetectorInfo[];
}

export interface DetectorInfo {
  readonly code: string;
  readonly title: string;
  readonly confidences: readonly ("high" | "medium")[];
  readonly guidanceId: string;
  readonly guidance: string;
  readonly finds: string;
  readonly why: string;
  readonly example: string;
  readonly quietOn: string;
}

export interface Guidance {
  /** Empty when there is no rule to give. */
  readonly text: string;
  readonly policyVersion: string;
  readonly rules: readonly {
    readonly id: string;
    readonly text: string;
    readonly source: "observed" | "baseline";
  }[];
}

/** The config keys of the same names, with their defaults and ranges. */
export interface GuidanceOptions {
  minTasks?: number | undefined;
  minTotalDurationMs?: number | undefined;
  maxPromptChars?: number | undefined;
  maxPromptRules?: number | undefined;
  includeBaselineGuidance?: boolean | undefined;
  /** Only the findings of these sets promote. */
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

export interface EvalSummary {
  readonly task_wall_ms: number;
  readonly tool_wall_ms: number;
  readonly tool_call_ms: number;
  readonly suspected_tool_waste_ms: number;
  readonly tool_calls: number;
  readonly tool_failures: number;
  readonly tool_policy_version: string | null;
  readonly tool_policy_rule_ids: readonly string[];
}

export type MetricName = "taskWallMs" | "toolWallMs" | "suspectedWasteMs" | "callCount" | "completedRate";

/** Means per task. Every number is finite. */
export interface MetricComparison {
  readonly baseline: number;
  readonly candidate: number;
  /** The candidate less the baseline. */
  readonly difference: number;
  /** The difference's 95% interval. Where no verdict is possible, the widest range that the units allow. */
  readonly interval: readonly [low: number, high: number];
  /** `inconclusive` exactly when the interval includes zero. */
  readonly verdict: "lower" | "higher" | "inconclusive";
}

interface Contrast {
  readonly design: "paired" | "unpaired";
  /** Traces, those left out included. */
  readonly baselineCount: number;
  readonly candidateCount: number;
  readonly metrics: Readonly<Record<MetricName, MetricComparison>>;
  /** What the intervals rest on: pairs, or sessions. A verdict needs 6 a side. */
  readonly units: { readonly baseline: number; readonly candidate: number };
}

export interface Comparison extends Contrast {
  /** Whether the cohorts are the two arms of the holdout's draw. */
  readonly randomized: boolean;
  /** The traces that a paired design found no partner for, and up to 100 of their task ids. */
  readonly leftOut: {
    readonly baseline: number;
    readonly candidate: number;
    readonly taskIds: readonly string[];
  };
  readonly rejectedTraceCount: number;
  /** Reasons to distrust a figure, as sentences. */
  readonly warnings: readonly string[];
  /** Where the candidate has several policy versions: the baseline against each of the ten most used. */
  readonly policies?: readonly (Contrast & { readonly policyVersion: string })[];
}

export function createTaskRecorder(options: LabRecorderOptions): LabRecorder;
export function decodeTaskTrace(value: unknown): LabDecodeResult;
export function analyzeTraces(traces: Iterable<unknown>): LabAnalysis;
export function formatAnalysis(
  analysis: LabAnalysis | Core.TraceAnalysis,
  options: Core.FormatAnalysisOptions,
): string;

/** The sets of this build, as `pi-tooltime detectors --json` gives them. */
export function listDetectorSets(): readonly DetectorSetInfo[];

/** Streams the tasks of Pi sessions, trace files and envelope logs. A folder is searched for `.jsonl`. */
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

/** Decodes and compares at most 100,000 items a side. Malformed ones count in `rejectedTraceCount`. */
export function compareTraces(baseline: Iterable<unknown>, candidate: Iterable<unknown>): Comparison;

/** Text to read, not to parse. It takes only what `compareTraces` returned. */
export function formatComparison(comparison: Comparison): string;
