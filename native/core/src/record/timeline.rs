//! A finished task before any detector has seen it. No type here can hold raw text.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::Change;
use crate::classify::agents::ToolKind;
use crate::classify::{infer_intent, infer_worded_intent};
use crate::json::Field;
use crate::model::fingerprint::Digest;
use crate::model::interval::Interval;
use crate::model::ledger::{Costs, LedgerRow};
use crate::model::names::{CaseId, Id};
use crate::model::set_aside::SetAside;
use crate::model::text::Carried;
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, Policy};
use crate::model::turn::Turn;
use crate::model::usage::Usd;
use crate::model::vocabulary::{
    Arm, FileKind, Intent, MissCause, Mode, Outcome, ServiceTier, Source, StopReason,
};

pub const MAX_SLOW_CALL_MS: Ms = 3_600_000;

/// The settings that a task is recorded under.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// From this length on, detectors take a call to be slow.
    pub slow_call_ms: Ms,
    /// The most calls, and the most turns, whose details are stored. All of them are counted and judged.
    pub max_calls: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { slow_call_ms: 5_000, max_calls: 500 }
    }
}

/// What is known when a task begins.
#[derive(Clone, Debug)]
pub struct TaskHeader {
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub mode: Mode,
    pub intent: Option<Intent>,
    /// As `intent`, but a URL alone is none.
    pub worded_intent: Option<Intent>,
    pub policy: Option<Policy>,
    pub source: Option<Source>,
    pub arm: Option<Arm>,
    /// Another agent's call started this task.
    pub subagent: bool,
    /// It is no task, and only holds what was spent between two.
    pub between_tasks: bool,
    pub case_id: Option<CaseId>,
    /// The package root records it.
    pub is_core_v1: bool,
    pub limits: Limits,
}

impl TaskHeader {
    /// The header of a task that nothing else is known about.
    pub fn new(task_id: Id, session_id: Id, started_at: Moment, mode: Mode) -> Self {
        let limits = Limits::default();
        Self {
            task_id,
            session_id,
            started_at,
            mode,
            intent: None,
            worded_intent: None,
            subagent: false,
            between_tasks: false,
            is_core_v1: false,
            case_id: None,
            policy: None,
            source: None,
            arm: None,
            limits,
        }
    }

    /// Takes from the prompt the source that it asks for, and nothing else.
    pub fn with_prompt(self, prompt: Option<&str>) -> Self {
        let intent = prompt.and_then(infer_intent);
        let has_url = prompt.is_some_and(|prompt| prompt.contains("://") || prompt.contains("www."));
        Self {
            intent,
            worded_intent: if has_url { prompt.and_then(infer_worded_intent) } else { intent },
            ..self
        }
    }
}

/// How and when a task ended.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub outcome: Outcome,
    pub completed_at: Moment,
    pub wall_ms: Ms,
}

/// A task's calls, turns and waits, placed in time and billed, with every fact that a detector may ask for.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub header: TaskHeader,
    pub ending: Ending,
    /// In order of sequence.
    pub calls: Vec<TimedCall>,
    /// In order of sequence. There are none if the front end knows of no turns.
    pub turns: Vec<TimedTurn>,
    pub compactions: Vec<Interval>,
    /// What was cut out of it, in order.
    pub set_aside: Vec<SetAside>,
    /// In order, each with the number of turns before it.
    pub changes: Vec<(usize, Change)>,
    /// At first only what was used outside the turns. The session adds their rows.
    pub ledger: Vec<LedgerRow>,
    /// The session's latest calls from earlier tasks that were in the context when this one began, oldest first.
    pub earlier_calls: Vec<EarlierCall>,
    /// Its place in its session, from 0.
    pub number: u32,
    /// What its turns paid for each result in their context.
    pub carried: Vec<Carried>,
    pub model_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub user_wait_ms: Ms,
}

impl Timeline {
    /// Adds what was used outside any turn: by a compaction, by a tool, or to keep a cache warm.
    pub fn add_usage(&mut self, row: LedgerRow) {
        add_row(&mut self.ledger, row);
    }

    pub fn turn(&self, sequence: u64) -> Option<&TimedTurn> {
        self.turns.get(sequence.checked_sub(1)? as usize)
    }

    pub fn call(&self, sequence: u64) -> Option<&TimedCall> {
        self.calls.binary_search_by_key(&sequence, |call| call.sequence).ok().map(|index| &self.calls[index])
    }
}

