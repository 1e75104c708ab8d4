/** Core v1: synchronous, and it touches no file or network. All times are whole milliseconds. */

/**
 * The one source that a prompt asks for. It is `repository` for repo, repository, codebase or source code; `web` for a
 * URL, or a request to look online or in the official docs; and `database` for database, db, postgres or supabase.
 */
export type TaskIntent = "repository" | "web" | "database";
export type TaskOutcome = "completed" | "error" | "aborted";
/**
 * `duplicate-call` is a start whose id is active, and `unknown-call` an update or finish whose id is not. `call-limit`
 * is a start past `maxCalls`, and `task-finished` any event after `finish`.
 */
export type LifecycleErrorCode = "duplicate-call" | "unknown-call" | "call-limit" | "task-finished";
/**
 * `invalid-trace` is no object, or has a bad outcome, mode, total, count or timestamp (ISO 8601 with an offset).
 * `unsupported-schema` has a `schemaVersion` other than 1. In `inconsistent-trace` the times, sequences, errors or
 * findings contradict each other. `normalized-trace` only warns that something was removed or replaced.
 */
export type DecodeIssueCode =
  "invalid-trace" | "unsupported-schema" | "normalized-trace" | "inconsistent-trace";

type Mode = "off" | "analytics" | "coach";
type Confidence = "high" | "medium";
type FindingCode =
  | "repeat.expensive-identical"
  | "test.full-suite-loop"
  | "search.broad-scope"
  | "search.slow-empty"
  | "route.explicit-web-local-search"
  | "route.explicit-database-local-search"
  | "route.explicit-repository-database-query";
type GuidanceId =
  "avoid-repeat" | "targeted-validation" | "target-first" | "reassess-after-empty" | "source-routing";

export interface TooltimeClock {
  /** Finite and nondecreasing milliseconds. */
  monotonicNow(): number;
  /** A valid `Date`. */
  wallNow(): Date;
}

export interface RecorderOptions {
  /** 1 to 128 letters, digits, underscores or hyphens. */
  sessionId: string;
  /** As `sessionId`. Default: a random UUID. */
  taskId?: string | undefined;
  /** At most 4,096 characters. Default: `process.cwd()`. */
  cwd?: string | undefined;
  /** Default: `analytics`. */
  mode?: "analytics" | "coach" | undefined;
  /** Its first 32,768 characters are searched for an intent. It is not kept. */
  prompt?: string | undefined;
  /** Overrides the prompt's. */
  intent?: TaskIntent | undefined;
  /** 0 to 3,600,000. Default: 5,000. */
  slowCallMs?: number | undefined;
  /** 1 to 5,000. Default: 500. */
  maxCalls?: number | undefined;
  /** Default: the process's. */
  clock?: TooltimeClock | undefined;
}

/**
 * Calls may overlap and finish in any order. `callId` and `toolName` have 1 to 256 characters, and a finished call's
 * id may be used again. An `update` says that a hook has changed the call.
 */
export type ToolEvent =
  | { type: "start"; callId: string; toolName: string; input?: unknown }
  | { type: "update"; callId: string; toolName?: string | undefined; input?: unknown }
  | { type: "finish"; callId: string; result?: unknown; isError: boolean };

export interface TaskRecorder {
  /**
   * A rejected event changes nothing. It throws a `TooltimeLifecycleError` if it is out of order, a `RangeError` for a
   * bad clock reading, and a `TypeError` for any other wrong value.
   */
  record(event: ToolEvent): void;
  /** Closes active calls as failed, and always gives the same trace. The default outcome is `completed`. */
  finish(outcome?: TaskOutcome): TaskTrace;
}

interface ToolSpan {
  readonly toolName: string;
  /** Equal for equal bounded input within one process. It is no identity, secret or cache key. */
  readonly fingerprint: string;
  readonly family: "repository" | "web" | "database" | "issues" | "process" | "test" | "shell" | "other";
  readonly operation:
    | "read"
    | "search"
    | "analyze"
    | "mutate"
    | "interact"
    | "query"
    | "request"
    | "command"
    | "test-targeted"
    | "test-full"
    | "report"
    | "unknown";
  readonly scope?: "targeted" | "project" | "outside" | "root" | "full" | "unknown";
  readonly mutates: boolean;
  /** Start order, from 1. */
  readonly sequence: number;
  readonly startOffsetMs: number;
  readonly durationMs: number;
  readonly isError: boolean;
  /**
   * `empty` if the result is blank or absent, or only `[]`, `null`, `(no output)`, `(empty directory)`,
   * `No matches found` or `No files found matching pattern`; `unknown` if it can't be read.
   */
  readonly resultKind: "nonempty" | "empty" | "error" | "unknown";
}

