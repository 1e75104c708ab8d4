//! Plain sums, of tasks and of calls.

use crate::model::time::Ms;
use crate::model::trace::{Call, Trace, WallTimes};
use crate::model::usage::{Usage, Usd};

/// Sums saturate, so that one check at the end finds any that went past the safe range.
pub(super) fn grow(sum: &mut u64, amount: u64) {
    *sum = sum.saturating_add(amount);
}

/// The times and the usage of some tasks, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub task_count: u64,
    pub task_wall_ms: Ms,
    pub model_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub user_wait_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
    pub model_waste_ms: Ms,
    pub usage: Option<Usage>,
}

impl Totals {
    pub fn add(&mut self, trace: &Trace) {
        let wall = trace.counted_wall();
        self.task_count += 1;
        grow(&mut self.task_wall_ms, wall.task_ms);
        grow(&mut self.model_wall_ms, wall.model_ms);
        grow(&mut self.tool_wall_ms, wall.tool_ms);
        grow(&mut self.user_wait_ms, wall.user_wait_ms);
        grow(&mut self.tool_call_ms, trace.tool_call_ms);
        grow(&mut self.suspected_waste_ms, trace.suspected_waste_ms);
        grow(&mut self.model_waste_ms, trace.model_waste_ms.unwrap_or(0));
        if let Some(usage) = trace.usage.as_ref().filter(|_| !trace.is_usage_in_parent) {
            self.usage.get_or_insert_default().add(usage);
        }
    }

    pub fn wall(&self) -> WallTimes {
        WallTimes {
            task_ms: self.task_wall_ms,
            model_ms: self.model_wall_ms,
            tool_ms: self.tool_wall_ms,
            user_wait_ms: self.user_wait_ms,
        }
    }

    /// The time of all findings, in tools and in the model together.
    pub fn avoidable_ms(&self) -> Ms {
        self.suspected_waste_ms.saturating_add(self.model_waste_ms)
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }
}

/// Some calls, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallTotals {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Ms,
}

impl CallTotals {
    pub fn of(call: &Call) -> Self {
        Self { call_count: 1, failure_count: call.is_error.into(), call_ms: call.duration_ms }
    }

    pub fn add(&mut self, other: Self) {
        grow(&mut self.call_count, other.call_count);
        grow(&mut self.failure_count, other.failure_count);
        grow(&mut self.call_ms, other.call_ms);
    }
}