/// A [`Call`] as it will be stored, and the facts about it that are never stored. A digest is absent when
/// it isn't known, and a detector that needs it then abstains.
#[derive(Clone, Debug)]
pub struct TimedCall {
    pub stored: Call,
    /// It was refused, malformed or never answered.
    pub never_ran: bool,
    /// Some of its time was spent waiting for a person.
    pub waited_for_user: bool,
    /// What its tool is for, if that is one of the agent's known tools.
    pub kind: Option<ToolKind>,
    /// Calls with the same number were given equal shares of one measured length.
    pub batch: Option<u64>,
    /// The tool and its whole input; absent if the input was cut short or unreadable.
    pub input: Option<Digest>,
    /// As `input`, but a command counts without its output filters, `2>&1`, `timeout` or a needless `cd`.
    pub work: Option<Digest>,
    /// As `work`, and also without a redirect into a log file or the looks at that file.
    pub bare_work: Option<Digest>,
    /// The output filters that `work` leaves out; absent if there are none.
    pub filters: Option<Digest>,
    /// The bounded result; for a failure, without its durations, timestamps and random ids.
    pub result: Option<Digest>,
    /// The length of the result's text.
    pub result_chars: Option<u64>,
    /// The tool stopped short of what was asked for, and said so.
    pub truncated: bool,
    /// The file or folder that a file tool was given.
    pub target: Option<Digest>,
    /// The kind of the file that it read, edited or wrote.
    pub file_kind: Option<FileKind>,
    /// For an edit or a write: a recent change to its file that it replaces a part of, or may.
    pub revises: Option<u64>,
    /// The time before and after it in which it was waited for and nothing ran. Hooks work then.
    pub held_ms: Ms,
    /// Its log doesn't show prompts, so time that seems a hook's may be a person's.
    pub may_hold_prompt: bool,
    /// The first line that a read asked for, and how many lines.
    pub read_offset: Option<u64>,
    pub read_limit: Option<u64>,
    pub exit_code: Option<i32>,
    /// It ran into the shell tool's own time limit, and was ended or else left running.
    pub timed_out: bool,
    /// It lasted as long as the `timeout` program in its command allowed.
    pub reached_time_limit: bool,
    pub aborted: bool,
    /// The result was empty, or grep's silent exit 1.
    pub found_nothing: bool,
    /// Time spent in `sleep` outside a polling loop.
    pub slept_ms: Ms,
    pub only_sleeps: bool,
    /// A test run with no file or name filter, even if it covers just one package.
    pub whole_suite: bool,
    /// As `mutates`, but a linter, a type check, a build or a redirect into a log is no change.
    pub changes_sources: bool,
    /// It polls in a loop, or waits until it is stopped or something else ends.
    pub watches: bool,
    /// It waits on a development server.
    pub serves: bool,
    /// It only asks whether programs are there.
    pub is_probe: bool,
    /// A test run by a `check` script or its like, or in one command with a commit or a push.
    pub is_gate: bool,
}

impl TimedCall {
    /// The command that it ran, or the file that it was given.
    pub fn subject(&self) -> Option<Digest> {
        if self.kind.is_some_and(ToolKind::is_shell) { self.work } else { self.target }
    }

    pub fn same_input(&self, other: &Self) -> bool {
        self.input.is_some() && self.input == other.input
    }

    pub fn same_result(&self, other: &Self) -> bool {
        self.result.is_some() && self.result == other.result
    }
}

impl Deref for TimedCall {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.stored
    }
}

/// A call of one of the session's earlier tasks. Its sequences are those of that task.
#[derive(Clone, Debug)]
pub struct EarlierCall {
    /// It is 1 for the task just before.
    pub tasks_ago: u32,
    pub call: Arc<TimedCall>,
}

impl Deref for EarlierCall {
    type Target = TimedCall;

    fn deref(&self) -> &TimedCall {
        &self.call
    }
}

