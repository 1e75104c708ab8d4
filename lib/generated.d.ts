// Generated from the Rust types by `npm run types`. Do not edit.

/**
 * One change, and what it would have saved on these tasks.
 */
export type Advice = {
/**
 * `compact-earlier`, or the id of a rule.
 */
code: string,
/**
 * What to do, and what the estimate assumes.
 */
text: string, usd?: Usd,
/**
 * From the least to the most. `usd` is its middle.
 */
usdRange?: [Usd, Usd], ms?: number,
/**
 * The size of the context to compact at.
 */
atTokens?: number, compactionCount?: number,
/**
 * A JSON merge patch for Pi's `settings.json`.
 */
settings?: Record<string, unknown>, };

/**
 * The analysis of lab and of `report --json`.
 */
export type AdvisedAnalysis = {
/**
 * What one change would have saved, the weightiest first. Each counts after those above it.
 */
advice: Array<Advice>, userWaitMs: number,
/**
 * The time that cannot have been work, and is no part of `taskWallMs`.
 */
setAsideMs: number, programs: Array<ProgramRow>, turnCount: number, modelWallMs: number,
/**
 * The tasks that were recorded without turns, whose model time is unknown.
 */
turnlessTaskCount: number, usage?: Usage, modelWasteMs: number,
/**
 * The time of all findings, in tools and in the model together.
 */
avoidableMs: number, models: Array<ModelRow>, overheads: Array<OverheadRow>,
/**
 * Estimates, which add up to `modelWallMs`.
 */
modelParts: ModelParts, money?: MoneySplits,
/**
 * The part of `usage.costUsd` that comes from the price list, and not from a log.
 */
listPricedUsd: Usd,
/**
 * The tokens that have no price at all.
 */
unpricedTokens: number,
/**
 * Only Codex's logs have it.
 */
rateLimit?: RateLimit, callCount: number, failureCount: number, tools: Array<ToolRow>, findings: Array<FullFindingRow>, modes: Array<ModeRow>, rejectedTraceCount: number, droppedCallCount: number, taskCount: number, taskWallMs: number, toolWallMs: number, toolCallMs: number, suspectedWasteMs: number, };

/**
 * How a column holds its text.
 */
export type Align = "left" | "right" | "whole" | "wrap";

/**
 * What `/tooltime` shows. Pi's session file keeps it, to be laid out again at each width.
 */
export type Answer = { document: Document,
/**
 * The same with the words of other sessions' logs, which this session's file must not keep.
 */
withWords: Document | null,
/**
 * Where the page is, if one was wanted.
 */
page: string | null, };

/**
 * The side of a randomised draw that a session fell on.
 */
export type Arm = "coach" | "holdout";

/**
 * What the traces of a coached arm record of its guidance.
 */
export type ArmPolicy = { version: string, ruleIds: Array<string>, };

/**
 * The finished runs of one arm.
 */
export type ArmRequest = { setup: Setup, runs: Array<FinishedRun>, policy?: ArmPolicy, };

/**
 * An arm's traces.
 */
export type ArmTraces = {
/**
 * As JSON Lines.
 */
lines: string,
/**
 * What could not be read.
 */
warnings: Array<string>,
/**
 * For the comparison's [`Setup`], since a trace doesn't record it.
 */
lacks: Array<Lack>, };

/**
 * Who is to read a report.
 */
export type Audience = "human" | "model";

/**
 * A paragraph, a table, or the gap between two.
 */
export type Block = { "type": "gap" } | { "type": "text", text: string, style: Style, indent: number, } | { "type": "table", columns: Array<Align>, rows: Array<Array<Cell>>, };

/**
 * A limit that a task is not shown to have kept.
 */
export type Breach = {
/**
 * Without a name, it is the task's ending in an error, which no budget allows.
 */
name: BudgetName | "error", limit: number,
/**
 * Null if the figure is unknown.
 */
actual: number | null, };

/**
 * How much of an input is inspected.
 */
export type Budget = { depth: number, nodes: number, characters: number, keys: number, items: number, };

/**
 * A figure of a task that a budget can limit.
 */
export type BudgetName = "activeMs" | "taskWallMs" | "modelWallMs" | "toolWallMs" | "avoidableMs" | "turnCount" | "callCount" | "failureCount" | "costUsd" | "inputTokens" | "outputTokens" | "minScore";

export type ByPrice = { cacheReadUsd: Usd, cacheWriteUsd: Usd, inputUsd: Usd, outputUsd: Usd, otherUsd: Usd, };

/**
 * One use of a tool.
 */
export type Call = { toolName: ToolName, fingerprint: Fingerprint, family: Family, operation: Operation, scope?: Scope, mutates: boolean,
/**
 * Start order, from 1.
 */
sequence: number, startOffsetMs: number,
/**
 * The time billed to the call: none for waiting on the user, and for a parent what its children leave.
 */
durationMs: number, isError: boolean, resultKind: ResultKind,
/**
 * Its length or place is a guess.
 */
estimated?: boolean,
/**
 * For shell calls and subagents: a name from a fixed table, such as `cargo test`.
 */
program?: Program,
/**
 * The sequence of the turn that made it.
 */
turn?: number,
/**
 * The sequence of the call that it is nested in.
 */
parent?: number, failure?: Failure,
/**
 * What its result added to the context.
 */
tokens?: number, };

/**
 * One use of a tool. Its digests are numbers from 1 that are equal when their texts are, in one task's facts.
 */
