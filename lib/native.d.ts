// The addon's functions; see native/addon. Every time is in milliseconds.

type Handle<Name> = { readonly __handle: Name };
type Json = string;
type Maybe<T> = T | undefined;

export type Selection = Handle<"selection">;
export type View = Handle<"view">;
export type Recorder = Handle<"recorder">;
export type Analysis = Handle<"analysis">;
export type Cohort = Handle<"cohort">;
export type TraceStream = Handle<"trace stream">;
export type Config = Handle<"config">;
export type Tracker = Handle<"tracker">;
export type Trace = Handle<"trace">;

/** Where the addon leaves the slots of a trace that it hands over. */
export interface Holder {
  slots: Float64Array;
}

export interface Constants {
  words: string[];
  caps: { calls: number; findings: number; ruleIds: number; setIds: number };
  input: {
    inspectedKeys: string[];
    budget: { depth: number; nodes: number; characters: number; keys: number; items: number };
  };
  result: { headChars: number; tailChars: number; items: number };
  promptChars: number;
}

export type Style = "plain" | "strong" | "dim" | "accent" | "warning";
export type Block = { type: "gap" } | { type: "text"; text: string; style: Style; indent: number };
/** A report that has no width yet. The addon's also hold tables. */
export type Document = Block[];
export type Line = [Style, string][];

export interface Failure {
  kind: "wrongCall" | "nothingUsable";
  message: string;
}

export interface Addon {
  constants(): Json;
  selectSets(sets?: string): Selection;
  coreView(known: Selection): View;
  fullView(): View;
  detectorSets(): Json;
  layOut(document: Json, width: number): Json;

  createRecorder(
    selection: Selection,
    sessionId: Maybe<string>,
    taskId: Maybe<string>,
    cwd: string,
    home: Maybe<string>,
    mode: Maybe<string>,
    prompt: Maybe<string>,
    intent: Maybe<string>,
    guidance: Maybe<Json>,
    slowCallMs: Maybe<number>,
    maxCalls: Maybe<number>,
    now: number,
    wallNow: number,
  ): Recorder;
  recordStart(recorder: Recorder, id: string, tool: string, input: string, now: number): void;
  recordUpdate(recorder: Recorder, id: string, tool: Maybe<string>, input: Maybe<string>): void;
  recordFinish(
    recorder: Recorder,
    id: string,
    text: string,
    extent: number,
    isError: boolean,
    now: number,
  ): void;
  finishTask(
    recorder: Recorder,
    view: View,
    outcome: Maybe<string>,
    now: number,
    wallNow: number,
    holder: Holder,
  ): string;

  decode(
    view: View,
    slots: Float64Array,
    texts: string,
    holder: Holder,
  ): string | { code: import("./index.js").DecodeIssueCode };
  summarize(view: View, slots: Float64Array, texts: string): Json;
  createAnalysis(): Analysis;
  addToAnalysis(analysis: Analysis, view: View, slots: Float64Array, texts: string): void;
  analysisJson(analysis: Analysis, view: View): Json;
  formatAnalysis(analysis: Analysis, isForHuman: boolean, title: Maybe<string>): string;
  buildGuidance(analysis: Analysis, settings: Json): Json;

  createCohort(): Cohort;
  addToCohort(cohort: Cohort, view: View, slots: Float64Array, texts: string): void;
  compare(baseline: Cohort, candidate: Cohort): Json;

  runCommand(command: Json, input: Json, onProgress: (done: number, all: number) => void): Promise<Json>;
  openTraces(input: Json): TraceStream;
  nextTraces(stream: TraceStream): Promise<Json>;
  closeTraces(stream: TraceStream): void;

  loadConfig(surroundings: Json): Promise<Config>;
  describeConfig(config: Config): Json;
  createTracker(config: Config, sessionId: string): Tracker;
  configure(tracker: Tracker, config: Config): void;
  arm(tracker: Tracker, mode: string): "coach" | "holdout" | "";
  settleGuidance(tracker: Tracker, mode: string): string;
  beginTask(tracker: Tracker, mode: string, prompt: Maybe<string>, wallNow: number): void;
  callStarted(
    tracker: Tracker,
    id: string,
    parentId: Maybe<string>,
    name: string,
    tool: Json,
    input: string,
    now: number,
  ): void;
  callReturned(tracker: Tracker, id: string, input: string, now: number): void;
  callEnded(
    tracker: Tracker,
    id: string,
    text: string,
    extent: number,
    isError: boolean,
    durationMs: Maybe<number>,
    now: number,
  ): void;
  dialogOpened(tracker: Tracker, now: number): void;
  dialogClosed(tracker: Tracker, now: number): void;
  endTask(tracker: Tracker, outcome: string, now: number, wallNow: number): Maybe<Trace>;
  traceInBrief(trace: Trace): string;
  envelope(trace: Trace, view: View, wallNow: number): Promise<Json>;
  saveTrace(tracker: Tracker, trace: Trace): Promise<Json>;
  loadStore(tracker: Tracker): Promise<Json>;
  expireStore(tracker: Tracker): Promise<Json>;
  eraseStore(tracker: Tracker): Promise<Json>;
  importSessions(tracker: Tracker, sessionDir: Maybe<string>, wallNow: number): Promise<Json>;
  answer(tracker: Tracker, question: Json, wallNow: number): Promise<Json>;
}
