//! A task's facts as JSON: what a detector in JavaScript is given, and a line of `traces --facts`.
//!
//! Each source type is taken apart without `..`, so a new fact doesn't compile until it is given here too.

use foldhash::{HashMap, HashMapExt};
use serde::Serialize;
use ts_rs::TS;

use super::earlier_calls::EarlierCallFacts;
use crate::classify::agents::ToolKind;
use crate::detect::TaskFacts;
use crate::model::Program;
use crate::model::fingerprint::Digest;
use crate::model::names::{Id, ModelName, ToolName};
use crate::model::time::{Moment, Ms};
use crate::model::trace::Call;
use crate::model::turn::Turn;
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{
    Failure, Family, FileKind, Intent, MissCause, Operation, ResultKind, Scope, StopReason, ThinkingLevel,
    vocabulary,
};
use crate::record::{CacheFacts, TaskHeader, TimedCall, TimedTurn};

/// One task, as a detector sees it. What isn't known is absent.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "TaskFacts")]
pub struct Facts<'a> {
    /// The one source that the prompt asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Intent>,
    /// As `intent`, but a URL alone is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    worded_intent: Option<Intent>,
    task_wall_ms: Ms,
    /// From this length on, a call counts as slow.
    slow_call_ms: Ms,
    /// The fixed cost of one of this task's turns.
    round_trip_ms: Ms,
    /// What each token of output adds to a turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    ms_per_token: Option<f64>,
    /// The `startOffsetMs` and `durationMs` of each.
    compactions: Vec<CompactionFacts>,
    /// In order. There are none if the task was recorded without turns.
    turns: Vec<TurnFacts<'a>>,
    /// The calls that ran, in start order.
    calls: Vec<CallFacts<'a>>,
    /// Every call, with those that were refused, malformed or never answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional = false, type = "Array<CallFacts>")]
    all_calls: Option<Vec<CallFacts<'a>>>,
    /// Of the session's latest 200 calls from earlier tasks, those that were still in the context when this one began, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional = false, type = "Array<EarlierCallFacts>")]
    pub(super) earlier_calls: Option<Vec<EarlierCallFacts<'a>>>,
}

/// A time when the context was being compacted.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct CompactionFacts {
    start_offset_ms: Ms,
    duration_ms: Ms,
}

/// One use of a tool. Its digests are numbers from 1 that are equal when their texts are, in one task's facts.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct CallFacts<'a> {
    /// Start order, from 1. A flag names a call by it.
    sequence: u64,
    /// The sequence of the turn that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<u64>,
    /// The sequence of the call that it is nested in.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<u64>,
    start_offset_ms: Ms,
    duration_ms: Ms,
    /// Its length or place is a guess.
    estimated: bool,
    /// Calls with the same number were given equal shares of one measured length.
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<u64>,
    /// The time before and after it in which it was waited for and nothing ran. Hooks work then.
    held_ms: Ms,
    /// Its log doesn't show prompts, so time that seems a hook's may be a person's.
    may_hold_prompt: bool,

    tool_name: &'a ToolName,
    /// What its tool is for, if that is one of the agent's known tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<KnownTool>,
    family: Family,
    operation: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    /// For shell calls and subagents: a name from a fixed table, such as `cargo test`.
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<Program>,
    /// It may have changed something.
    mutates: bool,
    /// As `mutates`, but a linter, a type check, a build or a redirect into a log is no change.
    changes_sources: bool,

    /// A digest of the tool and as much of its input as could be read.
    fingerprint: u32,
    /// A digest of the tool and its whole input.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<u32>,
    /// As `input`, but a command counts without its output filters, `2>&1`, `timeout` or a needless `cd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    work: Option<u32>,
    /// As `work`, and also without a redirect into a log file or the looks at that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    bare_work: Option<u32>,
    /// A digest of the output filters that `work` leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    filters: Option<u32>,
    /// A digest of the file or folder that a file tool was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
    /// The kind of the file that it read, edited or wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_kind: Option<FileKind>,
    /// For an edit or a write: the sequence of a recent change to its file that it replaces a part of, or may.
    #[serde(skip_serializing_if = "Option::is_none")]
    revises: Option<u64>,
    /// The first line that a read asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    read_offset: Option<u64>,
    /// How many lines a read asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    read_limit: Option<u64>,

    /// A digest of the result's head, tail and length; for a failure, without durations, timestamps and random ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result_chars: Option<u64>,
    /// What its result added to the context.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<u64>,
    result_kind: ResultKind,
    /// The tool stopped short of what was asked for, and said so.
    truncated: bool,
    /// The result was empty, or grep's silent exit 1.
    found_nothing: bool,
    is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    /// It was refused, malformed or never answered.
    never_ran: bool,
    /// Some of its time was spent waiting for a person.
    waited_for_user: bool,
    /// It ran into the shell tool's own time limit, and was ended or else left running.
    timed_out: bool,
    /// It lasted as long as the `timeout` program in its command allowed.
    reached_time_limit: bool,
    /// The user cut it off.
    aborted: bool,

    /// Time spent in `sleep` outside a polling loop.
    slept_ms: Ms,
    /// It does nothing but sleep.
    only_sleeps: bool,
    /// A test run with no file or name filter, even if it covers just one package.
    whole_suite: bool,
    /// A test run by a `check` script or its like, or in one command with a commit or a push.
    is_gate: bool,
    /// It polls in a loop, or waits until it is stopped or something else ends.
    watches: bool,
    /// It waits on a development server.
    serves: bool,
    /// It only asks whether programs are there.
    is_probe: bool,
}