export type CallFacts = {
/**
 * Start order, from 1. A flag names a call by it.
 */
sequence: number,
/**
 * The sequence of the turn that made it.
 */
turn?: number,
/**
 * The sequence of the call that it is nested in.
 */
parent?: number, startOffsetMs: number, durationMs: number,
/**
 * Its length or place is a guess.
 */
estimated: boolean,
/**
 * Calls with the same number were given equal shares of one measured length.
 */
batch?: number,
/**
 * The time before and after it in which it was waited for and nothing ran. Hooks work then.
 */
heldMs: number,
/**
 * Its log doesn't show prompts, so time that seems a hook's may be a person's.
 */
mayHoldPrompt: boolean, toolName: ToolName,
/**
 * What its tool is for, if that is one of the agent's known tools.
 */
kind?: KnownTool, family: Family, operation: Operation, scope?: Scope,
/**
 * For shell calls and subagents: a name from a fixed table, such as `cargo test`.
 */
program?: Program,
/**
 * It may have changed something.
 */
mutates: boolean,
/**
 * As `mutates`, but a linter, a type check, a build or a redirect into a log is no change.
 */
changesSources: boolean,
/**
 * A digest of the tool and as much of its input as could be read.
 */
fingerprint: number,
/**
 * A digest of the tool and its whole input.
 */
input?: number,
/**
 * As `input`, but a command counts without its output filters, `2>&1`, `timeout` or a needless `cd`.
 */
work?: number,
/**
 * As `work`, and also without a redirect into a log file or the looks at that file.
 */
bareWork?: number,
/**
 * A digest of the output filters that `work` leaves out.
 */
filters?: number,
/**
 * A digest of the file or folder that a file tool was given.
 */
target?: number,
/**
 * The kind of the file that it read, edited or wrote.
 */
fileKind?: FileKind,
/**
 * For an edit or a write: the sequence of a recent change to its file that it replaces a part of, or may.
 */
revises?: number,
/**
 * The first line that a read asked for.
 */
readOffset?: number,
/**
 * How many lines a read asked for.
 */
readLimit?: number,
/**
 * A digest of the result's head, tail and length; for a failure, without durations, timestamps and random ids.
 */
result?: number, resultChars?: number,
/**
 * What its result added to the context.
 */
tokens?: number, resultKind: ResultKind,
/**
 * The tool stopped short of what was asked for, and said so.
 */
truncated: boolean,
/**
 * The result was empty, or grep's silent exit 1.
 */
foundNothing: boolean, isError: boolean, failure?: Failure, exitCode?: number,
/**
 * It was refused, malformed or never answered.
 */
neverRan: boolean,
/**
 * Some of its time was spent waiting for a person.
 */
waitedForUser: boolean,
/**
 * It ran into the shell tool's own time limit, and was ended or else left running.
 */
timedOut: boolean,
/**
 * It lasted as long as the `timeout` program in its command allowed.
 */
reachedTimeLimit: boolean,
/**
 * The user cut it off.
 */
aborted: boolean,
/**
 * Time spent in `sleep` outside a polling loop.
 */
sleptMs: number,
/**
 * It does nothing but sleep.
 */
onlySleeps: boolean,
/**
 * A test run with no file or name filter, even if it covers just one package.
 */
wholeSuite: boolean,
/**
 * A test run by a `check` script or its like, or in one command with a commit or a push.
 */
isGate: boolean,
/**
 * It polls in a loop, or waits until it is stopped or something else ends.
 */
watches: boolean,
/**
 * It waits on a development server.
 */
serves: boolean,
/**
 * It only asks whether programs are there.
 */
isProbe: boolean, };

/**
 * A later task's part of the price of one kind of finding. It adds to that kind's money, and not to its counts.
 */
export type CarriedWaste = { code: Code, confidence: Confidence, usd?: Usd,
/**
 * As a finding's.
 */
costShare?: number, };

/**
 * A harness's own name for a case, such as `HumanEval/12`. It is the one text in a trace that may be
 * anything, so it never reaches a detector or a model.
 */
export type CaseId = string;

/**
 * The misses of the cache that had one cause.
 */
export type CauseRow = { cause: MissCause, occurrenceCount: number, totalUsd?: Usd, };

/**
 * One cell of a table.
 */
export type Cell = { text: string, style: Style, } | { from: number, to: number, style: Style, };

/**
 * A rule that is in the guidance.
 */
export type ChosenRule = { id: RuleId, text: string, source: Origin, };

/**
 * What a finding is a case of, such as `call.timeout`: names joined by dots.
 */
export type Code = string;

/**
 * One call of the command line.
 */
export type Command = { setup: Setup, query: Query, format: OutputFormat, };

/**
 * What came of a command.
 */
export type CommandResult = {
/**
 * What goes to standard output, if it is text.
 */
lines: Array<Array<[Style, string]>>,
/**
 * What goes there if it is JSON or CSV, with no last line end.
 */
data: string | null, warnings: Array<string>, gate: GateResult, error: QueryError | null, };

/**
 * A time when the context was being compacted.
 */
export type CompactionFacts = { startOffsetMs: number, durationMs: number, };

/**
 * What is asked of a comparison.
 */
export type CompareOptions = {
/**
 * The tasks that ended before this time are the baseline. Without it, the first of two paths is.
 */
split?: string,
/**
 * The metrics in which the candidate may not be worse, as `METRIC` or `METRIC=PERCENT` with commas between them.
 */
failOn?: string,
/**
 * What to call the cohorts of two paths.
 */
names?: [string, string], html?: string,
/**
 * Whether the page may hold commands, paths and prompts.
 */
withCommands?: boolean, };

/**
 * A comparison's figures, and its text for `formatComparison`.
 */
export type Compared = { comparison: Comparison, text: string, };

/**
 * One case that both sides ran, with the means of its runs.
 */
export type ComparedCase = { caseId: CaseId, baseline: Partial<Record<Metric, number>>, candidate: Partial<Record<Metric, number>>, };

/**
 * All the figures for two cohorts.
 */
export type Comparison = {
/**
 * Whether the cohorts are the two arms of the holdout's draw.
 */
randomized: boolean, leftOut: LeftOut, rejectedTraceCount: number,
/**
 * Where a cost is at list prices: how much of each cohort's total.
 */
listPricedUsd?: Sides<Usd>,
/**
 * Reasons to distrust a figure.
 */
warnings: Array<string>,
/**
 * Where the candidate has several policy versions: the baseline against each of the ten most used.
 */
policies?: Array<PolicyContrast>,
/**
 * Where tasks were paired by `caseId`: each case, in order of id.
 */
cases?: Array<ComparedCase>, design: Design,
/**
 * The counts are of tasks, without subagents, and include those that were left out.
 */
baselineCount: number, candidateCount: number,
/**
 * Model time, turns, cost and score are absent unless both sides have tasks that record them.
 */
metrics: Record<Exclude<Metric, "modelWallMs" | "turnCount" | "costUsd" | "score">, Estimate> & Partial<Record<Metric, Estimate>>,
/**
 * What the intervals rest on: pairs, or sessions.
 */
units: Sides<number>, };

/**
 * How sure a detector is. Only `High` findings can promote a Guidance Rule.
 */
export type Confidence = "high" | "medium";

/**
 * The tokens that one turn was sent, by source.
 */
export type ContextSize = { start?: number, summary?: number, prompts?: number, ownOutput?: number,
/**
 * The results of reads and of the other file tools.
 */
fileResults?: number, shellResults?: number, otherResults?: number,
/**
 * The part of all those that earlier tasks had put there.
 */
earlier?: number, };

/**
 * Who put something into the context.
 */
export type ContextSource = "start" | "summary" | "prompt" | "own-output" | "result";

/**
 * A cost, by the kind of token that it was paid for.
 */
export type Costs = { inputUsd?: Usd, cacheWriteUsd?: Usd, cacheReadUsd?: Usd, outputUsd?: Usd, };

/**
 * What came of decoding a value.
 */
export type Decoding = { "type": "unchanged" } | { "type": "normalized", trace: Trace, } | { "type": "refused", code: Issue, };

/**
 * Whether the same tasks ran on both sides.
 */
export type Design = "paired" | "unpaired";

