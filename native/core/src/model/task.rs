//! A task as the figures take it: its trace, its words, and its place in its family.
use std::ops::Deref;

use super::count::apportion;
use super::fingerprint::Digest;
use super::names::{Code, Id};
use super::text::TaskText;
use super::time::Ms;
use super::trace::{Call, Finding, Trace, WallTimes, find_call};
use super::turn::Turn;
use super::usage::Usd;

/// One task that has been read or recorded. Only its trace is ever stored.
#[derive(Clone, Debug)]
pub struct Task {
    pub trace: Trace,
    pub text: TaskText,
    /// The calls past `maxCallsPerTask`, which the trace only adds up. Only a log still has them.
    pub unstored_calls: Vec<Call>,
    /// The same for its turns.
    pub unstored_turns: Vec<Turn>,
    /// The trace's `carriedWaste`, finding by finding. Only a log has it.
    pub carried_waste_by_finding: Vec<(FindingId, Usd)>,
    /// The part of its cost that comes from the price list, and not from its log.
    pub list_priced: Usd,
    /// Every finding with all its calls, if the trace has had to cut some. Only a log still has them.
    pub uncut_findings: Option<Vec<Finding>>,
    /// A detector failed on it, so it may have had more findings.
    pub lacks_findings: bool,
    /// If it is a subagent's, and its parent was read too: the session at the top of its family.
    pub root_session: Option<Digest>,
    /// Of such a task, the active time in which no other of its family worked.
    pub alone_ms: Ms,
    /// The part of that which its parent had set aside, since nothing in the parent's own log showed for it.
    pub recovered_ms: Ms,
}

/// Names a finding from outside its task.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FindingId {
    pub task_id: Id,
    pub code: Code,
    /// The sequence of its first call.
    pub call: u64,
}

impl Finding {
    pub fn id_in(&self, task_id: &Id) -> FindingId {
        FindingId { task_id: task_id.clone(), code: self.code.clone(), call: self.call_sequences[0] }
    }
}

impl From<Trace> for Task {
    fn from(trace: Trace) -> Self {
        let (text, unstored_calls, unstored_turns, list_priced) = Default::default();
        Self {
            trace,
            text,
            unstored_calls,
            unstored_turns,
            list_priced,
            uncut_findings: None,
            lacks_findings: false,
            root_session: None,
            carried_waste_by_finding: Vec::new(),
            alone_ms: 0,
            recovered_ms: 0,
        }
    }
}

impl Deref for Task {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        &self.trace
    }
}

impl Task {
    /// What it adds to the number of tasks.
    pub fn count(&self) -> u64 {
        u64::from(!self.between_tasks)
    }

    /// Whether it is a subagent's, and its parent was read too.
    pub fn is_beside_parent(&self) -> bool {
        self.root_session.is_some()
    }

    /// What it adds to a total of time. A subagent beside its parent adds only the time in which it worked alone.
    pub fn counted_wall(&self) -> WallTimes {
        let wall = self.wall();
        if !self.is_beside_parent() {
            return wall;
        }
        let parts = apportion(self.alone_ms, &[wall.model_ms, wall.tool_ms, wall.other_ms()]);
        WallTimes { task_ms: self.alone_ms, model_ms: parts[0], tool_ms: parts[1], user_wait_ms: 0 }
    }

    /// Every turn whose details are known, stored or not, in order.
    pub fn known_turns(&self) -> Vec<&Turn> {
        let mut turns: Vec<_> = self.turns.iter().chain(&self.unstored_turns).collect();
        turns.sort_by_key(|turn| turn.sequence);
        turns
    }

    /// Its findings, in as much detail as is known.
    pub fn known_findings(&self) -> &[Finding] {
        self.uncut_findings.as_ref().unwrap_or(&self.trace.findings)
    }

    pub fn known_call(&self, sequence: u64) -> Option<&Call> {
        self.call(sequence).or_else(|| find_call(&self.unstored_calls, sequence))
    }

    /// Every call whose details are known, stored or not.
    pub fn known_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().chain(&self.unstored_calls)
    }
}
