//! A trace with all that the engine knows: a line of the store, of `pi-tooltime traces`, and lab's trace.
//!
//! It is schema version 1, which Core v1 can read. So every field beyond Core v1's is optional, and one that
//! has been released is never removed or changed.

use serde::Serialize;
use ts_rs::TS;

use crate::detect::Catalog;
use crate::model::Program;
use crate::model::fingerprint::Fingerprint;
use crate::model::names::{Code, Id, PolicyVersion, RuleId, SetId, ToolName};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, Finding, SCHEMA_VERSION, Trace};
use crate::model::vocabulary::{
    Arm, Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};

/// One task. All times are whole milliseconds.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredTrace<'a> {
    #[ts(type = "1")]
    schema_version: u8,
    task_id: &'a Id,
    session_id: &'a Id,
    started_at: Moment,
    completed_at: Moment,
    outcome: Outcome,
    mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy_version: Option<&'a PolicyVersion>,
    injected_rule_ids: &'a [RuleId],
    task_wall_ms: Ms,
    /// Time during which at least one tool ran.
    tool_wall_ms: Ms,
    /// The sum of the calls, which counts overlap again.
    tool_call_ms: Ms,
    /// Time during which at least one flagged call ran.
    suspected_waste_ms: Ms,
    calls: Vec<StoredCall<'a>>,
    findings: Vec<StoredFinding<'a>>,
    dropped_call_count: u64,
    /// The sets that judged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    detector_sets: Option<&'a [SetId]>,
    /// Time spent waiting for a person while no tool ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    user_wait_ms: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arm: Option<Arm>,
}

/// One use of a tool.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredCall<'a> {
    tool_name: &'a ToolName,
    fingerprint: &'a Fingerprint,
    family: Family,
    operation: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    mutates: bool,
    /// Start order, from 1.
    sequence: u64,
    start_offset_ms: Ms,
    duration_ms: Ms,
    is_error: bool,
    result_kind: ResultKind,
    /// Its length or place is a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "true")]
    estimated: Option<bool>,
    /// For shell calls and subagents: a name from a fixed table, such as `cargo test`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<String>")]
    program: Option<Program>,
}

/// Some calls that a detector takes to be avoidable.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredFinding<'a> {
    code: &'a Code,
    signature: &'a Code,
    confidence: Confidence,
    call_sequences: &'a [u64],
    suspected_waste_ms: Ms,
    guidance_id: &'a RuleId,
    guidance: &'a str,
}

impl<'a> StoredTrace<'a> {
    /// The catalog is the one that the trace was judged or decoded with, or has grown from it.
    pub fn of(trace: &'a Trace, catalog: &'a Catalog) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            task_id: &trace.task_id,
            session_id: &trace.session_id,
            started_at: trace.started_at,
            completed_at: trace.completed_at,
            outcome: trace.outcome,
            mode: trace.mode,
            intent: trace.intent,
            policy_version: trace.policy_version.as_ref(),
            injected_rule_ids: &trace.injected_rule_ids,
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_waste_ms: trace.suspected_waste_ms,
            calls: trace.calls.iter().map(StoredCall::of).collect(),
            findings: trace
                .findings
                .iter()
                .filter_map(|finding| StoredFinding::of(finding, catalog))
                .collect(),
            dropped_call_count: trace.dropped_call_count,
            detector_sets: trace.detector_sets.as_deref(),
            user_wait_ms: trace.user_wait_ms,
            source: trace.source,
            arm: trace.arm,
        }
    }

    /// One line of JSON, with its line feed.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a trace is plain data") + "\n"
    }
}

impl<'a> StoredCall<'a> {
    fn of(call: &'a Call) -> Self {
        Self {
            tool_name: &call.tool_name,
            fingerprint: &call.fingerprint,
            family: call.family,
            operation: call.operation,
            scope: call.scope,
            mutates: call.mutates,
            sequence: call.sequence,
            start_offset_ms: call.start_offset_ms,
            duration_ms: call.duration_ms,
            is_error: call.is_error,
            result_kind: call.result_kind,
            estimated: call.estimated.then_some(true),
            program: call.program,
        }
    }
}

impl<'a> StoredFinding<'a> {
    pub fn of(finding: &'a Finding, catalog: &'a Catalog) -> Option<Self> {
        let rule = &catalog.detector(&finding.code)?.rule;
        Some(Self {
            code: &finding.code,
            signature: &finding.code,
            confidence: finding.confidence,
            call_sequences: &finding.call_sequences,
            suspected_waste_ms: finding.suspected_waste_ms,
            guidance_id: &rule.id,
            guidance: &rule.text,
        })
    }
}