/**
 * A detector without its function. The optional texts are its manual page.
 */
export type DetectorDeclaration = {
/**
 * Names joined by dots, such as `acme.reinstall`.
 */
code: string,
/**
 * A few plain words for a report's row.
 */
title: string,
/**
 * All that its flags may claim.
 */
confidences: Array<Confidence>, rule: RuleDeclaration, finds?: string, why?: string, example?: string, quietOn?: string, };

/**
 * A detector, with its manual page.
 */
export type DetectorInfo = { code: Code, kind: DetectorKind, title: string, confidences: Array<Confidence>, guidanceId: RuleId, guidance: string, finds: string, why: string, example: string, quietOn: string, };

/**
 * What a detector's flags become.
 */
export type DetectorKind = "finding" | "overhead";

/**
 * A report with no width yet.
 */
export type Document = Array<Block>;

/**
 * The calls of one tool and program that a trace has no room for, added up.
 */
export type DroppedCalls = { toolName: ToolName, family: Family, callCount: number, failureCount: number, callMs: number, program?: Program, };

/**
 * A call of an earlier task, with the facts by which to compare it. It has no `sequence`, so no flag can name it.
 */
export type EarlierCallFacts = {
/**
 * It is 1 for the task just before.
 */
tasksAgo: number, toolName: ToolName, kind?: KnownTool, program?: Program, input?: number, work?: number, target?: number, fileKind?: FileKind, readOffset?: number, readLimit?: number, result?: number, tokens?: number, failure?: Failure, operation: Operation, durationMs: number, mutates: boolean, changesSources: boolean, isError: boolean, };

/**
 * The entries that Pi has added to its session since the last time.
 */
export type Entries = { lines: Array<string>,
/**
 * The mode that they were added under.
 */
mode: Mode, };

/**
 * Where the process runs. JavaScript says, because a worker thread's environment is its own.
 */
export type Environment = { cwd: string, home?: string,
/**
 * As configured, so perhaps relative.
 */
agentDir: string,
/**
 * What Pi says, which it may say without having asked.
 */
isProjectTrusted: boolean,
/**
 * Pi was started with `--approve`.
 */
isProjectApproved: boolean,
/**
 * The variables whose names start with `PI_`, and those that say where other agents keep their logs.
 */
env: Record<string, string | undefined>, };

/**
 * One metric's means per task, and the 95% interval of the candidate less the baseline.
 */
export type Estimate = { baseline: number, candidate: number, difference: number,
/**
 * Where no verdict is possible, this is the widest range that the units allow.
 */
interval: [number, number], verdict: Verdict, };

/**
 * One trace as a flat row. Every row has every column, so what a task lacks is null.
 */
export type EvalSummary = {
/**
 * The task's length, less any stretch that cannot have been work.
 */
task_wall_ms: number,
/**
 * The time during which at least one call ran.
 */
tool_wall_ms: number,
/**
 * The calls' durations added up, so overlapping calls each count.
 */
tool_call_ms: number,
/**
 * The time during which at least one flagged call ran.
 */
suspected_tool_waste_ms: number,
/**
 * How many calls were made.
 */
tool_calls: number,
/**
 * How many of the calls failed.
 */
tool_failures: number,
/**
 * The version of the guidance that the agent was given.
 */
tool_policy_version: string | null,
/**
 * The rules in that guidance.
 */
tool_policy_rule_ids: Array<RuleId>, task_id: Id, session_id: Id, case_id: CaseId | null, outcome: Outcome, score: number | null, turns: number | null, model_wall_ms: number | null, user_wait_ms: number | null, model_waste_ms: number | null, avoidable_ms: number, input_tokens: number | null, output_tokens: number | null, reasoning_tokens: number | null, cache_read_tokens: number | null, cache_write_tokens: number | null, cost_usd: Usd | null, };

/**
 * Why a call failed.
 */
export type Failure = "text-not-found" | "text-not-unique" | "file-changed" | "file-not-read" | "no-change" | "invalid-input" | "program-missing" | "path-missing" | "timeout" | "aborted" | "refused" | "exit" | "other";

/**
 * What a call works on.
 */
export type Family = "repository" | "web" | "database" | "issues" | "process" | "test" | "shell" | "other";

/**
 * What a file is to its project, as far as its path tells.
 */
export type FileKind = "source" | "test" | "docs" | "config" | "generated" | "other";

/**
 * Which of the tasks count.
 */
export type Filter = {
/**
 * Only the tasks that ended since then: `today`, `yesterday`, a length of time, or a date.
 */
since?: string,
/**
 * Only the tasks that ended before then. A day is included.
 */
until?: string,
/**
 * Only the tasks of the projects that have this in their path.
 */
project?: string,
/**
 * Only the tasks of the sessions whose ids begin with this.
 */
session?: string,
/**
 * Only the tasks whose model, the one that took longest, has this in its name.
 */
model?: string, };

/**
 * Some calls that a detector takes to be avoidable, with their time.
 */
export type Finding = { code: Code,
/**
 * The same as the code.
 */
signature: Code, confidence: Confidence, callSequences: Array<number>,
/**
 * The tools' share of its time.
 */
suspectedWasteMs: number,
/**
 * The rule of its detector, and that rule's text.
 */
guidanceId: RuleId, guidance: string,
/**
 * The model's share of its time.
 */
modelWasteMs?: number, wasteUsd?: Usd,
/**
 * In place of `wasteUsd` where the log has no prices: its part of what the task's turns cost.
 */
costShare?: number,
/**
 * The turns that are charged, whole or for their round trip.
 */
turnSequences?: Array<number>,
/**
 * The calls that explain it and are not charged, such as the first run of a repeat.
 */
relatedSequences?: Array<number>,
/**
 * What the results that it is charged for added to the context.
 */
resultTokens?: number,
/**
 * How many more of its kind the trace has no room for. Their price is included in its own.
 */
foldedCount?: number, };

/**
 * A Local Fingerprint: HMAC-SHA-256 of a tool's name and input, under a key that dies with the process.
 */
export type Fingerprint = string;

/**
 * A run that has a result.
 */
export type FinishedRun = { caseId: string, score?: number, folder: string,
/**
 * The session that was given the prompt. Any other in the folder is a subagent's.
 */
sessionId: string, };

/**
 * What a detector says of a task. Every list holds sequences, and the engine works out the cost.
 */
export type Flag = { confidence: Confidence,
/**
 * The calls that failed or were needless, which are charged their tool time.
 */
calls?: Array<number>,
/**
 * The calls whose results need not have entered the context. They are charged what carrying those cost, in
 * later tasks too.
 */
results?: Array<number>,
/**
 * The turns that were needless as a whole. The `turn` of a call that has none is passed over.
 */
turns?: Array<number | undefined>,
/**
 * The turns of which only the fixed cost was needless.
 */
roundTrips?: Array<number | undefined>,
/**
 * The calls that explain it and are not charged. An earlier task's call has no sequence, and is passed over.
 */
related?: Array<number | undefined>,
/**
 * Those of `calls` that would have taken as long anyway, and so are not charged their tool time.
 */
spared?: Array<number>, };

