//! What is compared.

use crate::model::trace::Trace;
use crate::model::vocabulary::{Outcome, vocabulary};

vocabulary! {
    /// A figure that each task has.
    Metric {
        TaskTime = "taskWallMs",
        ToolTime = "toolWallMs",
        SuspectedTime = "suspectedWasteMs",
        Calls = "callCount",
        Completion = "completedRate",
    }
}

impl Metric {
    pub(super) fn of(self, trace: &Trace) -> u64 {
        match self {
            Self::TaskTime => trace.task_wall_ms,
            Self::ToolTime => trace.tool_wall_ms,
            Self::SuspectedTime => trace.suspected_waste_ms,
            Self::Calls => trace.calls.len() as u64 + trace.dropped_call_count,
            Self::Completion => (trace.outcome == Outcome::Completed).into(),
        }
    }
}
