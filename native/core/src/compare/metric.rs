//! What is compared, and how its figures are written.

use crate::model::trace::Trace;
use crate::model::vocabulary::{Outcome, vocabulary};
use crate::report::text::duration;

vocabulary! {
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

    /// Short enough to leave room for an interval in 40 columns.
    pub fn label(self) -> &'static str {
        ["Task time", "Tool time", "Suspected", "Calls", "Completed"][self as usize]
    }

    /// For a sentence.
    pub fn noun(self) -> &'static str {
        ["task time", "tool time", "suspected time", "call count", "completion rate"][self as usize]
    }

    pub fn amount(self, value: f64) -> String {
        match self {
            Self::Calls => decimal(value),
            Self::Completion => format!("{}%", decimal(100.0 * value)),
            _ if value > 0.0 && value < 0.5 => "<1ms".to_owned(),
            _ => duration(value.round() as u64),
        }
    }

    /// With its sign. A change in a rate is in points.
    pub fn change(self, value: f64) -> String {
        let size = self.amount(value.abs()).replace('%', "pt");
        match value {
            0.0 => size,
            ..0.0 => format!("-{size}"),
            _ => format!("+{size}"),
        }
    }

    pub fn range(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.change(low), self.change(high))
    }
}

fn decimal(value: f64) -> String {
    let places = match value {
        0.0 | 99.95.. => 0,
        ..0.1 => 2,
        _ => 1,
    };
    format!("{value:.places$}")
}