/**
 * The parts of the footer that come from the engine.
 */
export type Footer = {
/**
 * The most urgent one.
 */
hint: string | null, longCall: string | null,
/**
 * The context's size, and what a turn now costs.
 */
context: string | null,
/**
 * The running task's figures so far.
 */
progress: string | null,
/**
 * The hints that are worth a notice too.
 */
notices: Array<Notice>,
/**
 * How soon the cache will run out, which may call for a hint.
 */
coldInMs: number | null, };

/**
 * What only the extension knows.
 */
export type FooterRequest = {
/**
 * How long the running task has lasted, if there is one.
 */
offsetMs?: number,
/**
 * The `cost` of Pi's current model.
 */
price?: unknown,
/**
 * How long it says that its ordinary cache lives.
 */
cacheLifeMs?: number,
/**
 * The user has chosen it since the latest turn, which another model took.
 */
isNewModel?: boolean, };

/**
 * The options of `formatAnalysis`.
 */
export type FormatRequest = { audience: Audience, title?: string, };

/**
 * As Core v1's row, with the model's share.
 */
export type FullFindingRow = { modelWasteMs?: number, wasteUsd?: Usd, code: Code, signature: Code, confidence: Confidence, guidanceId: RuleId, guidance: string, taskCount: number, occurrenceCount: number, totalWasteMs: number, lastSeenAt: Moment, };

/**
 * What a gate holds against the tasks, in sentences. It passes only if both lists are empty.
 */
export type GateResult = { breaches: Array<string>,
/**
 * Why it could not judge.
 */
unjudged: Array<string>, };

/**
 * What a report is divided by.
 */
export type Grouping = "day" | "week" | "project" | "session" | "model" | "thinking" | "agent" | "source" | "file" | "command" | "failure";

/**
 * The lines that Coach Mode adds to the system prompt.
 */
export type Guidance = {
/**
 * Empty when no rule is chosen.
 */
text: string, policyVersion: PolicyVersion, rules: Array<ChosenRule>, };

/**
 * Lab's own options, not yet checked.
 */
export type HarnessOptions = { caseId?: string,
/**
 * From the name of one of the harness's tools to the name of a known tool that does the same.
 */
tools?: Record<string, string>, testCommands?: Array<string>, readOnlyCommands?: Array<string>, userTools?: Array<string>, };

/**
 * What the engine says to a set's host.
 */
export type HostMessage = { "type": "check", task: TaskFacts, } | { "type": "fault", code: Code, cause: string, };

/**
 * A task or session id: 1 to 128 letters, digits, underscores or hyphens.
 */
export type Id = string;

/**
 * Where to look for sessions, besides Pi's usual folder.
 */
export type ImportRequest = {
/**
 * The running session's folder, which `--session-dir` may have put anywhere.
 */
sessionDir: string, };

/**
 * What an import did.
 */
export type Imported = {
/**
 * How many tasks it took, and why it took no others.
 */
lines: Array<string>, };

/**
 * The one source that a prompt explicitly asks for.
 */
export type Intent = "repository" | "web" | "database";

/**
 * Why a value was refused as a trace, or that it had to be changed.
 */
export type Issue = "invalid-trace" | "unsupported-schema" | "normalized-trace" | "inconsistent-trace";

/**
 * What a known tool is for.
 */
export type KnownTool = "shell" | "powershell" | "opaque-shell" | "read" | "list" | "search" | "edit" | "write" | "mcp-proxy" | "web-search" | "web-fetch" | "subagent" | "question" | "poll" | "script" | "bookkeeping";

/**
 * Something that the figures should hold and don't, so that a gate can't rely on them.
 */
export type Lack = "input" | "findings";

/**
 * Where a setting came from.
 */
export type Layer = "default" | "user" | "project" | "environment";

/**
 * The turns of one task that were priced alike, or what one model was used for outside the task's turns.
 */
export type LedgerRow = { turnCount: number,
/**
 * The time in those turns while no tool ran.
 */
modelMs: number,
/**
 * Only a row of what was used outside the turns has one.
 */
purpose?: Purpose, model?: ModelName, thinkingLevel?: ThinkingLevel, serviceTier?: ServiceTier,
/**
 * Its turns were all past a step in the model's price, at about this size of the context.
 */
aboveTokens?: number, usage?: Usage,
/**
 * The part of the cache writes that was to be kept for an hour, which costs more.
 */
longWriteTokens?: number,
/**
 * The parts of `usage.costUsd`, where the log gives them.
 */
costs?: Costs, sources?: Array<SourceTokens>,
/**
 * The part of the sources that earlier tasks had put into the context.
 */
earlier?: SentTokens, };

/**
 * The tasks that a paired design found no partner for.
 */
export type LeftOut = {
/**
 * Up to 100 of their task ids.
 */
taskIds: Array<Id>,
/**
 * A task that has a case id is named by that instead.
 */
caseIds?: Array<CaseId>, baseline: number, candidate: number, };

/**
 * Something that Pi has told the extension of. Every `input` crosses in packed form.
 */
export type LiveEvent = { "type": "call-started", id: string, parentId?: string, name: string, tool: LiveTool, input: string, } | { "type": "call-returned", id: string, input: string, } | { "type": "call-ended", id: string, result: ResultExcerpt, isError: boolean,
/**
 * Pi's own measure of the execution. It is absent if the tool never ran.
 */
durationMs?: number,
/**
 * The result's details hold a diff, as they do when an edit has been made.
 */
hasDiff?: boolean, } | { "type": "dialog-opened" } | { "type": "dialog-closed" } | { "type": "turn-started" } | { "type": "turn-ended", response: LiveResponse, } | { "type": "compaction-started" } | { "type": "compaction-ended" };

/**
 * What is kept of a finished response.
 */
export type LiveResponse = { stopReason?: string,
/**
 * Only its start, which tells an abort from an error.
 */
errorMessage?: string, model?: string,
/**
 * The model that answered, where a router chose it.
 */
responseModel?: string, thinkingLevel?: string, usage?: PiUsage,
/**
 * Pi's own measure of the response.
 */
durationMs?: number, thinkingChars: number, proseChars: number, };

/**
 * What Pi's tool registry says of a tool.
 */
export type LiveTool = { isRegistered: boolean,
/**
 * Pi's own implementation, not an extension's of the same name.
 */
isBuiltIn: boolean, readOnlyHint?: boolean, };

/**
 * A figure of a task. A task that was recorded without turns or prices lacks those that rest on them.
 */
