//! An analysis as programs are given it. Lab's holds all of Core v1's, which is fixed for good.

use serde::Serialize;
use ts_rs::TS;

use crate::analyze::money::MoneySplits;
use crate::analyze::{Analysis, CallTotals, CauseRow, FindingGroup, ModelParts, Totals, UnsafeSum};
use crate::detect::Selection;
use crate::model::names::{Code, RuleId};
use crate::model::text::RateLimit;
use crate::model::time::{Moment, Ms};
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{Confidence, Mode};

/// The analysis of the package root. `Row` is the row for the findings of one code and confidence.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CoreAnalysis<'a, Row> {
    #[serde(flatten)]
    totals: TotalsRow,
    call_count: u64,
    failure_count: u64,
    tools: Vec<ToolRow<'a>>,
    findings: Vec<Row>,
    modes: Vec<ModeRow>,
    rejected_trace_count: u64,
    dropped_call_count: u64,
}

/// The figures of lab's analysis and of `report --json`.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FullAnalysis<'a> {
    #[serde(flatten)]
    core: CoreAnalysis<'a, FullFindingRow<'a>>,
    user_wait_ms: Ms,
    /// The time that cannot have been work, and is no part of `taskWallMs`.
    set_aside_ms: Ms,
    programs: Vec<ProgramRow>,
    turn_count: u64,
    model_wall_ms: Ms,
    /// The tasks that were recorded without turns, whose model time is unknown.
    turnless_task_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    usage: Option<Usage>,
    model_waste_ms: Ms,
    /// The time of all findings, in tools and in the model together.
    avoidable_ms: Ms,
    models: Vec<ModelRow<'a>>,
    overheads: Vec<OverheadRow<'a>>,
    /// Estimates, which add up to `modelWallMs`.
    model_parts: ModelParts,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    money: Option<MoneySplits>,
    /// The part of `usage.costUsd` that comes from the price list, and not from a log.
    list_priced_usd: Usd,
    /// The tokens that have no price at all.
    unpriced_tokens: u64,
    /// Only Codex's logs have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    rate_limit: Option<RateLimit>,
}

/// As Core v1's row, with the model's share.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct FullFindingRow<'a> {
    #[serde(flatten)]
    core: FindingRow<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_waste_ms: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waste_usd: Option<Usd>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct ModelRow<'a> {
    model: &'a str,
    turn_count: u64,
    model_ms: Ms,
    median_turn_ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct OverheadRow<'a> {
    code: &'a Code,
    task_count: u64,
    occurrence_count: u64,
    total_ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_usd: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    causes: Option<Vec<CauseRow>>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct TotalsRow {
    task_count: u64,
    task_wall_ms: Ms,
    tool_wall_ms: Ms,
    tool_call_ms: Ms,
    suspected_waste_ms: Ms,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ToolRow<'a> {
    tool_name: &'a str,
    call_count: u64,
    failure_count: u64,
    call_ms: Ms,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ProgramRow {
    program: &'static str,
    call_count: u64,
    call_ms: Ms,
}

/// The findings of one code and confidence.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FindingRow<'a> {
    code: &'a Code,
    signature: &'a Code,
    confidence: Confidence,
    guidance_id: &'a RuleId,
    guidance: &'a str,
    task_count: u64,
    occurrence_count: u64,
    total_waste_ms: Ms,
    last_seen_at: Moment,
}

#[derive(Serialize, TS)]
struct ModeRow {
    mode: Mode,
    #[serde(flatten)]
    totals: TotalsRow,
}

impl<'a> CoreAnalysis<'a, FindingRow<'a>> {
    pub fn of(analysis: &'a Analysis, known: &'a Selection) -> Result<Self, UnsafeSum> {
        let findings = analysis.findings().into_iter().filter_map(|group| FindingRow::of(group, known));
        Self::with_findings(analysis, findings.collect())
    }
}

