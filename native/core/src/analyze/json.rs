//! An analysis in its public shape, `TraceAnalysis`.

use serde::Serialize;

use super::{Analysis, Totals, UnsafeSum, Usage};
use crate::model::time::{Moment, Ms};
use crate::model::vocabulary::{Confidence, Mode};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnalysisJson<'a> {
    #[serde(flatten)]
    totals: Totals,
    call_count: u64,
    failure_count: u64,
    tools: Vec<ToolRow<'a>>,
    findings: Vec<FindingRow>,
    modes: Vec<ModeRow>,
    rejected_trace_count: u64,
    dropped_call_count: u64,
    #[serde(flatten)]
    additions: Option<Additions>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Additions {
    user_wait_ms: Ms,
    programs: Vec<ProgramRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolRow<'a> {
    tool_name: &'a str,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProgramRow {
    program: &'static str,
    call_count: u64,
    call_ms: Ms,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingRow {
    code: &'static str,
    signature: &'static str,
    confidence: Confidence,
    guidance_id: &'static str,
    guidance: &'static str,
    task_count: u64,
    occurrence_count: u64,
    total_waste_ms: Ms,
    last_seen_at: Moment,
}

#[derive(Serialize)]
struct ModeRow {
    mode: Mode,
    #[serde(flatten)]
    totals: Totals,
}

impl Analysis {
    pub fn to_json(&self, with_additions: bool) -> Result<AnalysisJson<'_>, UnsafeSum> {
        self.check_sums()?;
        let findings = self.findings().into_iter().map(|group| FindingRow {
            code: group.detector.code,
            signature: group.detector.code,
            confidence: group.confidence,
            guidance_id: group.detector.rule.id,
            guidance: group.detector.rule.text,
            task_count: group.task_count,
            occurrence_count: group.occurrence_count,
            total_waste_ms: group.total_waste_ms,
            last_seen_at: group.last_seen_at,
        });
        let programs = self.programs().into_iter().map(|(program, usage)| ProgramRow {
            program,
            call_count: usage.call_count,
            call_ms: usage.call_ms,
        });
        Ok(AnalysisJson {
            totals: self.totals,
            call_count: self.call_count(),
            failure_count: self.calls.failure_count,
            tools: self.tools().into_iter().map(|(tool_name, usage)| ToolRow { tool_name, usage }).collect(),
            findings: findings.collect(),
            modes: self.modes.iter().map(|(&mode, &totals)| ModeRow { mode, totals }).collect(),
            rejected_trace_count: self.rejected_trace_count,
            dropped_call_count: self.dropped_call_count,
            additions: with_additions
                .then(|| Additions { user_wait_ms: self.user_wait_ms, programs: programs.collect() }),
        })
    }
}