export type Metric = "activeMs" | "taskWallMs" | "toolWallMs" | "suspectedWasteMs" | "callCount" | "completedRate" | "modelWallMs" | "avoidableMs" | "turnCount" | "costUsd" | "score";

/**
 * Why a turn may not have found its context in the cache.
 */
export type MissCause = "idle" | "model" | "thinking" | "prefix" | "unknown";

/**
 * What Tooltime did while a task ran. The words are in code-point order, as an analysis lists them.
 */
export type Mode = "analytics" | "coach" | "off";

export type ModeRow = { mode: Mode, taskCount: number, taskWallMs: number, toolWallMs: number, toolCallMs: number, suspectedWasteMs: number, };

/**
 * A model's name without its provider or path: at most 80 of `[A-Za-z0-9._:@+-]`.
 */
export type ModelName = string;

/**
 * What the model's time went on. The split within a turn is an estimate, from the sizes of its output.
 */
export type ModelParts = {
/**
 * The fixed cost of each turn.
 */
roundTripMs: number, thinkingMs: number,
/**
 * Writing edits and files.
 */
editMs: number, otherCallMs: number, proseMs: number,
/**
 * Turns that ended in an error or were aborted.
 */
failedMs: number, };

export type ModelRow = { model: string, turnCount: number, modelMs: number, medianTurnMs: number, usage?: Usage, };

/**
 * The size of one model's context window.
 */
export type ModelWindow = {
/**
 * As Pi's settings name the model: `provider/modelId`.
 */
route: string, tokens: number, };

/**
 * A wall-clock time from year 0 to 9999, written as JavaScript's `toISOString` writes it.
 */
export type Moment = string;

/**
 * The two splits, for programs.
 */
export type MoneySplits = { byPrice: ByPrice, bySource: Array<SourceRow>, earlierTasksUsd: Usd, };

/**
 * A hint in full.
 */
export type Notice = { kind: string, text: string, };

/**
 * What a call does.
 */
export type Operation = "read" | "search" | "analyze" | "mutate" | "interact" | "query" | "request" | "command" | "test-targeted" | "test-full" | "report" | "unknown";

/**
 * Why a rule is in the guidance.
 */
export type Origin = "observed" | "baseline";

/**
 * How a task ended.
 */
export type Outcome = "completed" | "error" | "aborted";

/**
 * How the output is wanted.
 */
export type OutputFormat = { "type": "text", width: number, } | { "type": "json" } | { "type": "csv" };

/**
 * Time or money that the provider or the user's own set-up cost. The agent could not have avoided it.
 */
export type Overhead = { code: Code, callSequences: Array<number>, turnSequences: Array<number>, ms: number,
/**
 * As a finding's.
 */
foldedCount?: number, usd?: Usd,
/**
 * As a finding's.
 */
costShare?: number,
/**
 * Why the cache was missed, if that is what it is about.
 */
cause?: MissCause,
/**
 * How long the cache had lain unused, if that was the cause.
 */
idleMs?: number,
/**
 * The size of the context above which it is paid, if it is a surcharge.
 */
aboveTokens?: number, };

export type OverheadRow = { code: Code, taskCount: number, occurrenceCount: number, totalMs: number, totalUsd?: Usd, causes?: Array<CauseRow>, };

/**
 * Costs in dollars, as Pi reports them.
 */
export type PiCost = { input?: number, cacheRead?: number, cacheWrite?: number, output?: number, total?: number, };

/**
 * Where Pi keeps the running session.
 */
export type PiLog = { "file": string } | { "lines": Array<string> };

/**
 * Token counts and costs, as Pi reports them.
 */
export type PiUsage = { input?: number, output?: number, reasoning?: number, cacheRead?: number, cacheWrite?: number,
/**
 * The part of the writes that is kept for an hour.
 */
cacheWrite1h?: number, cost?: PiCost, };

/**
 * One part of the stream.
 */
export type Piece = string | { warnings: Array<string>, error: QueryError | null, };

/**
 * What the user's own files say of the repository.
 */
export type Plan = { guidance: Guidance,
/**
 * What the user has told Pi, if anything.
 */
isTrusted: boolean | null, };

/**
 * An experiment that is about to begin. The environment's `cwd` is its repository.
 */
export type PlanRequest = { setup: Setup,
/**
 * Whether the user's history is to be read for Coach Mode's rules.
 */
readsHistory: boolean,
/**
 * This and `html` are only checked, so that a slip in them is not found after the last run.
 */
failOn?: string, html?: string,
/**
 * The files that the page must not overwrite.
 */
inputs: Array<string>, };

/**
 * The baseline against those of the candidate's tasks that ran under one policy.
 */
export type PolicyContrast = { policyVersion: PolicyVersion, design: Design,
/**
 * The counts are of tasks, without subagents, and include those that were left out.
 */
baselineCount: number, candidateCount: number,
/**
 * Model time, turns, cost and score are absent unless both sides have tasks that record them.
 */
metrics: Record<Exclude<Metric, "modelWallMs" | "turnCount" | "costUsd" | "score">, Estimate> & Partial<Record<Metric, Estimate>>,
/**
 * What the intervals rest on: pairs, or sessions.
 */
units: Sides<number>, };

/**
 * Stands for the exact text of some guidance: 6 to 64 hex digits.
 */
export type PolicyVersion = string;

/**
 * The part of a call likeliest to have taken its time.
 * Traces store these words: add, never rename.
 */
