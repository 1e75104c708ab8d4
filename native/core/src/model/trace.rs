//! The trace: all that is ever kept of a task.
//!
//! Nothing here can be serialized. Each shape that leaves the engine is a type in `wire` that names its
//! fields, so a field that is added here goes nowhere until someone sends it there.

use super::Program;
use super::fingerprint::Fingerprint;
use super::interval::{Interval, Union};
use super::names::{CaseId, Code, Id, PolicyVersion, RuleId, SetId, ToolName};
use super::time::{Moment, Ms};
use super::turn::Turn;
use super::usage::{Usage, Usd};
use super::vocabulary::{
    Arm, Confidence, Failure, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};

pub const SCHEMA_VERSION: u8 = 1;
pub const MAX_CALLS: usize = 5_000;
pub const MAX_FINDINGS: usize = 1_000;
pub const MAX_RULE_IDS: usize = 100;
pub const MAX_SET_IDS: usize = 100;
/// Either way from zero. It keeps the sums of a comparison exact.
pub const MAX_SCORE: f64 = 1e9;

/// One task, from its prompt until the agent has settled.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub completed_at: Moment,
    pub outcome: Outcome,
    pub mode: Mode,
    pub intent: Option<Intent>,
    pub policy_version: Option<PolicyVersion>,
    pub injected_rule_ids: Vec<RuleId>,
    pub task_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
    pub calls: Vec<Call>,
    pub findings: Vec<Finding>,
    pub dropped_call_count: u64,

    // The additions, which Core v1 does not show.
    pub detector_sets: Option<Vec<SetId>>,
    pub user_wait_ms: Option<Ms>,
    pub source: Option<Source>,
    pub arm: Option<Arm>,
    /// The turns that are stored. There are none in a trace that was recorded without them.
    pub turns: Vec<Turn>,
    /// This and the next two cover every turn, stored or not.
    pub turn_count: Option<u64>,
    /// The time in turns while no tool ran.
    pub model_wall_ms: Option<Ms>,
    /// It also takes in what compactions and tools used.
    pub usage: Option<Usage>,
    /// The model's time in all findings together. A turn counts once, at its largest charge.
    pub model_waste_ms: Option<Ms>,
    pub overheads: Vec<Overhead>,
    /// The totals of the calls whose details were dropped.
    pub dropped_calls: Vec<DroppedCalls>,
    /// Another agent's call started this task.
    pub subagent: bool,
    /// Only a caller of lab sets this and the score.
    pub case_id: Option<CaseId>,
    pub score: Option<f64>,
    /// It is a subagent's, and its parent was read too. This is never stored: `analyze::Families` sets it.
    pub is_beside_parent: bool,
    /// Its parent's usage already holds its own. This too is set there, and never stored.
    pub is_usage_in_parent: bool,
}

/// How a task's length divides. The parts don't overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WallTimes {
    pub task_ms: Ms,
    pub model_ms: Ms,
    pub tool_ms: Ms,
    pub user_wait_ms: Ms,
}

impl WallTimes {
    /// The time that the agent worked.
    pub fn active_ms(self) -> Ms {
        self.task_ms.saturating_sub(self.user_wait_ms)
    }

    /// The active time that was neither a turn's nor a tool's.
    pub fn other_ms(self) -> Ms {
        self.active_ms().saturating_sub(self.model_ms).saturating_sub(self.tool_ms)
    }
}

impl Trace {
    /// The task's own times.
    pub fn wall(&self) -> WallTimes {
        WallTimes {
            task_ms: self.task_wall_ms,
            model_ms: self.model_wall_ms.unwrap_or(0),
            tool_ms: self.tool_wall_ms,
            user_wait_ms: self.user_wait_ms.unwrap_or(0),
        }
    }

    /// What the task adds to a total. A subagent beside its parent adds none: the parent's call holds its time.
    pub fn counted_wall(&self) -> WallTimes {
        if self.is_beside_parent { WallTimes::default() } else { self.wall() }
    }

    /// The time of its findings, in tools and in the model together.
    pub fn avoidable_ms(&self) -> Ms {
        self.suspected_waste_ms.saturating_add(self.model_waste_ms.unwrap_or(0))
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }

    /// Dropped calls are included, here and in [`Self::failure_count`].
    pub fn call_count(&self) -> u64 {
        (self.calls.len() as u64).saturating_add(self.dropped_call_count)
    }

    pub fn failure_count(&self) -> u64 {
        let stored = self.calls.iter().filter(|call| call.is_error).count() as u64;
        self.dropped_calls.iter().map(|dropped| dropped.failure_count).fold(stored, u64::saturating_add)
    }

    pub fn turn(&self, sequence: u64) -> Option<&Turn> {
        self.turns.binary_search_by_key(&sequence, |turn| turn.sequence).ok().map(|index| &self.turns[index])
    }

