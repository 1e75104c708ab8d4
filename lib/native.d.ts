// The addon's functions; see native/addon. The types of their data are generated from the Rust ones.

import type { DecodeIssueCode, TraceAnalysis } from "./core/index.js";
import type * as Data from "./generated.js";

/** A value that stays in Rust. */
type Handle<Name> = { readonly __handle: Name };
type Maybe<T> = T | undefined;
/** The JSON text of what `copyOf` made of a trace. */
type TraceJson = string;

export type Catalog = Handle<"catalog">;
export type Asker = Handle<"asker">;
export type Selection = Handle<"selection">;
export type Recorder = Handle<"recorder">;
export type Analysis = Handle<"analysis">;
export type Cohort = Handle<"cohort">;
export type TraceStream = Handle<"trace stream">;
export type Config = Handle<"config">;
export type NativeSession = Handle<"session">;
export type LabSession = Handle<"lab session">;
export type Timeline = Handle<"timeline">;
export type Trace = Handle<"trace">;

/** Where the addon leaves the slots of a trace that it hands over as a tape. */
export interface Holder {
  slots: Float64Array;
}

export interface Constants {
  words: string[];
  traceKeys: string[];
  agents: string[];
  groupings: Data.Grouping[];
  caps: { calls: number; findings: number; ruleIds: number };
  input: { inspectedKeys: string[]; budget: Data.Budget };
  result: { headChars: number; tailChars: number; items: number; longestEmptyChars: number };
  promptChars: number;
}

/** The hot calls, which take their arguments by position. */
interface CoreV1 {
  constants(): Constants;
  createRecorder(request: Data.RecorderRequest, now: number, wallNow: number): Recorder;
  recordStart(recorder: Recorder, id: string, tool: string, input: string, now: number): void;
  recordUpdate(recorder: Recorder, id: string, tool: Maybe<string>, input: Maybe<string>): void;
  recordNonempty(recorder: Recorder, id: string, now: number): void;
  recordFinish(
    recorder: Recorder,
    id: string,
    form: Data.ResultForm,
    text: string,
    length: number,
    isError: boolean,
    now: number,
  ): void;
  finishToTape(
    recorder: Recorder,
    sets: Selection,
    outcome: Maybe<string>,
    now: number,
    wallNow: number,
    holder: Holder,
  ): string;
  decodeTape(
    known: Selection,
    slots: Float64Array,
    texts: string,
    holder: Holder,
  ): string | { code: DecodeIssueCode };
  addTape(analysis: Analysis, known: Selection, slots: Float64Array, texts: string): void;
  coreAnalysis(analysis: Analysis, known: Selection): TraceAnalysis;
}

interface Lab {
  selectSets(request: Data.SetNames): Selection;
  detectorSets(): Data.SetInfo[];
  createLabSession(): LabSession;
  finishTask(
    recorder: Recorder,
    sets: Selection,
    outcome: Maybe<string>,
    now: number,
    wallNow: number,
    result: Data.TaskResult,
    ...session: [LabSession] | []
  ): Data.Trace;
  recordTurn(recorder: Recorder, event: Data.TurnEvent, now: number): void;
  /** Says whether the cause is a known one. */
  stateFailure(recorder: Recorder, id: string, cause: string): boolean;
  decodeTrace(trace: TraceJson): Data.Decoding;
  summarizeTrace(trace: TraceJson): Data.EvalSummary;
  checkBudget(trace: TraceJson, limits: object): Data.Breach[];
  createAnalysis(): Analysis;
  addToAnalysis(analysis: Analysis, trace: TraceJson): void;
  fullAnalysis(analysis: Analysis): Data.AdvisedAnalysis;
  formatAnalysis(analysis: Analysis, request: Data.FormatRequest): string;
  buildGuidance(analysis: Analysis, settings: object, coreSet: string): Data.Guidance;
  createCohort(): Cohort;
  addToCohort(cohort: Cohort, trace: TraceJson): void;
  compare(baseline: Cohort, candidate: Cohort): Data.Compared;
}

