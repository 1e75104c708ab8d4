//! One trace as a flat row for an eval harness's results table.

use serde::Serialize;

use crate::model::names::RuleId;
use crate::model::time::Ms;
use crate::model::trace::Trace;

/// One trace as a flat row. Every row has every column, so a task without guidance has a null policy.
#[derive(Serialize, ts_rs::TS)]
pub struct EvalSummary<'a> {
    task_wall_ms: Ms,
    tool_wall_ms: Ms,
    tool_call_ms: Ms,
    suspected_tool_waste_ms: Ms,
    tool_calls: u64,
    tool_failures: u64,
    tool_policy_version: Option<&'a str>,
    tool_policy_rule_ids: &'a [RuleId],
}

impl<'a> EvalSummary<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        Self {
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_tool_waste_ms: trace.suspected_waste_ms,
            tool_calls: trace.call_count(),
            tool_failures: trace.failure_count(),
            tool_policy_version: trace.policy_version.as_deref(),
            tool_policy_rule_ids: &trace.injected_rule_ids,
        }
    }
}