impl<'a, Row> CoreAnalysis<'a, Row> {
    fn with_findings(analysis: &'a Analysis, findings: Vec<Row>) -> Result<Self, UnsafeSum> {
        analysis.check_sums()?;
        let tool = |(tool_name, CallTotals { call_count, failure_count, call_ms })| ToolRow {
            tool_name,
            call_count,
            failure_count,
            call_ms,
        };
        Ok(Self {
            totals: TotalsRow::of(&analysis.totals),
            call_count: analysis.call_count(),
            failure_count: analysis.calls.failure_count,
            tools: analysis.tools().into_iter().map(tool).collect(),
            findings,
            modes: analysis
                .modes
                .iter()
                .map(|(&mode, totals)| ModeRow { mode, totals: TotalsRow::of(totals) })
                .collect(),
            rejected_trace_count: analysis.rejected_trace_count,
            dropped_call_count: analysis.dropped_call_count,
        })
    }
}

impl<'a> FullAnalysis<'a> {
    pub fn of(analysis: &'a Analysis, known: &'a Selection) -> Result<Self, UnsafeSum> {
        let findings = analysis.findings().into_iter().filter_map(|group| {
            let model_waste_ms = (group.model_waste_ms > 0).then_some(group.model_waste_ms);
            Some(FullFindingRow {
                core: FindingRow::of(group, known)?,
                model_waste_ms,
                waste_usd: group.waste_usd,
            })
        });
        let models = analysis.turns.models().into_iter().map(|(model, totals)| ModelRow {
            model,
            turn_count: totals.turn_count,
            model_ms: totals.model_ms,
            median_turn_ms: totals.median_turn_ms(),
            usage: totals.usage,
        });
        let overheads = analysis.overheads().into_iter().map(|group| OverheadRow {
            code: &group.code,
            task_count: group.task_count,
            occurrence_count: group.occurrence_count,
            total_ms: group.ms,
            total_usd: group.usd,
            causes: Some(group.causes()).filter(|causes| !causes.is_empty()),
        });
        let program =
            |(program, CallTotals { call_count, call_ms, .. })| ProgramRow { program, call_count, call_ms };
        Ok(Self {
            core: CoreAnalysis::with_findings(analysis, findings.collect())?,
            user_wait_ms: analysis.totals.user_wait_ms,
            set_aside_ms: analysis.set_aside_ms(),
            turn_count: analysis.turns.count,
            model_wall_ms: analysis.totals.model_wall_ms,
            turnless_task_count: analysis.turns.turnless_task_count,
            usage: analysis.totals.usage,
            model_waste_ms: analysis.totals.model_waste_ms,
            avoidable_ms: analysis.totals.avoidable_ms(),
            models: models.collect(),
            overheads: overheads.collect(),
            model_parts: analysis.turns.parts,
            money: analysis.money.splits(),
            list_priced_usd: analysis.money.list_priced,
            unpriced_tokens: analysis.totals.unpriced_tokens,
            rate_limit: analysis.rate_limit,
            programs: analysis.programs().into_iter().map(program).collect(),
        })
    }
}

impl TotalsRow {
    fn of(totals: &Totals) -> Self {
        let &Totals { task_count, task_wall_ms, tool_wall_ms, tool_call_ms, suspected_waste_ms, .. } = totals;
        Self { task_count, task_wall_ms, tool_wall_ms, tool_call_ms, suspected_waste_ms }
    }
}

impl<'a> FindingRow<'a> {
    fn of(group: &'a FindingGroup, known: &'a Selection) -> Option<Self> {
        let rule = &known.detector(&group.code)?.rule;
        Some(Self {
            code: &group.code,
            signature: &group.code,
            confidence: group.confidence,
            guidance_id: &rule.id,
            guidance: &rule.text,
            task_count: group.task_count,
            occurrence_count: group.occurrence_count,
            total_waste_ms: group.total_waste_ms,
            last_seen_at: group.last_seen_at,
        })
    }
}