/** Detector sets in JavaScript. A catalog never changes: adding a set gives a new one. */
interface Hosted {
  linkedCatalog(): Catalog;
  /** The catalog of lab and the command line, in this thread. */
  currentCatalog(): Catalog;
  useCatalog(catalog: Catalog): void;
  /** `answer` takes the JSON text of a `HostMessage`. */
  /** If the engine asks from another thread, `answer` gets its `asker`, and may give nothing and `reply` later. */
  addSet(
    catalog: Catalog,
    declaration: Data.SetDeclaration,
    answer: (message: string, asker?: Asker) => string | undefined,
  ): Catalog;
  reply(asker: Asker, answer: string): void;
  closeHosts(): void;
}

interface Queries {
  runCommand(
    command: Data.Command,
    onProgress: (done: number, all: number) => void,
  ): Promise<Data.CommandResult>;
  openTraces(request: Data.StreamRequest): TraceStream;
  nextTraces(stream: TraceStream): Promise<Data.Piece>;
  closeTraces(stream: TraceStream): void;
  layOut(document: Data.Document, width: number): [Data.Style, string][][];
}

interface Experiment {
  planExperiment(request: Data.PlanRequest): Promise<Data.Plan>;
  spendingOfRuns(request: Data.SpendingRequest): Promise<Data.Spending>;
  tracesOfArm(request: Data.ArmRequest): Promise<Data.ArmTraces>;
  /** Says whether this process now holds the lock on a file. */
  lockUntilExit(file: string): boolean;
}

interface Extension {
  /** Without a catalog, it knows the sets that are compiled in. */
  loadConfig(environment: Data.Environment, catalog?: Catalog): Promise<Config>;
  describeConfig(config: Config): Data.Settings;
  createSession(config: Config, sessionId: string): NativeSession;
  configure(session: NativeSession, config: Config): void;
  arm(session: NativeSession, mode: Data.Mode): Data.Arm | null;
  /** Gives the task's guidance, which may be empty. */
  beginTask(session: NativeSession, start: Data.TaskStart): string;
  recordEvent(session: NativeSession, event: Data.TaskEvent): void;
  /** The running task's figures, for the footer. */
  footer(session: NativeSession, request: Data.FooterRequest): Data.Footer;
  /** It rejects with why there is none. */
  adviseSetting(session: NativeSession, request: Data.SettingRequest): Promise<Data.Setting>;
  endTask(session: NativeSession, end: Data.TaskEnd): Maybe<Timeline>;
  rebuildSession(session: NativeSession, log: Data.PiLog, leafId: string | null): Promise<null>;
  followSession(session: NativeSession, entries: Data.Entries, ...task: [Timeline] | []): Promise<Trace[]>;
  /** A trace that is no task has none. */
  traceInBrief(trace: Trace): string | null;
  exportBody(trace: Trace, coreSets: Selection): Promise<string>;
  setClaim(session: NativeSession, isRunning: boolean): Promise<null>;
  saveTrace(session: NativeSession, trace: Trace): Promise<null>;
  /** Gives what it had to pass over. */
  loadStore(session: NativeSession): Promise<string[]>;
  /** Gives what to tell the user of tasks that were lost to a crash. */
  tidyStore(session: NativeSession): Promise<string | null>;
  /** Gives what stood in the way. */
  eraseStore(session: NativeSession): Promise<string[]>;
  importSessions(session: NativeSession, request: Data.ImportRequest): Promise<Data.Imported>;
  status(session: NativeSession, request: Data.StatusRequest): Promise<Data.SessionStatus>;
  answer(session: NativeSession, question: Data.Question): Promise<Data.Answer>;
}

export interface Addon extends CoreV1, Lab, Hosted, Queries, Experiment, Extension {}