    pub fn call(&self, sequence: u64) -> Option<&Call> {
        find_call(&self.calls, sequence)
    }

    /// Removes each optional reference to a call or turn that isn't stored, and says whether there was any.
    pub(crate) fn drop_dangling_references(&mut self) -> bool {
        let calls: Vec<_> = self.calls.iter().map(|call| call.sequence).collect();
        let turns: Vec<_> = self.turns.iter().map(|turn| turn.sequence).collect();
        let mut has_dropped = false;
        let mut is_among = |stored: &[u64], sequence: &u64| {
            let is_stored = stored.binary_search(sequence).is_ok();
            has_dropped |= !is_stored;
            is_stored
        };
        for call in &mut self.calls {
            call.turn = call.turn.filter(|turn| is_among(&turns, turn));
            call.parent = call.parent.filter(|parent| is_among(&calls, parent));
        }
        let of_findings =
            self.findings.iter_mut().map(|it| (&mut it.related_sequences, &mut it.turn_sequences));
        let of_overheads =
            self.overheads.iter_mut().map(|it| (&mut it.call_sequences, &mut it.turn_sequences));
        for (call_sequences, turn_sequences) in of_findings.chain(of_overheads) {
            call_sequences.retain(|call| is_among(&calls, call));
            turn_sequences.retain(|turn| is_among(&turns, turn));
        }
        has_dropped
    }

    /// The time of all findings together: a call that two of them name counts once.
    pub(crate) fn time_of_findings(&self) -> Ms {
        let flagged = self.findings.iter().flat_map(|finding| &finding.call_sequences);
        time_of(&self.calls, flagged).min(self.tool_wall_ms)
    }
}

/// One use of a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool_name: ToolName,
    pub fingerprint: Fingerprint,
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub sequence: u64,
    pub start_offset_ms: Ms,
    /// The time billed to the call: none for waiting on the user, and for a parent what its children leave.
    pub duration_ms: Ms,
    pub is_error: bool,
    pub result_kind: ResultKind,

    // The additions, which Core v1 does not show.
    pub estimated: bool,
    pub program: Option<Program>,
    /// The sequence of the turn that made it.
    pub turn: Option<u64>,
    /// The sequence of the call that it is nested in.
    pub parent: Option<u64>,
    pub failure: Option<Failure>,
}

/// The calls of one tool and program that a trace has no room for, added up.
#[derive(Clone, Debug, PartialEq)]
pub struct DroppedCalls {
    pub tool_name: ToolName,
    pub family: Family,
    pub program: Option<Program>,
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Ms,
}

impl Call {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// What a reader would call it: its program if it has one, else its tool.
    pub fn label(&self) -> &str {
        label_of(self.program, &self.tool_name)
    }
}

pub(crate) fn label_of(program: Option<Program>, tool_name: &ToolName) -> &str {
    program.filter(|&program| program != Program::Other).map_or(tool_name, |program| program.as_str())
}

pub(crate) fn find_call(calls: &[Call], sequence: u64) -> Option<&Call> {
    calls.binary_search_by_key(&sequence, |call| call.sequence).ok().map(|index| &calls[index])
}

/// The time during which at least one of the named calls ran.
pub(crate) fn time_of<'a>(calls: &[Call], sequences: impl IntoIterator<Item = &'a u64>) -> Ms {
    let named = sequences.into_iter().filter_map(|&sequence| find_call(calls, sequence));
    named.map(Call::interval).collect::<Union>().length()
}

/// Some calls that a detector takes to be avoidable, with their time.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub confidence: Confidence,
    pub call_sequences: Vec<u64>,
    /// The tools' share of its time.
    pub suspected_waste_ms: Ms,

    // The additions, which Core v1 does not show.
    /// The model's share of its time.
    pub model_waste_ms: Option<Ms>,
    pub waste_usd: Option<Usd>,
    /// The turns that are charged, whole or for their round trip.
    pub turn_sequences: Vec<u64>,
    /// The calls that explain it and are not charged, such as the first run of a repeat.
    pub related_sequences: Vec<u64>,
}

impl Finding {
    pub fn avoidable_ms(&self) -> Ms {
        self.suspected_waste_ms.saturating_add(self.model_waste_ms.unwrap_or(0))
    }
}

/// Time or money that the provider or the user's own set-up cost. The agent could not have avoided it.
#[derive(Clone, Debug, PartialEq)]
pub struct Overhead {
    pub code: Code,
    pub call_sequences: Vec<u64>,
    pub turn_sequences: Vec<u64>,
    pub ms: Ms,
    pub usd: Option<Usd>,
}

/// What a trace records of the guidance that its task ran under.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub version: PolicyVersion,
    pub rule_ids: Vec<RuleId>,
}
