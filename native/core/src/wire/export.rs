//! The body of a Remote Export: all that a receiver is ever sent. It is made from Core v1's trace, less the
//! ids, the fingerprints and the guidance text. No field is ever added, removed or changed.

use serde::Serialize;

use super::core_v1::{TaskFinding, TaskTrace, ToolSpan};
use crate::model::names::{Code, PolicyVersion, RuleId, ToolName};
use crate::model::time::{Moment, Ms};
use crate::model::trace::SCHEMA_VERSION;
use crate::model::vocabulary::{Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope};

pub const TYPE: &str = "pi-tooltime.task-trace";

/// One request's body.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a> {
    schema_version: u64,
    r#type: &'static str,
    sent_at: Moment,
    trace: ExportedTrace<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedTrace<'a> {
    schema_version: u64,
    started_at: Moment,
    completed_at: Moment,
    outcome: Outcome,
    mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy_version: Option<&'a PolicyVersion>,
    injected_rule_ids: Vec<&'a RuleId>,
    task_wall_ms: Ms,
    tool_wall_ms: Ms,
    tool_call_ms: Ms,
    suspected_waste_ms: Ms,
    calls: Vec<ExportedCall<'a>>,
    findings: Vec<ExportedFinding<'a>>,
    dropped_call_count: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedCall<'a> {
    tool_name: &'a ToolName,
    family: Family,
    operation: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    mutates: bool,
    sequence: u64,
    start_offset_ms: Ms,
    duration_ms: Ms,
    is_error: bool,
    result_kind: ResultKind,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFinding<'a> {
    code: &'a Code,
    signature: &'a Code,
    confidence: Confidence,
    call_sequences: &'a [u64],
    suspected_waste_ms: Ms,
    guidance_id: &'a RuleId,
}

impl<'a> Envelope<'a> {
    pub fn new(trace: TaskTrace<'a>, sent_at: Moment) -> Self {
        let trace = ExportedTrace {
            schema_version: SCHEMA_VERSION,
            started_at: trace.started_at,
            completed_at: trace.completed_at,
            outcome: trace.outcome,
            mode: trace.mode,
            intent: trace.intent,
            policy_version: trace.policy_version,
            injected_rule_ids: trace.injected_rule_ids,
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_waste_ms: trace.suspected_waste_ms,
            calls: trace.calls.into_iter().map(ExportedCall::of).collect(),
            findings: trace.findings.into_iter().map(ExportedFinding::of).collect(),
            dropped_call_count: trace.dropped_call_count,
        };
        Self { schema_version: SCHEMA_VERSION, r#type: TYPE, sent_at, trace }
    }
}

impl<'a> ExportedCall<'a> {
    fn of(call: ToolSpan<'a>) -> Self {
        let ToolSpan {
            tool_name, family, operation, scope, mutates, sequence, is_error, result_kind, ..
        } = call;
        let (start_offset_ms, duration_ms) = (call.start_offset_ms, call.duration_ms);
        Self {
            tool_name,
            family,
            operation,
            scope,
            mutates,
            sequence,
            start_offset_ms,
            duration_ms,
            is_error,
            result_kind,
        }
    }
}

impl<'a> ExportedFinding<'a> {
    fn of(
        TaskFinding { code, confidence, call_sequences, suspected_waste_ms, guidance_id, .. }: TaskFinding<
            'a,
        >,
    ) -> Self {
        Self { code, signature: code, confidence, call_sequences, suspected_waste_ms, guidance_id }
    }
}