export type Program = "shell builtin" | "sleep" | "head" | "tail" | "wc" | "sort" | "text tool" | "system info" | "cat" | "ls" | "sed" | "awk" | "jq" | "diff" | "ps" | "file tool" | "mkdir" | "mv" | "kill" | "patch" | "git" | "git status" | "git diff" | "git log" | "git show" | "git add" | "git checkout" | "git stash" | "rm" | "cp" | "tree" | "lsof" | "tmux" | "grep" | "rg" | "ag" | "fd" | "git grep" | "ast-grep" | "find" | "du" | "git commit" | "git merge" | "git rebase" | "sqlite3" | "redis-cli" | "systemctl" | "journalctl" | "curl" | "wget" | "httpie" | "network tool" | "psql" | "mysql" | "mongosh" | "duckdb" | "database client" | "tar" | "zip" | "gh" | "glab" | "docker" | "kubectl" | "npm" | "pnpm" | "yarn" | "bun" | "deno" | "pip" | "uv" | "poetry" | "conda" | "cargo" | "go" | "bundle" | "composer" | "cargo fmt" | "gofmt" | "ruff" | "black" | "biome" | "shellcheck" | "other" | "script" | "python" | "node" | "ruby" | "perl" | "php" | "java" | "npx" | "project binary" | "git push" | "git pull" | "git fetch" | "ssh" | "scp" | "rsync" | "aws" | "gcloud" | "az" | "helm" | "prettier" | "flake8" | "prisma" | "alembic" | "manage.py" | "rails" | "artisan" | "supabase" | "wrangler" | "vercel" | "database dump" | "docker exec" | "tsc" | "eslint" | "mypy" | "pyright" | "pylint" | "rubocop" | "phpstan" | "golangci-lint" | "go vet" | "pre-commit" | "esbuild" | "c compiler" | "rustc" | "javac" | "npm run" | "pnpm run" | "yarn run" | "bun run" | "npm run lint" | "pnpm lint" | "yarn lint" | "go run" | "git clone" | "just" | "mise" | "task" | "task runner" | "rake" | "mix" | "dart" | "zig" | "cmake" | "meson" | "ffmpeg" | "latex" | "jupyter" | "playwright" | "docker run" | "docker compose" | "terraform" | "ansible" | "huggingface-cli" | "dev server" | "npm install" | "pnpm install" | "yarn install" | "bun install" | "pip install" | "uv install" | "poetry install" | "bundle install" | "composer install" | "go mod" | "apt" | "brew" | "nix" | "rustup" | "npm run build" | "pnpm build" | "yarn build" | "bun build" | "vite" | "webpack" | "next" | "turbo" | "nx" | "cargo build" | "cargo check" | "cargo clippy" | "cargo run" | "go build" | "make" | "ninja" | "mvn" | "gradle" | "sbt" | "bazel" | "dotnet" | "dotnet build" | "swift" | "xcodebuild" | "flutter" | "docker pull" | "npm run check" | "pnpm check" | "yarn run check" | "npm test" | "pnpm test" | "yarn test" | "bun test" | "node --test" | "deno test" | "jest" | "vitest" | "mocha" | "playwright test" | "cypress" | "pytest" | "unittest" | "tox" | "nox" | "manage.py test" | "cargo test" | "cargo nextest" | "go test" | "mvn test" | "gradle test" | "sbt test" | "bazel test" | "dotnet test" | "rspec" | "rails test" | "rake test" | "phpunit" | "pest" | "mix test" | "swift test" | "xcodebuild test" | "dart test" | "flutter test" | "ctest" | "make test" | "test script" | "test runner" | "subagent" | "docker build" | "cargo install" | "cargo bench" | "gh watch";

export type ProgramRow = { program: string, callCount: number, callMs: number, };

/**
 * What Pi's session tells of the prompt that the provider has cached.
 */
export type PromptCache = {
/**
 * Pi sends the model a change of the system prompt as a later message, which leaves the cache alone.
 */
takesPatches: boolean,
/**
 * Since this model was last sent the context. There is none if it never was, or not since a compaction.
 */
idleMs?: number, isLongLived: boolean,
/**
 * The lifetime that the model declares.
 */
lifeMs?: number,
/**
 * The section of the system prompt that holds our guidance.
 */
section?: string, };

/**
 * What the model was used for, outside the turns of a task.
 */
export type Purpose = "compaction" | "cache-warming" | "tool" | "other";

/**
 * One question, whether it was asked on the command line or inside Pi.
 */
export type Query = { source: TaskSource, filter: Filter, view: View, };

/**
 * Why a query has no output.
 */
export type QueryError = { "kind": "usage", "message": string } | { "kind": "noTasks", "message": string };

/**
 * What `/tooltime` asks.
 */
export type Question = { view: View,
/**
 * `project`, `session`, `all`, a day, or a length of time back from now.
 */
scope?: string,
/**
 * As on the command line. Its period goes before that of the scope.
 */
filter?: Filter,
/**
 * The report is to be written as a web page.
 */
wantsPage?: boolean,
/**
 * The running session's folder.
 */
sessionDir: string,
/**
 * For a view of one task, which shows its prompt, commands and file names.
 */
ownSession?: PiLog,
/**
 * For the view of the guidance.
 */
cache?: PromptCache, };

/**
 * How much of a subscription's allowance was used, by the latest word of Codex's provider.
 */
export type RateLimit = { at: Moment, usedPercent: number,
/**
 * The period that the allowance is for.
 */
windowMinutes: number, };

/**
 * Core v1's options for a recorder, and lab's own.
 */
export type RecorderRequest = { options: UncheckedRecorderOptions,
/**
 * What `buildGuidance` gave.
 */
guidance?: unknown, };

/**
 * The settings of Remote Export.
 */
export type Remote = { enabled: boolean, endpoint: string | null, timeoutMs: number, };

/**
 * What is asked of a report.
 */
export type ReportOptions = { by?: Grouping,
/**
 * How many of those groups the text shows.
 */
limit?: number,
/**
 * Limits for each task, as `NAME=LIMIT` with commas between them.
 */
budget?: string, html?: string,
/**
 * Whether the page may hold commands, paths and prompts.
 */
withCommands?: boolean, };

/**
 * A result as it arrives from JavaScript.
 */
export type ResultExcerpt = { form: ResultForm,
/**
 * A text's head and tail, joined; or data in packed form, which is empty if the data was too large.
 */
text: string,
/**
 * The length of the whole text.
 */
length: number, };

/**
 * What kind of JavaScript value a tool gave back.
 */
export type ResultForm = "text" | "data" | "unreadable";

/**
 * All that a trace keeps of a result.
 */
export type ResultKind = "nonempty" | "empty" | "error" | "unknown";

/**
 * One line of advice for the model.
 */
export type RuleDeclaration = { id: string,
/**
 * Leave it out to share the rule of a bundled set.
 */
text?: string, };

/**
 * The name of a Guidance Rule, such as `avoid-repeat`.
 */
export type RuleId = string;

/**
 * Where one run's logs are.
 */
export type RunLogs = { folder: string,
/**
 * The session that was given the prompt. Any other in the folder is a subagent's.
 */
sessionId: string, };

/**
 * How far a search, a file tool or a test run reaches.
 */
export type Scope = "targeted" | "project" | "outside" | "root" | "full" | "unknown";

/**
 * Tokens that were sent, by whether they were read from the cache.
 */
export type SentTokens = { cachedTokens?: number, freshTokens?: number, };

/**
 * A way of being served that has a price of its own.
 */
export type ServiceTier = "priority" | "flex" | "fast";

/**
 * The state of the store.
 */
export type SessionStatus = { store: string, taskCount: number, droppedCallCount: number,
/**
 * Whether the store holds more than the `task_count` that Coach Mode goes by.
 */
hasOlderTasks: boolean, importHint: string | null, };

/**
 * One stretch that was cut out.
 */
export type SetAside = {
/**
 * Where it was cut out.
 */
offsetMs: number, ms: number, };

/**
 * One version of a group of detectors, without their functions.
 */
export type SetDeclaration = {
/**
 * Small letters, digits and hyphens.
 */
name: string, version: number,
/**
 * `experimental`, unless it is given.
 */
status?: Status, summary?: string, detectors: Array<DetectorDeclaration>, };