/// One response of the model.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct TurnFacts<'a> {
    /// Start order, from 1. A flag names a turn by it.
    sequence: u64,
    start_offset_ms: Ms,
    duration_ms: Ms,
    /// Its time while no tool ran, which is all that it can be charged.
    model_ms: Ms,
    stop_reason: StopReason,
    /// The user or an extension has said something since the turn before.
    follows_message: bool,
    /// The context was compacted since the turn before.
    follows_compaction: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a ModelName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_level: Option<ThinkingLevel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    /// This and the next three are the sizes of its output, by kind.
    thinking_chars: u64,
    edit_chars: u64,
    other_call_chars: u64,
    prose_chars: u64,
    /// What it paid to have the earlier context read again.
    #[serde(skip_serializing_if = "Option::is_none")]
    round_trip_usd: Option<Usd>,
    /// The input of the session's turn before. It is absent at first, and after a compaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_context_tokens: Option<u64>,
    /// An earlier turn of the session has read from a cache.
    session_uses_cache: bool,
    /// What this turn paid for a token that was not cached.
    #[serde(skip_serializing_if = "Option::is_none")]
    uncached_token_usd: Option<f64>,
    /// How long it is since the cache was last used, or kept warm.
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_ms: Option<Ms>,
    /// What would explain it, if the turn has missed the cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    miss_cause: Option<MissCause>,
    /// What the session last paid for a cached token.
    #[serde(skip_serializing_if = "Option::is_none")]
    cached_token_usd: Option<f64>,
}

vocabulary! {
    /// What a known tool is for.
    KnownTool {
        Shell = "shell",
        PowerShell = "powershell",
        /// A shell whose commands are not looked into.
        OpaqueShell = "opaque-shell",
        Read = "read",
        List = "list",
        Search = "search",
        Edit = "edit",
        Write = "write",
        McpProxy = "mcp-proxy",
        WebSearch = "web-search",
        WebFetch = "web-fetch",
        Subagent = "subagent",
        Question = "question",
        Poll = "poll",
        Script = "script",
        Bookkeeping = "bookkeeping",
    }
}

impl KnownTool {
    pub(super) fn of(kind: ToolKind) -> Self {
        match kind {
            ToolKind::Shell => Self::Shell,
            ToolKind::PowerShell => Self::PowerShell,
            ToolKind::OpaqueShell => Self::OpaqueShell,
            ToolKind::Read => Self::Read,
            ToolKind::List => Self::List,
            ToolKind::Search => Self::Search,
            ToolKind::Edit => Self::Edit,
            ToolKind::Write => Self::Write,
            ToolKind::McpProxy => Self::McpProxy,
            ToolKind::WebSearch => Self::WebSearch,
            ToolKind::WebFetch => Self::WebFetch,
            ToolKind::Subagent => Self::Subagent,
            ToolKind::Question => Self::Question,
            ToolKind::Poll => Self::Poll,
            ToolKind::Script => Self::Script,
            ToolKind::Bookkeeping => Self::Bookkeeping,
        }
    }
}

/// Numbers a task's digests in the order that they are met, so that no hash leaves the engine.
pub(super) struct Numbering(HashMap<Digest, u32>);

impl Numbering {
    pub fn of(&mut self, digest: Digest) -> u32 {
        let next = self.0.len() as u32 + 1;
        *self.0.entry(digest).or_insert(next)
    }
}

impl<'a> Facts<'a> {
    /// `allCalls` is left out if it would only repeat `calls`, which halves what must cross.
    pub fn for_host(task: &'a TaskFacts<'a>) -> Self {
        Self::of(task, task.calls.len() != task.all_calls.len())
    }

