//! What is compared.

use super::Verdict;
use crate::model::trace::Trace;
use crate::model::vocabulary::{Outcome, vocabulary};

vocabulary! {
    /// A figure of a task. A task that was recorded without turns or prices lacks those that rest on them.
    Metric {
        TaskTime = "taskWallMs",
        ToolTime = "toolWallMs",
        SuspectedTime = "suspectedWasteMs",
        Calls = "callCount",
        Completion = "completedRate",
        ModelTime = "modelWallMs",
        AvoidableTime = "avoidableMs",
        Turns = "turnCount",
        Cost = "costUsd",
    }
}

impl Metric {
    /// A whole number, of which [`Self::scale`] make one of the metric's own unit.
    pub(super) fn of(self, trace: &Trace) -> Option<u64> {
        Some(match self {
            Self::TaskTime => trace.task_wall_ms,
            Self::ToolTime => trace.tool_wall_ms,
            Self::SuspectedTime => trace.suspected_waste_ms,
            Self::Calls => trace.call_count(),
            Self::Completion => (trace.outcome == Outcome::Completed).into(),
            Self::ModelTime => trace.model_wall_ms?,
            Self::AvoidableTime => trace.avoidable_ms(),
            Self::Turns => trace.turn_count?,
            Self::Cost => trace.cost()?.billionths(),
        })
    }

    pub(super) fn scale(self) -> f64 {
        if self == Self::Cost { 1e9 } else { 1.0 }
    }

    /// The verdict that nobody hopes for.
    pub fn worse(self) -> Verdict {
        if self == Self::Completion { Verdict::Lower } else { Verdict::Higher }
    }
}
