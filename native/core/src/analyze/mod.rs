//! Adds traces up. The result doesn't depend on their order.

mod eval_summary;
mod json;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
pub use eval_summary::EvalSummary;
use foldhash::HashMap;
pub use json::AnalysisJson;
use serde::Serialize;

use crate::model::Program;
use crate::model::time::{MAX_SAFE_INTEGER, Moment, Ms};
use crate::model::trace::{Call, ToolName, Trace};
use crate::model::vocabulary::{Confidence, Family, Mode};
use crate::registry::Detector;

/// The most items that `analyzeTraces` takes. Files are streamed, and have no limit.
pub const MAX_ITEMS: u64 = 100_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("A total is too large to be a safe integer")]
pub struct UnsafeSum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub task_count: u64,
    pub task_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Ms,
}

/// All findings of one code and confidence.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingGroup {
    pub detector: &'static Detector,
    pub confidence: Confidence,
    pub task_count: u64,
    pub occurrence_count: u64,
    pub total_waste_ms: Ms,
    pub last_seen_at: Moment,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub totals: Totals,
    pub user_wait_ms: Ms,
    /// The stored calls.
    pub calls: Usage,
    /// The stored calls whose timing is a guess.
    pub estimated: Usage,
    pub dropped_call_count: u64,
    pub rejected_trace_count: u64,
    /// The first start and the last end.
    pub period: Option<(Moment, Moment)>,
    pub modes: BTreeMap<Mode, Totals>,
    /// Every set that judged one of the traces.
    pub detector_sets: BTreeSet<CompactString>,
    /// The family tells under which label a model is shown a custom tool.
    tools: HashMap<(ToolName, Family), Usage>,
    programs: HashMap<Program, Usage>,
    findings: BTreeMap<(&'static str, Confidence), FindingGroup>,
}

/// Sums saturate, so that one check at the end finds any that went past the safe range.
fn grow(sum: &mut u64, amount: u64) {
    *sum = sum.saturating_add(amount);
}

impl Totals {
    pub fn add(&mut self, trace: &Trace) {
        self.task_count += 1;
        grow(&mut self.task_wall_ms, trace.task_wall_ms);
        grow(&mut self.tool_wall_ms, trace.tool_wall_ms);
        grow(&mut self.tool_call_ms, trace.tool_call_ms);
        grow(&mut self.suspected_waste_ms, trace.suspected_waste_ms);
    }
}

impl Usage {
    fn of(call: &Call) -> Self {
        Self { call_count: 1, failure_count: call.is_error.into(), call_ms: call.duration_ms }
    }

    pub fn add(&mut self, other: Self) {
        self.call_count += other.call_count;
        self.failure_count += other.failure_count;
        grow(&mut self.call_ms, other.call_ms);
    }
}

impl<'a> FromIterator<&'a Trace> for Analysis {
    fn from_iter<I: IntoIterator<Item = &'a Trace>>(traces: I) -> Self {
        let mut analysis = Self::default();
        traces.into_iter().for_each(|trace| analysis.add(trace));
        analysis
    }
}

impl Analysis {
    pub fn add(&mut self, trace: &Trace) {
        self.totals.add(trace);
        self.modes.entry(trace.mode).or_default().add(trace);
        grow(&mut self.user_wait_ms, trace.user_wait_ms.unwrap_or(0));
        grow(&mut self.dropped_call_count, trace.dropped_call_count);
        let (first, last) = self.period.unwrap_or((trace.started_at, trace.completed_at));
        self.period = Some((first.min(trace.started_at), last.max(trace.completed_at)));
        self.detector_sets.extend(trace.detector_sets.iter().flatten().cloned());

        for call in &trace.calls {
            let usage = Usage::of(call);
            self.calls.add(usage);
            self.tools.entry((call.tool_name.clone(), call.family)).or_default().add(usage);
            if let Some(program) = call.program {
                self.programs.entry(program).or_default().add(usage);
            }
            if call.estimated {
                self.estimated.add(usage);
            }
        }
        self.add_findings(trace);
    }

    /// The findings alone: all that guidance needs, at a fraction of the cost.
    pub fn of_findings<'a>(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let mut analysis = Self::default();
        traces.into_iter().for_each(|trace| analysis.add_findings(trace));
        analysis
    }

    fn add_findings(&mut self, trace: &Trace) {
        let mut counted_for_this_task = BTreeSet::new();
        for finding in &trace.findings {
            let key = (finding.detector.code, finding.confidence);
            let group = self.findings.entry(key).or_insert(FindingGroup {
                detector: finding.detector,
                confidence: finding.confidence,
                task_count: 0,
                occurrence_count: 0,
                total_waste_ms: 0,
                last_seen_at: trace.completed_at,
            });
            group.task_count += u64::from(counted_for_this_task.insert(key));
            group.occurrence_count += 1;
            grow(&mut group.total_waste_ms, finding.suspected_waste_ms);
            group.last_seen_at = group.last_seen_at.max(trace.completed_at);
        }
    }

    /// Dropped calls included.
    pub fn call_count(&self) -> u64 {
        self.calls.call_count.saturating_add(self.dropped_call_count)
    }

    /// The time that was neither a tool's nor the user's.
    pub fn model_and_other_ms(&self) -> Ms {
        self.totals.task_wall_ms.saturating_sub(self.totals.tool_wall_ms).saturating_sub(self.user_wait_ms)
    }

    pub fn tools(&self) -> Vec<(&str, Usage)> {
        self.tools_labelled(|name, _| name.as_str())
    }

    /// As a model may see them: custom tools are merged under fixed labels.
    pub fn coarse_tools(&self) -> Vec<(&str, Usage)> {
        self.tools_labelled(
            |name, family| if name.is_built_in() { name.as_str() } else { family.coarse_tool_name() },
        )
    }

    fn tools_labelled(&self, label: fn(&ToolName, Family) -> &str) -> Vec<(&str, Usage)> {
        let mut merged = BTreeMap::<_, Usage>::new();
        for ((name, family), usage) in &self.tools {
            merged.entry(label(name, *family)).or_default().add(*usage);
        }
        costliest_first(merged)
    }

    pub fn programs(&self) -> Vec<(&'static str, Usage)> {
        costliest_first(self.programs.iter().map(|(program, usage)| (program.as_str(), *usage)))
    }

    pub fn findings(&self) -> Vec<&FindingGroup> {
        let mut groups: Vec<_> = self.findings.values().collect();
        // The map is in order of code and confidence, and the sort is stable.
        groups.sort_by_key(|group| Reverse((group.total_waste_ms, group.task_count)));
        groups
    }

    pub fn check_sums(&self) -> Result<(), UnsafeSum> {
        let largest = [self.totals.task_wall_ms, self.totals.tool_call_ms, self.call_count()];
        let mut sums = largest.into_iter().chain(self.findings.values().map(|group| group.total_waste_ms));
        if sums.all(|sum| sum <= MAX_SAFE_INTEGER) { Ok(()) } else { Err(UnsafeSum) }
    }
}

fn costliest_first<'a>(rows: impl IntoIterator<Item = (&'a str, Usage)>) -> Vec<(&'a str, Usage)> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|&(name, usage)| (Reverse((usage.call_ms, usage.call_count)), name));
    rows
}