    fn of(task: &'a TaskFacts<'a>, has_all_calls: bool) -> Self {
        // A call brings about two digests of its own.
        let digest_count = 2 * (task.all_calls.len() + task.earlier_calls.len());
        let mut numbering = Numbering(HashMap::with_capacity(digest_count));
        let mut list = |calls: &'a [crate::detect::CallFacts<'a>]| -> Vec<_> {
            calls.iter().map(|call| CallFacts::of(call, &mut numbering)).collect()
        };
        Self {
            intent: task.intent,
            worded_intent: task.worded_intent,
            task_wall_ms: task.task_wall_ms,
            slow_call_ms: task.slow_call_ms,
            round_trip_ms: task.round_trip_ms,
            ms_per_token: task.ms_per_token,
            compactions: (task.compactions.iter())
                .map(|time| CompactionFacts { start_offset_ms: time.start, duration_ms: time.length() })
                .collect(),
            turns: task.turns.iter().map(TurnFacts::of).collect(),
            calls: list(task.calls),
            all_calls: has_all_calls.then(|| list(task.all_calls)),
            earlier_calls: Some(
                task.earlier_calls.iter().map(|it| EarlierCallFacts::of(it, &mut numbering)).collect(),
            ),
        }
    }
}

/// A line of `traces --facts`: the facts, and the ids by which to join them to the task's trace.
pub fn line(header: &TaskHeader, task: &TaskFacts<'_>) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Line<'a> {
        task_id: &'a Id,
        session_id: &'a Id,
        started_at: Moment,
        #[serde(flatten)]
        facts: Facts<'a>,
    }
    let TaskHeader { task_id, session_id, started_at, .. } = header;
    let line = Line { task_id, session_id, started_at: *started_at, facts: Facts::of(task, true) };
    serde_json::to_string(&line).expect("facts are plain data") + "\n"
}

impl<'a> CallFacts<'a> {
    fn of(call: &'a TimedCall, numbering: &mut Numbering) -> Self {
        let TimedCall {
            ref stored,
            never_ran,
            waited_for_user,
            kind,
            batch,
            input,
            work,
            bare_work,
            filters,
            result,
            result_chars,
            truncated,
            target,
            file_kind,
            revises,
            held_ms,
            may_hold_prompt,
            read_offset,
            read_limit,
            exit_code,
            timed_out,
            reached_time_limit,
            aborted,
            found_nothing,
            slept_ms,
            only_sleeps,
            whole_suite,
            changes_sources,
            watches,
            serves,
            is_probe,
            is_gate,
        } = *call;
        let Call {
            ref tool_name,
            fingerprint,
            family,
            operation,
            scope,
            mutates,
            sequence,
            start_offset_ms,
            duration_ms,
            is_error,
            result_kind,
            estimated,
            program,
            turn,
            parent,
            failure,
            tokens,
        } = *stored;
        let fingerprint = numbering.of(fingerprint.digest());
        let [input, work, bare_work, filters, target, result] =
            [input, work, bare_work, filters, target, result].map(|digest| Some(numbering.of(digest?)));
        Self {
            sequence,
            turn,
            parent,
            start_offset_ms,
            duration_ms,
            estimated,
            batch,
            tool_name,
            kind: kind.map(KnownTool::of),
            family,
            operation,
            scope,
            program,
            mutates,
            changes_sources,
            fingerprint,
            input,
            work,
            bare_work,
            filters,
            target,
            file_kind,
            revises,
            held_ms,
            may_hold_prompt,
            tokens,
            read_offset,
            read_limit,
            result,
            result_chars,
            result_kind,
            truncated,
            found_nothing,
            is_error,
            failure,
            exit_code,
            never_ran,
            waited_for_user,
            timed_out,
            reached_time_limit,
            aborted,
            slept_ms,
            only_sleeps,
            whole_suite,
            is_gate,
            watches,
            serves,
            is_probe,
        }
    }
}

impl<'a> TurnFacts<'a> {
    fn of(turn: &'a TimedTurn) -> Self {
        let TimedTurn { ref stored, model_ms, round_trip_usd, cache, follows_message, .. } = *turn;
        let Turn {
            sequence,
            start_offset_ms,
            duration_ms,
            stop_reason,
            ref model,
            thinking_level,
            usage,
            thinking_chars,
            edit_chars,
            other_call_chars,
            prose_chars,
            ledger_row: _,
            context: _,
            follows_compaction,
        } = *stored;

        let CacheFacts {
            previous_context_tokens,
            session_uses_cache,
            uncached_token_usd,
            cached_token_usd,
            idle_ms,
            miss_cause,
        } = cache;
        Self {
            sequence,
            start_offset_ms,
            duration_ms,
            model_ms,
            stop_reason,
            follows_message,
            follows_compaction,
            model: model.as_ref(),
            thinking_level,
            usage,
            thinking_chars,
            edit_chars,
            other_call_chars,
            prose_chars,
            round_trip_usd,
            previous_context_tokens,
            session_uses_cache,
            uncached_token_usd,
            cached_token_usd,
            idle_ms,
            miss_cause,
        }
    }
}
