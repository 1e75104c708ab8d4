//! The figures that a group of tasks and a single task have in common, in JSON and in CSV.

use serde::Serialize;
use tooltime_core::analyze::Totals;
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;

/// Over all groups, or all tasks, each of these adds up to the report's field of the same name.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    task_count: u64,
    task_wall_ms: Ms,
    model_wall_ms: Ms,
    tool_wall_ms: Ms,
    user_wait_ms: Ms,
    avoidable_ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
}

impl Figures {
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