/**
 * One version of a detector set, as `name@version`. The set need not be in this build.
 */
export type SetId = string;

/**
 * One version of a detector set.
 */
export type SetInfo = { id: SetId, name: string, version: number, status: Status,
/**
 * Whether it runs when nothing is selected.
 */
default: boolean,
/**
 * Whether it is part of `recommended`, which is the default selection.
 */
recommended: boolean, summary: string, detectors: Array<DetectorInfo>, };

/**
 * Which detector sets are wanted.
 */
export type SetNames = {
/**
 * Without any, the default sets are meant.
 */
names?: Array<string>, };

/**
 * A value for `reserveTokens`, and the case for it.
 */
export type Setting = { atTokens: number, reserveTokens: number,
/**
 * What it would have saved, and what that assumes.
 */
reason: string, };

/**
 * What only the extension knows.
 */
export type SettingRequest = {
/**
 * Pi's current model.
 */
model: ModelWindow,
/**
 * The running session's folder.
 */
sessionDir: string, };

/**
 * A config, as far as JavaScript needs it.
 */
export type Settings = { mode: Mode, modeLayer: Layer, retentionDays: number | null, maxTasks: number | null, maxCallsPerTask: number, slowCallMs: number, detectorSets: Array<SetId>, detectorModules: Array<string>, thresholds: Thresholds, coachHoldoutPercent: number, remote: Remote,
/**
 * Each file that was looked for, with what came of it.
 */
files: Array<string>, warnings: Array<string>, };

/**
 * Where a query's config comes from.
 */
export type Setup = { environment: Environment,
/**
 * Detector sets, in place of the config's.
 */
sets?: string,
/**
 * The sets of `--detectors`, which join the config's unless there is `sets`.
 */
addedSets?: Array<string>,
/**
 * What is known to be missing before anything is read.
 */
lacks?: Array<Lack>,
/**
 * Config keys that stand in for the user's file and variables, since a library reads neither.
 */
settings?: object, };

/**
 * One value for each cohort.
 */
export type Sides<T> = { baseline: T, candidate: T, };

/**
 * Where a trace came from, when it was not recorded live.
 */
export type Source = "pi-session" | "claude-code-session" | "codex-session";

export type SourceRow = {
/**
 * `start`, `prompt`, `own-output`, `summary`, `result:TOOL`, `writing` or `other`.
 */
source: string, usd: Usd, tokens: number, };

/**
 * How many tokens of one source the turns were sent. A token counts again for each turn.
 */
export type SourceTokens = { source: ContextSource,
/**
 * The tool of a result, or the part of the start.
 */
name?: ToolName, program?: Program,
/**
 * Those that were read from the cache.
 */
cachedTokens?: number, freshTokens?: number, };

/**
 * What some runs have taken, with their subagents.
 */
export type Spending = { taskCount: number, costUsd: Usd, unpricedTokens: number,
/**
 * Those after which the work went on.
 */
compactionCount: number,
/**
 * In words, for a line of progress.
 */
activeTime: string, };

/**
 * Runs to add up, whether they have ended or not.
 */
export type SpendingRequest = { setup: Setup, runs: Array<RunLogs>, };

/**
 * Whether a set may still change. A stable version keeps its codes, rules and triggers for good.
 */
export type Status = "stable" | "experimental";

/**
 * What only the extension knows.
 */
export type StatusRequest = {
/**
 * The running session's folder.
 */
sessionDir: string, };

/**
 * Why a response ended.
 */
export type StopReason = "tool-use" | "stop" | "length" | "error" | "aborted";

/**
 * Which traces to stream.
 */
export type StreamRequest = { setup: Setup, source: TaskSource, filter: Filter,
/**
 * Whether a line holds a task's facts, in place of its trace.
 */
facts?: boolean,
/**
 * Whether each file gets a warning of its own, however many have the same problem.
 */
everyWarning?: boolean, };

/**
 * A role; the terminal or Pi's theme picks the colour.
 */
export type Style = "plain" | "strong" | "dim" | "accent" | "warning";

/**
 * How the running task has ended.
 */
export type TaskEnd = { outcome: Outcome, wallMs: number,
/**
 * In milliseconds since the epoch.
 */
completedAt: number, };

/**
 * An event, and how long after the start of the task it came.
 */
export type TaskEvent = { event: LiveEvent, offsetMs: number, };

/**
 * One task, as a detector sees it. What isn't known is absent.
 */
export type TaskFacts = {
/**
 * The one source that the prompt asks for.
 */
intent?: Intent,
/**
 * As `intent`, but a URL alone is none.
 */
wordedIntent?: Intent, taskWallMs: number,
/**
 * From this length on, a call counts as slow.
 */
slowCallMs: number,
/**
 * The fixed cost of one of this task's turns.
 */
roundTripMs: number,
/**
 * What each token of output adds to a turn.
 */
msPerToken?: number,
/**
 * The `startOffsetMs` and `durationMs` of each.
 */
compactions: Array<CompactionFacts>,
/**
 * In order. There are none if the task was recorded without turns.
 */
turns: Array<TurnFacts>,
/**
 * The calls that ran, in start order.
 */
calls: Array<CallFacts>,
/**
 * Every call, with those that were refused, malformed or never answered.
 */
allCalls: Array<CallFacts>,
/**
 * Of the session's latest 200 calls from earlier tasks, those that were still in the context when this one began, oldest first.
 */
earlierCalls: Array<EarlierCallFacts>, };

/**
 * What tasks are ranked by. `time` is active time.
 */
export type TaskOrder = "time" | "cost" | "avoidable";

/**
 * What a harness says of a task as it finishes it.
 */
export type TaskResult = { score?: number, };

/**
 * Where the tasks come from.
 */
export type TaskSource = { "type": "paths", paths: Array<string>, } | { "type": "sessions", allProjects: boolean, agent?: string, } | { "type": "store", allProjects: boolean, };

/**
 * A run of the agent that is about to begin.
 */
export type TaskStart = { mode: Mode,
/**
 * The side that the session has drawn, or has from its parent.
 */
arm?: Arm,
/**
 * A run that is not recorded may still be coached.
 */
isRecorded: boolean,
/**
 * Another Pi session has started this one.
 */
isSubagent?: boolean, prompt?: string, cache?: PromptCache,
/**
 * In milliseconds since the epoch.
 */
startedAt: number, };

/**
 * How hard the model was asked to think.
 */
export type ThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/**
 * How much evidence promotes a rule, and how much room the guidance has.
 */
export type Thresholds = { minTasks: number, minTotalDurationMs: number, maxPromptChars: number, maxPromptRules: number, includeBaselineGuidance: boolean, };

/**
 * A tool's name if it is a plain identifier, `[a-z][a-z0-9_-]{0,63}`; else a fixed label.
 */
export type ToolName = string;

