//! What is compared.

use super::Verdict;
use crate::model::task::Task;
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
    /// A whole number, of which [`Self::scale`] make one of the metric's own unit. Times are as a report counts them.
    pub(super) fn of(self, task: &Task) -> Option<i64> {
        let wall = task.counted_wall();
        let figure = match self {
            Self::ActiveTime => wall.active_ms(),
            Self::TaskTime => wall.task_ms,
            Self::ToolTime => wall.tool_ms,
            Self::SuspectedTime => task.suspected_waste_ms,
            Self::Calls => task.call_count(),
            Self::Completion => (task.outcome == Outcome::Completed).into(),
            Self::ModelTime => task.model_wall_ms.and(Some(wall.model_ms))?,
            Self::AvoidableTime => task.avoidable_ms(),
            Self::Turns => task.turn_count?,
            Self::Cost => task.whole_cost()?.billionths(),
            Self::Score => return Some((task.score? * self.scale()).round() as i64),
        };
        Some(figure as i64)
    }

    pub(super) fn scale(self) -> f64 {
        if matches!(self, Self::Cost | Self::Score) { 1e9 } else { 1.0 }
    }

    /// Whether it is what the detectors found.
    pub fn rests_on_findings(self) -> bool {
        matches!(self, Self::AvoidableTime | Self::SuspectedTime)
    }

    /// The verdict that nobody hopes for.
    pub fn worse(self) -> Verdict {
        if matches!(self, Self::Completion | Self::Score) { Verdict::Lower } else { Verdict::Higher }
    }
}
