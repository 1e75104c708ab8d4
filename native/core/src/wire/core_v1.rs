//! Core v1's trace. Programs depend on exactly these fields, so none is ever added, removed or changed.

use crate::detect::Selection;
use crate::model::fingerprint::Fingerprint;
use crate::model::names::{Code, Id, PolicyVersion, RuleId, ToolName};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, Finding, Trace, time_of};
use crate::model::vocabulary::{Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope};

/// A trace as the package root shows it.
pub struct TaskTrace<'a> {
    pub task_id: &'a Id,
    pub session_id: &'a Id,
    pub started_at: Moment,
    pub completed_at: Moment,
    pub outcome: Outcome,
    pub mode: Mode,
    pub intent: Option<Intent>,
    pub policy_version: Option<&'a PolicyVersion>,
    pub injected_rule_ids: Vec<&'a RuleId>,
    pub task_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
    pub calls: Vec<ToolSpan<'a>>,
    pub findings: Vec<TaskFinding<'a>>,
    pub dropped_call_count: u64,
}

/// A call as the package root shows it.
pub struct ToolSpan<'a> {
    pub tool_name: &'a ToolName,
    pub fingerprint: &'a Fingerprint,
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub sequence: u64,
    pub start_offset_ms: Ms,
    pub duration_ms: Ms,
    pub is_error: bool,
    pub result_kind: ResultKind,
}

/// A finding as the package root shows it.
pub struct TaskFinding<'a> {
    pub code: &'a Code,
    pub confidence: Confidence,
    pub call_sequences: &'a [u64],
    pub suspected_waste_ms: Ms,
    pub guidance_id: &'a RuleId,
    pub guidance: &'a str,
}

impl<'a> TaskTrace<'a> {
    /// Only the codes and rules of the `known` sets are shown.
    pub fn of(trace: &'a Trace, known: &'a Selection) -> Self {
        let findings: Vec<_> = trace.findings.iter().filter_map(|it| TaskFinding::of(it, known)).collect();
        let suspected_waste_ms = if findings.len() == trace.findings.len() {
            trace.suspected_waste_ms
        } else {
            time_of(&trace.calls, findings.iter().flat_map(|it| it.call_sequences)).min(trace.tool_wall_ms)
        };
        Self {
            task_id: &trace.task_id,
            session_id: &trace.session_id,
            started_at: trace.started_at,
            completed_at: trace.completed_at,
            outcome: trace.outcome,
            mode: trace.mode,
            intent: trace.intent,
            policy_version: trace.policy_version.as_ref(),
            injected_rule_ids: trace.injected_rule_ids.iter().filter(|id| known.rule(id).is_some()).collect(),
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_waste_ms,
            calls: trace.calls.iter().map(ToolSpan::of).collect(),
            findings,
            dropped_call_count: trace.dropped_call_count,
        }
    }
}

impl<'a> ToolSpan<'a> {
    fn of(call: &'a Call) -> Self {
        let &Call { family, operation, scope, mutates, sequence, is_error, result_kind, .. } = call;
        Self {
            tool_name: &call.tool_name,
            fingerprint: &call.fingerprint,
            family,
            operation,
            scope,
            mutates,
            sequence,
            start_offset_ms: call.start_offset_ms,
            duration_ms: call.duration_ms,
            is_error,
            result_kind,
        }
    }
}

impl<'a> TaskFinding<'a> {
    fn of(finding: &'a Finding, known: &'a Selection) -> Option<Self> {
        known.detector(&finding.code).map(|_| Self {
            code: &finding.code,
            confidence: finding.confidence,
            call_sequences: &finding.call_sequences,
            suspected_waste_ms: finding.suspected_waste_ms,
            guidance_id: &finding.guidance_id,
            guidance: &finding.guidance,
        })
    }
}