export type ToolRow = { toolName: string, callCount: number, failureCount: number, callMs: number, };

/**
 * One task, from its prompt until the agent has settled. All times are whole milliseconds.
 */
export type Trace = { schemaVersion: 1, taskId: Id, sessionId: Id, startedAt: Moment, completedAt: Moment, outcome: Outcome, mode: Mode, intent?: Intent, policyVersion?: PolicyVersion, injectedRuleIds: Array<RuleId>, taskWallMs: number,
/**
 * The time during which at least one tool ran.
 */
toolWallMs: number,
/**
 * The sum of the calls, which counts overlap again.
 */
toolCallMs: number,
/**
 * The time during which at least one flagged call ran.
 */
suspectedWasteMs: number, calls: Array<Call>, findings: Array<Finding>, droppedCallCount: number,
/**
 * The sets that judged it.
 */
detectorSets?: Array<SetId>,
/**
 * The time spent waiting for a person while neither a tool nor the model worked.
 */
userWaitMs?: number,
/**
 * The stretches that cannot have been work, in order. They are no part of `taskWallMs`.
 */
setAside?: Array<SetAside>, source?: Source, arm?: Arm,
/**
 * Another agent's call started this task.
 */
subagent?: boolean,
/**
 * It is no task, and only holds what its session spent between two tasks or after the last.
 */
betweenTasks?: boolean,
/**
 * A harness's own name for the case.
 */
caseId?: CaseId,
/**
 * A harness's own measure of the result.
 */
score?: number,
/**
 * It counts every turn, stored or not.
 */
turnCount?: number,
/**
 * The time in turns while no tool ran.
 */
modelWallMs?: number,
/**
 * The model's time in all findings together. A turn counts once, at its largest charge.
 */
modelWasteMs?: number,
/**
 * What the turns used, with compactions and tools.
 */
usage?: Usage,
/**
 * The turns that are stored. There are none in a trace that was recorded without them.
 */
turns?: Array<Turn>, overheads?: Array<Overhead>,
/**
 * What its turns paid for results that findings of earlier tasks had named.
 */
carriedWaste?: Array<CarriedWaste>,
/**
 * The totals of the calls in `droppedCallCount`.
 */
droppedCalls?: Array<DroppedCalls>,
/**
 * All of `usage`, `turnCount` and `modelWallMs`, by model.
 */
ledger?: Array<LedgerRow>, };

/**
 * One response, whether or not it succeeded.
 */
export type Turn = {
/**
 * Start order, from 1.
 */
sequence: number, startOffsetMs: number, durationMs: number, stopReason: StopReason, model?: ModelName, thinkingLevel?: ThinkingLevel, usage?: Usage,
/**
 * This and the next three are the sizes of its output, by kind. They only serve to share out its time.
 */
thinkingChars?: number,
/**
 * The inputs of its edits and writes.
 */
editChars?: number, otherCallChars?: number, proseChars?: number,
/**
 * The index of the row of its task's ledger that it is counted in.
 */
ledgerRow?: number,
/**
 * What it was sent, by source.
 */
context?: ContextSize,
/**
 * The context was compacted since the turn before.
 */
followsCompaction?: boolean, };

/**
 * What a harness knows of a finished turn, not yet checked.
 */
export type TurnDetails = { model?: string, stopReason?: string, thinkingLevel?: string, usage?: UncheckedUsage, };

/**
 * An event that only lab takes.
 */
export type TurnEvent = { "type": "turn-start" } | { "type": "turn-finish" } & TurnDetails | { "type": "outcome", outcome: string, };

/**
 * One response of the model.
 */
export type TurnFacts = {
/**
 * Start order, from 1. A flag names a turn by it.
 */
sequence: number, startOffsetMs: number, durationMs: number,
/**
 * Its time while no tool ran, which is all that it can be charged.
 */
modelMs: number, stopReason: StopReason,
/**
 * The user or an extension has said something since the turn before.
 */
followsMessage: boolean,
/**
 * The context was compacted since the turn before.
 */
followsCompaction: boolean, model?: ModelName, thinkingLevel?: ThinkingLevel, usage?: Usage,
/**
 * This and the next three are the sizes of its output, by kind.
 */
thinkingChars: number, editChars: number, otherCallChars: number, proseChars: number,
/**
 * What it paid to have the earlier context read again.
 */
roundTripUsd?: Usd,
/**
 * The input of the session's turn before. It is absent at first, and after a compaction.
 */
previousContextTokens?: number,
/**
 * An earlier turn of the session has read from a cache.
 */
sessionUsesCache: boolean,
/**
 * What this turn paid for a token that was not cached.
 */
uncachedTokenUsd?: number,
/**
 * How long it is since the cache was last used, or kept warm.
 */
idleMs?: number,
/**
 * What would explain it, if the turn has missed the cache.
 */
missCause?: MissCause,
/**
 * What the session last paid for a cached token.
 */
cachedTokenUsd?: number, };

/**
 * A caller's options, not yet checked.
 */
export type UncheckedRecorderOptions = { sessionId: string, taskId?: string, cwd: string, home?: string, mode?: string, prompt?: string, intent?: string, slowCallMs?: number, maxCalls?: number,
/**
 * Only lab gives these. Without them the recorder is Core v1's.
 */
harness?: HarnessOptions, };

/**
 * A turn's usage, not yet checked.
 */
export type UncheckedUsage = { inputTokens?: number, outputTokens?: number, reasoningTokens?: number, cacheReadTokens?: number, cacheWriteTokens?: number, costUsd?: number, };

/**
 * What one response used, or many together.
 */
export type Usage = {
/**
 * The input that was neither read from the cache nor written to it.
 */
inputTokens?: number, outputTokens?: number,
/**
 * These are part of the output.
 */
reasoningTokens?: number, cacheReadTokens?: number, cacheWriteTokens?: number, costUsd?: Usd, };

/**
 * An amount in US dollars. The engine holds whole billionths, so that sums don't depend on their order.
 */
export type Usd = number;

/**
 * Where the candidate stands. It is `inconclusive` exactly when the interval includes zero.
 */
export type Verdict = "lower" | "higher" | "inconclusive";

/**
 * What to make of the tasks.
 */
export type View = { "name": "report" } & ReportOptions | { "name": "advice" } | { "name": "today" } | { "name": "analyze" } | { "name": "findings", limit?: number, code?: string, } | { "name": "score", labels: string, } | { "name": "tasks", sort?: TaskOrder, limit?: number, } | { "name": "show",
/**
 * `last`, or the start of a task's id.
 */
task: string,
/**
 * The most steps that get a row of their own.
 */
limit?: number, perfetto?: string, } | { "name": "prompt" } | { "name": "detectors", code?: string, } | { "name": "diff", from: string, to: string, } | { "name": "compare" } & CompareOptions | { "name": "compare-modes" };
