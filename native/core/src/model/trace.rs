//! The trace: all that is ever kept of a task.
//!
//! Nothing here can be serialized. Each shape that leaves the engine is a type in `wire` that names its
//! fields, so a field that is added here goes nowhere until someone sends it there.

use super::Program;
use super::fingerprint::Fingerprint;
use super::interval::{Interval, Union};
use super::names::{Code, Id, PolicyVersion, RuleId, SetId, ToolName};
use super::time::{Moment, Ms};
use super::vocabulary::{
    Arm, Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};

pub const SCHEMA_VERSION: u8 = 1;
pub const MAX_CALLS: usize = 5_000;
pub const MAX_FINDINGS: usize = 1_000;
pub const MAX_RULE_IDS: usize = 100;
pub const MAX_SET_IDS: usize = 100;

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
}

impl Trace {
    pub fn call(&self, sequence: u64) -> Option<&Call> {
        find_call(&self.calls, sequence)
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
}

impl Call {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// What a reader would call it: its program if it has one, else its tool.
    pub fn label(&self) -> &str {
        match self.program {
            Some(program) if program != Program::Other => program.as_str(),
            _ => self.tool_name.as_str(),
        }
    }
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
    pub suspected_waste_ms: Ms,
}

/// What a trace records of the guidance that its task ran under.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub version: PolicyVersion,
    pub rule_ids: Vec<RuleId>,
}
