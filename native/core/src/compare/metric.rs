//! What is compared.

use super::Verdict;
use crate::model::trace::Trace;
use crate::model::vocabulary::{Outcome, vocabulary};

vocabulary! {
    /// A figure of a task. A task that was recorded without turns or prices lacks those that rest on them.
    Metric {
        /// The task's time, less what it waited for a person.
        ActiveTime = "activeMs",
        TaskTime = "taskWallMs",
        ToolTime = "toolWallMs",
        SuspectedTime = "suspectedWasteMs",
        Calls = "callCount",
        Completion = "completedRate",
        ModelTime = "modelWallMs",
        AvoidableTime = "avoidableMs",
        Turns = "turnCount",
        Cost = "costUsd",
        /// A harness's own measure of the result, of which more is better.
        Score = "score",
    }
}

impl Metric {
    /// A whole number, of which [`Self::scale`] make one of the metric's own unit.
    pub(super) fn of(self, trace: &Trace) -> Option<i64> {
        let figure = match self {
            Self::ActiveTime => trace.wall().active_ms(),
            Self::TaskTime => trace.task_wall_ms,
            Self::ToolTime => trace.tool_wall_ms,
            Self::SuspectedTime => trace.suspected_waste_ms,
            Self::Calls => trace.call_count(),
            Self::Completion => (trace.outcome == Outcome::Completed).into(),
            Self::ModelTime => trace.model_wall_ms?,
            Self::AvoidableTime => trace.avoidable_ms(),
            Self::Turns => trace.turn_count?,
            Self::Cost => trace.whole_cost()?.billionths(),
            Self::Score => return Some((trace.score? * self.scale()).round() as i64),
        };
        Some(figure as i64)
    }

    pub(super) fn scale(self) -> f64 {
        if matches!(self, Self::Cost | Self::Score) { 1e9 } else { 1.0 }
    }

    /// The verdict that nobody hopes for.
    pub fn worse(self) -> Verdict {
        if matches!(self, Self::Completion | Self::Score) { Verdict::Lower } else { Verdict::Higher }
    }
}
