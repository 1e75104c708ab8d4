//! A finished task before any detector has seen it. No type here can hold raw text.

use std::ops::Deref;

use crate::model::fingerprint::Digest;
use crate::model::names::Id;
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, Policy};
use crate::model::vocabulary::{Arm, Intent, Mode, Outcome, Source};

pub const MAX_SLOW_CALL_MS: Ms = 3_600_000;

/// The settings that a task is recorded under.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// From this length on, detectors take a call to be slow.
    pub slow_call_ms: Ms,
    /// Later calls keep their time in the totals, and lose their details.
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
    pub policy: Option<Policy>,
    pub source: Option<Source>,
    pub arm: Option<Arm>,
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
            policy: None,
            source: None,
            arm: None,
            limits,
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

/// A task's calls and waits, placed in time and billed, with every fact that a detector may ask for.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub header: TaskHeader,
    pub ending: Ending,
    /// In order of sequence.
    pub calls: Vec<TimedCall>,
    pub dropped_call_count: u64,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub user_wait_ms: Ms,
}

impl Timeline {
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
    /// The tool and its whole input; absent if the input was cut short or unreadable.
    pub input: Option<Digest>,
    /// As `input`, but a command counts without its output filters, `2>&1`, `timeout` or a needless `cd`.
    pub work: Option<Digest>,
    /// The output filters that `work` leaves out; absent if there are none.
    pub filters: Option<Digest>,
    /// The bounded result; for a failure, without its durations and timestamps.
    pub result: Option<Digest>,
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
}

impl TimedCall {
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