interface FindingKind {
  readonly code: FindingCode;
  readonly signature: string;
  readonly confidence: Confidence;
  readonly guidanceId: GuidanceId;
  readonly guidance: string;
}

interface Finding extends FindingKind {
  readonly callSequences: readonly number[];
  readonly suspectedWasteMs: number;
}

interface Times {
  readonly taskWallMs: number;
  /** Time during which at least one tool ran. */
  readonly toolWallMs: number;
  /** The sum of the calls, which counts overlap again. */
  readonly toolCallMs: number;
  /** Time during which at least one flagged call ran. */
  readonly suspectedWasteMs: number;
}

export interface TaskTrace extends Times {
  readonly schemaVersion: 1;
  readonly taskId: string;
  readonly sessionId: string;
  readonly startedAt: string;
  readonly completedAt: string;
  readonly outcome: TaskOutcome;
  /** It is `off` in a task that was read from a log. */
  readonly mode: Mode;
  readonly intent?: TaskIntent;
  /** This and the next name the guidance that the task ran under. */
  readonly policyVersion?: string;
  readonly injectedRuleIds: readonly GuidanceId[];
  readonly calls: readonly ToolSpan[];
  /** The 1,000 costliest. */
  readonly findings: readonly Finding[];
  /** The calls that are in the totals but not in `calls`. */
  readonly droppedCallCount: number;
}

interface ToolSummary {
  readonly toolName: string;
  readonly callCount: number;
  readonly failureCount: number;
  readonly callMs: number;
}

interface FindingSummary extends FindingKind {
  readonly taskCount: number;
  readonly occurrenceCount: number;
  readonly totalWasteMs: number;
  readonly lastSeenAt: string;
}

interface ModeSummary extends Times {
  readonly mode: Mode;
  readonly taskCount: number;
}

export interface TraceAnalysis extends Times {
  readonly taskCount: number;
  /** Dropped calls included. */
  readonly callCount: number;
  readonly failureCount: number;
  /** By time, then calls, then name. */
  readonly tools: readonly ToolSummary[];
  /** A row for each code and confidence: by time, then tasks, then code, high before medium. */
  readonly findings: readonly FindingSummary[];
  /** By name. */
  readonly modes: readonly ModeSummary[];
  readonly rejectedTraceCount: number;
  readonly droppedCallCount: number;
}

export interface DecodeIssue {
  readonly code: DecodeIssueCode;
}

export type DecodeTaskTraceResult =
  | { readonly ok: true; readonly value: TaskTrace; readonly warnings: readonly DecodeIssue[] }
  | { readonly ok: false; readonly issues: readonly DecodeIssue[] };

export interface FormatAnalysisOptions {
  /** A model is shown only fixed words and numbers, so custom tools are merged under their families. */
  audience: "human" | "model";
  /** A human report's first line, without control characters and cut at 120 characters. */
  title?: string | undefined;
}

export class TooltimeLifecycleError extends Error {
  constructor(code: LifecycleErrorCode, message?: string);
  readonly code: LifecycleErrorCode;
}

/**
 * Records one task. No prompt, path, call id, input or result enters its trace. A bad `slowCallMs` or `maxCalls` is a
 * `RangeError`, and any other wrong option a `TypeError`.
 */
export function createTaskRecorder(options: RecorderOptions): TaskRecorder;

/**
 * Checks untrusted data, which it neither changes nor freezes, and never throws. It removes unknown fields, rule ids and
 * findings, and any call without a valid sequence, offset and duration. Unknown words become `other` or `unknown`,
 * other characters in an id become `-`, and a finding's texts are rebuilt from its code. Lists are cut at 5,000 calls,
 * 1,000 findings and 100 rule ids.
 */
export function decodeTaskTrace(value: unknown): DecodeTaskTraceResult;

/**
 * Decodes and adds up any iterable. Malformed items count in `rejectedTraceCount`. More than 100,000, or a sum past the
 * safe integers, is a `RangeError`.
 */
export function analyzeTraces(traces: Iterable<unknown>): TraceAnalysis;

/** Text to read, not to parse. It takes only what `analyzeTraces` returned, so no made-up value reaches a model. */
export function formatAnalysis(analysis: TraceAnalysis, options: FormatAnalysisOptions): string;

// biome-ignore lint/complexity/noUselessEmptyExport: without it, the helper types above would be exports too
export {};