/// A [`Turn`] as it will be stored, and the facts about it that are never stored.
#[derive(Clone, Debug)]
pub struct TimedTurn {
    pub stored: Turn,
    /// Its number in its log, by which a later [`Change::Branch`] can name it.
    pub id: u64,
    /// Its length is only the time between two rows of a log.
    pub is_estimated: bool,
    /// The user or an extension has said something since the turn before.
    pub follows_message: bool,
    /// The parts of its cost, if its log gives them.
    pub costs: Option<Costs>,
    /// Its cost comes from the price list. Detectors see that cost, but it is not stored.
    pub is_list_priced: bool,
    /// Its log gives only a total, and the price list says how that divides. The parts are not stored.
    pub is_list_divided: bool,
    pub price_step: Option<PriceStep>,
    /// The part of its cache writes that was to be kept for an hour.
    pub long_write_tokens: u64,
    pub service_tier: Option<ServiceTier>,
    /// Its time while no tool ran, which is all that it can be charged.
    pub model_ms: Ms,
    /// What it paid to have the earlier context read again, which is the price of its round trip.
    pub round_trip_usd: Option<Usd>,
    pub cache: CacheFacts,
}

/// A step in a model's price that a turn was past.
#[derive(Clone, Copy, Debug)]
pub struct PriceStep {
    /// Where no list names the step, this is the largest context that was seen below it.
    pub above_tokens: u64,
    /// What the turn cost beyond its price below the step.
    pub surcharge: Usd,
}

/// What the session knows of the cache at one turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheFacts {
    /// The input of the session's turn before. It is absent at first, and after a compaction.
    pub previous_context_tokens: Option<u64>,
    /// Its model has a cache: this turn or an earlier one has read from it, or written to it.
    pub session_uses_cache: bool,
    /// What this turn paid for a token that was not cached, in dollars.
    pub uncached_token_usd: Option<f64>,
    /// What its model last charged for a cached token, or else what it should.
    pub cached_token_usd: Option<f64>,
    /// How long it is since the cache was last used, or kept warm.
    pub idle_ms: Option<Ms>,
    /// What would explain it, if the turn has missed the cache. A front end sets this if the provider has said.
    pub miss_cause: Option<MissCause>,
}

impl TimedTurn {
    /// A turn that nothing else is known about. A front end fills in what it has seen, but for the sizes of the
    /// calls, which are taken from those calls.
    pub fn new(interval: Interval, stop_reason: StopReason) -> Self {
        let (start_offset_ms, duration_ms) = (interval.start, interval.length());
        Self {
            stored: Turn { start_offset_ms, duration_ms, stop_reason, ..Turn::blank() },
            id: 0,
            follows_message: false,
            is_estimated: false,
            costs: None,
            is_list_priced: false,
            is_list_divided: false,
            price_step: None,
            long_write_tokens: 0,
            service_tier: None,
            model_ms: 0,
            round_trip_usd: None,
            cache: CacheFacts::default(),
        }
    }

    /// It alone, as a row of a ledger.
    pub fn as_row(&self) -> LedgerRow {
        LedgerRow {
            turn_count: 1,
            model_ms: self.model_ms,
            model: self.model.clone(),
            thinking_level: self.thinking_level,
            service_tier: self.service_tier,
            above_tokens: self.price_step.map(|step| step.above_tokens),
            usage: self.usage,
            long_write_tokens: self.long_write_tokens,
            costs: self.costs,
            ..LedgerRow::blank()
        }
    }

    /// A part of its cost, less that part's share of any surcharge for a large context.
    pub fn below_the_step(&self, usd: Usd) -> Usd {
        let step = self.price_step.zip(self.cost());
        usd.times(1.0 - step.map_or(0.0, |(step, cost)| step.surcharge.dollars() / cost.dollars()))
    }

    pub fn place(&mut self, interval: Interval) {
        (self.start_offset_ms, self.duration_ms) = (interval.start, interval.length());
    }

    /// Makes it last at least until then.
    pub fn extend_to(&mut self, end_ms: Ms) {
        self.duration_ms = self.duration_ms.max(end_ms.saturating_sub(self.start_offset_ms));
    }
}

impl Deref for TimedTurn {
    type Target = Turn;

    fn deref(&self) -> &Turn {
        &self.stored
    }
}

impl DerefMut for TimedTurn {
    fn deref_mut(&mut self) -> &mut Turn {
        &mut self.stored
    }
}

pub(super) fn add_row(ledger: &mut Vec<LedgerRow>, row: LedgerRow) {
    let is_alike = |other: &&mut LedgerRow| {
        (other.purpose, &other.model, other.service_tier, other.cost().is_some())
            == (row.purpose, &row.model, row.service_tier, row.cost().is_some())
    };
    match ledger.iter_mut().find(is_alike) {
        _ if !row.usage.is_some_and(|usage| usage.is_known()) => {}
        Some(other) => other.add(&row),
        None => ledger.push(row),
    }
}
