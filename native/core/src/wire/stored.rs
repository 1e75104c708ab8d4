//! A trace with all that the engine knows: a line of the store, of `pi-tooltime traces`, and lab's trace.
//!
//! It is schema version 1, which Core v1 can read. So every field beyond Core v1's is optional, and one that
//! has been released is never removed or changed.

use serde::Serialize;
use ts_rs::TS;

use crate::detect::Catalog;
use crate::model::Program;
use crate::model::fingerprint::Fingerprint;
use crate::model::names::{CaseId, Code, Id, ModelName, PolicyVersion, RuleId, SetId, ToolName};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, DroppedCalls, Finding, Overhead, SCHEMA_VERSION, Trace};
use crate::model::turn::Turn;
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{
    Arm, Confidence, Failure, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
    StopReason, ThinkingLevel,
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
    /// Another agent's call started this task.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "true")]
    subagent: Option<bool>,
    /// A harness's own name for the case, and its own measure of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    case_id: Option<&'a CaseId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// It counts every turn, stored or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_count: Option<u64>,
    /// Time in turns while no tool ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    model_wall_ms: Option<Ms>,
    /// The model's time in all findings together.
    #[serde(skip_serializing_if = "Option::is_none")]
    model_waste_ms: Option<Ms>,
    /// What the turns used, with compactions and tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<StoredUsage>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[ts(as = "Option<_>")]
    turns: Vec<StoredTurn<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[ts(as = "Option<_>")]
    overheads: Vec<StoredOverhead<'a>>,
    /// The totals of the calls in `droppedCallCount`.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[ts(as = "Option<_>")]
    dropped_calls: Vec<StoredDroppedCalls<'a>>,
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
    /// The sequence of the turn that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<u64>,
    /// The sequence of the call that it is nested in.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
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
    /// The model's share. `suspectedWasteMs` is the tools' share.
    #[serde(skip_serializing_if = "Option::is_none")]
    model_waste_ms: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waste_usd: Option<Usd>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[ts(as = "Option<_>")]
    turn_sequences: &'a [u64],
    /// Calls that explain it and are not charged.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[ts(as = "Option<_>")]
    related_sequences: &'a [u64],
}

/// One response of the model.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredTurn<'a> {
    sequence: u64,
    start_offset_ms: Ms,
    duration_ms: Ms,
    stop_reason: StopReason,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a ModelName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_level: Option<ThinkingLevel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<StoredUsage>,
    /// This and the next three are the sizes of its output, by kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_chars: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit_chars: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_call_chars: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prose_chars: Option<u64>,
}

/// Tokens and money. What isn't known is absent.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredUsage {
    /// The input that was not cached.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_read_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_write_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
}

/// What the provider or the user's set-up cost.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredOverhead<'a> {
    code: &'a Code,
    call_sequences: &'a [u64],
    turn_sequences: &'a [u64],
    ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    usd: Option<Usd>,
}

/// The calls of one tool and program whose details were not stored.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StoredDroppedCalls<'a> {
    tool_name: &'a ToolName,
    family: Family,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<String>")]
    program: Option<Program>,
    call_count: u64,
    failure_count: u64,
    call_ms: Ms,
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
            subagent: trace.subagent.then_some(true),
            case_id: trace.case_id.as_ref(),
            score: trace.score,
            turn_count: trace.turn_count,
            model_wall_ms: trace.model_wall_ms,
            model_waste_ms: trace.model_waste_ms,
            usage: trace.usage.map(StoredUsage::of),
            turns: trace.turns.iter().map(StoredTurn::of).collect(),
            overheads: trace.overheads.iter().map(StoredOverhead::of).collect(),
            dropped_calls: trace.dropped_calls.iter().map(StoredDroppedCalls::of).collect(),
        }
    }

    /// One line of JSON, with its line feed.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a trace is plain data") + "\n"
    }
}

impl<'a> StoredCall<'a> {
    pub fn of(call: &'a Call) -> Self {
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
            turn: call.turn,
            parent: call.parent,
            failure: call.failure,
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
            model_waste_ms: finding.model_waste_ms,
            waste_usd: finding.waste_usd,
            turn_sequences: &finding.turn_sequences,
            related_sequences: &finding.related_sequences,
        })
    }
}

impl<'a> StoredTurn<'a> {
    pub fn of(turn: &'a Turn) -> Self {
        let if_any = |chars: u64| (chars > 0).then_some(chars);
        Self {
            sequence: turn.sequence,
            start_offset_ms: turn.start_offset_ms,
            duration_ms: turn.duration_ms,
            stop_reason: turn.stop_reason,
            model: turn.model.as_ref(),
            thinking_level: turn.thinking_level,
            usage: turn.usage.map(StoredUsage::of),
            thinking_chars: if_any(turn.sizes.thinking),
            edit_chars: if_any(turn.sizes.edits),
            other_call_chars: if_any(turn.sizes.other_calls),
            prose_chars: if_any(turn.sizes.prose),
        }
    }
}

impl StoredUsage {
    pub fn of(usage: Usage) -> Self {
        let Usage {
            input_tokens,
            output_tokens,
            reasoning_tokens,
            cache_read_tokens,
            cache_write_tokens,
            cost,
        } = usage;
        Self {
            input_tokens,
            output_tokens,
            reasoning_tokens,
            cache_read_tokens,
            cache_write_tokens,
            cost_usd: cost,
        }
    }
}

impl<'a> StoredOverhead<'a> {
    pub fn of(Overhead { code, call_sequences, turn_sequences, ms, usd }: &'a Overhead) -> Self {
        Self { code, call_sequences, turn_sequences, ms: *ms, usd: *usd }
    }
}

impl<'a> StoredDroppedCalls<'a> {
    fn of(calls: &'a DroppedCalls) -> Self {
        let &DroppedCalls { ref tool_name, family, program, call_count, failure_count, call_ms } = calls;
        Self { tool_name, family, program, call_count, failure_count, call_ms }
    }
}
