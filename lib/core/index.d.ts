/** Core v1: synchronous, and it touches no file or network. All times are whole milliseconds. */

export type TaskIntent = "repository" | "web" | "database";
export type TaskOutcome = "completed" | "error" | "aborted";
export type LifecycleErrorCode = "duplicate-call" | "unknown-call" | "call-limit" | "task-finished";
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
  /** Finite and nondecreasing. */
  monotonicNow(): number;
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
  clock?: TooltimeClock | undefined;
}

export type ToolEvent =
  | { type: "start"; callId: string; toolName: string; input?: unknown }
  | { type: "update"; callId: string; toolName?: string | undefined; input?: unknown }
  | { type: "finish"; callId: string; result?: unknown; isError: boolean };

export interface TaskRecorder {
  /** A rejected event throws, and changes nothing. */
  record(event: ToolEvent): void;
  /** Closes active calls as failed. Every call returns the same deeply frozen trace. */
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
  readonly mode: Mode;
  readonly intent?: TaskIntent;
  readonly policyVersion?: string;
  readonly injectedRuleIds: readonly GuidanceId[];
  readonly calls: readonly ToolSpan[];
  readonly findings: readonly Finding[];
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
  readonly tools: readonly ToolSummary[];
  readonly findings: readonly FindingSummary[];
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
  /** A model is shown only fixed words and numbers. */
  audience: "human" | "model";
  /** A human report's first line, cut at 120 characters. */
  title?: string | undefined;
}

export class TooltimeLifecycleError extends Error {
  constructor(code: LifecycleErrorCode, message?: string);
  readonly code: LifecycleErrorCode;
}

/** Records one task. No prompt, path, call id, input or result enters its trace. */
export function createTaskRecorder(options: RecorderOptions): TaskRecorder;

/** Checks untrusted data, and gives a deeply frozen trace of allowed fields and words. It never throws. */
export function decodeTaskTrace(value: unknown): DecodeTaskTraceResult;

/** Decodes and adds up at most 100,000 items. Malformed ones count in `rejectedTraceCount`. */
export function analyzeTraces(traces: Iterable<unknown>): TraceAnalysis;

/** Text to read, not to parse. It takes only what `analyzeTraces` returned. */
export function formatAnalysis(analysis: TraceAnalysis, options: FormatAnalysisOptions): string;

// biome-ignore lint/complexity/noUselessEmptyExport: without it, the helper types above would be exports too
export {};
