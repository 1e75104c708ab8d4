//! Plain sums, of tasks and of calls.

use serde::Serialize;

use crate::model::count::apportion;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::trace::{Call, WallTimes};
use crate::model::usage::{Usage, Usd, add_usage};

/// Sums saturate, so that one check at the end finds any that went past the safe range.
pub(super) fn grow(sum: &mut u64, amount: u64) {
    *sum = sum.saturating_add(amount);
}

/// The times and the usage of some tasks, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub task_count: u64,
    /// Those of them that have a cost.
    pub priced_task_count: u64,
    pub task_wall_ms: Ms,
    pub model_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub user_wait_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
    pub model_waste_ms: Ms,
    pub usage: Option<Usage>,
    /// The tokens in `usage` that have no price.
    pub unpriced_tokens: u64,
}

impl Totals {
    pub fn add(&mut self, task: &Task) {
        let wall = task.counted_wall();
        self.task_count += task.count();
        grow(&mut self.task_wall_ms, wall.task_ms);
        grow(&mut self.model_wall_ms, wall.model_ms);
        grow(&mut self.tool_wall_ms, wall.tool_ms);
        grow(&mut self.user_wait_ms, wall.user_wait_ms);
        grow(&mut self.tool_call_ms, task.tool_call_ms);
        grow(&mut self.suspected_waste_ms, task.suspected_waste_ms);
        grow(&mut self.model_waste_ms, task.model_waste_ms.unwrap_or(0));
        add_usage(&mut self.usage, task.usage);
        task.ledger.iter().for_each(|row| grow(&mut self.unpriced_tokens, row.unpriced_tokens()));
        self.priced_task_count += task.count() * u64::from(task.cost().is_some());
    }

    pub fn of(task: &Task) -> Self {
        let mut totals = Self::default();
        totals.add(task);
        totals
    }

    pub fn merge(&mut self, other: &Self) {
        self.task_count += other.task_count;
        self.priced_task_count += other.priced_task_count;
        grow(&mut self.task_wall_ms, other.task_wall_ms);
        grow(&mut self.model_wall_ms, other.model_wall_ms);
        grow(&mut self.tool_wall_ms, other.tool_wall_ms);
        grow(&mut self.user_wait_ms, other.user_wait_ms);
        grow(&mut self.tool_call_ms, other.tool_call_ms);
        grow(&mut self.suspected_waste_ms, other.suspected_waste_ms);
        grow(&mut self.model_waste_ms, other.model_waste_ms);
        add_usage(&mut self.usage, other.usage);
        grow(&mut self.unpriced_tokens, other.unpriced_tokens);
    }

    /// Divides the times into parts that add up exactly: the model's by the first weights, and all others by the
    /// second. The tasks go to the part with the most of the model's time, and the usage to none.
    pub(super) fn divide(&self, model_weights: &[u64], weights: &[u64]) -> Vec<Self> {
        let wall = self.wall();
        let [model, model_waste] =
            [wall.model_ms, self.model_waste_ms].map(|ms| apportion(ms, model_weights));
        let [tools, waits, other, calls, waste] =
            [wall.tool_ms, wall.user_wait_ms, wall.other_ms(), self.tool_call_ms, self.suspected_waste_ms]
                .map(|ms| apportion(ms, weights));
        let largest = (0..weights.len()).rev().max_by_key(|&at| (model_weights[at], weights[at]));
        let part = |at: usize| Self {
            task_count: self.task_count * u64::from(Some(at) == largest),
            priced_task_count: self.priced_task_count * u64::from(Some(at) == largest),
            task_wall_ms: model[at] + tools[at] + waits[at] + other[at],
            model_wall_ms: model[at],
            tool_wall_ms: tools[at],
            user_wait_ms: waits[at],
            tool_call_ms: calls[at],
            suspected_waste_ms: waste[at],
            model_waste_ms: model_waste[at],
            ..Self::default()
        };
        (0..weights.len()).map(part).collect()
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

    /// The mean of some sum over the tasks, if there are any.
    pub fn per_task(&self, sum: u64) -> Option<u64> {
        sum.checked_div(self.task_count)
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

/// What a group of tasks and a single task have in common, in JSON and in CSV. Over all groups, or all tasks, each
/// of these adds up to the report's field of the same name.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskFigures {
    task_count: u64,
    task_wall_ms: Ms,
    model_wall_ms: Ms,
    tool_wall_ms: Ms,
    user_wait_ms: Ms,
    avoidable_ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
}

impl TaskFigures {
    /// The names of the fields, but for the count of tasks.
    pub const HEADINGS: &[&str] =
        &["taskWallMs", "modelWallMs", "toolWallMs", "userWaitMs", "avoidableMs", "costUsd"];

    pub fn of(totals: &Totals) -> Self {
        Self {
            task_count: totals.task_count,
            task_wall_ms: totals.task_wall_ms,
            model_wall_ms: totals.model_wall_ms,
            tool_wall_ms: totals.tool_wall_ms,
            user_wait_ms: totals.user_wait_ms,
            avoidable_ms: totals.avoidable_ms(),
            cost_usd: totals.cost(),
        }
    }
}
