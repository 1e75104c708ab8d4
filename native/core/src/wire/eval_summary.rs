//! One trace as a flat row for an eval harness's results table.

use serde::Serialize;

use crate::model::names::{CaseId, Id, RuleId};
use crate::model::time::Ms;
use crate::model::trace::Trace;
use crate::model::usage::Usd;
use crate::model::vocabulary::Outcome;

/// One trace as a flat row. Every row has every column, so what a task lacks is null.
#[derive(Serialize, ts_rs::TS)]
pub struct EvalSummary<'a> {
    /// The task's length, less any stretch that cannot have been work.
    task_wall_ms: Ms,
    /// The time during which at least one call ran.
    tool_wall_ms: Ms,
    /// The calls' durations added up, so overlapping calls each count.
    tool_call_ms: Ms,
    /// The time during which at least one flagged call ran.
    suspected_tool_waste_ms: Ms,
    /// How many calls were made.
    tool_calls: u64,
    /// How many of the calls failed.
    tool_failures: u64,
    /// The version of the guidance that the agent was given.
    tool_policy_version: Option<&'a str>,
    /// The rules in that guidance.
    tool_policy_rule_ids: &'a [RuleId],
    task_id: &'a Id,
    session_id: &'a Id,
    case_id: Option<&'a CaseId>,
    outcome: Outcome,
    score: Option<f64>,
    turns: Option<u64>,
    model_wall_ms: Option<Ms>,
    user_wait_ms: Option<Ms>,
    model_waste_ms: Option<Ms>,
    avoidable_ms: Ms,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
    cache_read_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    cost_usd: Option<Usd>,
}

impl<'a> EvalSummary<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let usage = trace.usage.unwrap_or_default();
        Self {
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_tool_waste_ms: trace.suspected_waste_ms,
            tool_calls: trace.call_count(),
            tool_failures: trace.failure_count(),
            tool_policy_version: trace.policy_version.as_deref(),
            tool_policy_rule_ids: &trace.injected_rule_ids,
            task_id: &trace.task_id,
            session_id: &trace.session_id,
            case_id: trace.case_id.as_ref(),
            outcome: trace.outcome,
            score: trace.score,
            turns: trace.turn_count,
            model_wall_ms: trace.model_wall_ms,
            user_wait_ms: trace.user_wait_ms,
            model_waste_ms: trace.model_waste_ms,
            avoidable_ms: trace.avoidable_ms(),
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            reasoning_tokens: usage.reasoning_tokens,
            cache_read_tokens: usage.cache_read_tokens,
            cache_write_tokens: usage.cache_write_tokens,
            cost_usd: usage.cost,
        }
    }
}
