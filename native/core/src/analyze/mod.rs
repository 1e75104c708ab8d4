//! Adds traces up. The result doesn't depend on their order.

pub mod diff;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::classify::agents::PI;
use crate::model::Program;
use crate::model::names::{Code, SetId, ToolName};
use crate::model::time::{MAX_SAFE_INTEGER, Moment, Ms};
use crate::model::trace::{Call, Trace};
use crate::model::vocabulary::{Confidence, Family, Mode};

/// The most items that `analyzeTraces` takes. Files are streamed, and have no limit.
pub const MAX_ITEMS: u64 = 100_000;

/// An analysis was offered more than [`MAX_ITEMS`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("analyzeTraces takes at most 100,000 items")]
pub struct TooManyItems;

/// A sum has passed what JavaScript can hold exactly.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("A total is too large to be a safe integer")]
pub struct UnsafeSum;

/// The times of some tasks, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub task_count: u64,
    pub task_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
}

/// Some calls, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallTotals {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Ms,
}

/// All findings of one code and confidence.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingGroup {
    pub code: Code,
    pub confidence: Confidence,
    pub task_count: u64,
    pub occurrence_count: u64,
    pub total_waste_ms: Ms,
    pub last_seen_at: Moment,
}

/// Any number of traces, added up. It does not grow with their number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub totals: Totals,
    pub user_wait_ms: Ms,
    /// The stored calls.
    pub calls: CallTotals,
    /// The stored calls whose timing is a guess.
    pub estimated: CallTotals,
    pub dropped_call_count: u64,
    pub rejected_trace_count: u64,
    /// The first start and the last end.
    pub period: Option<(Moment, Moment)>,
    pub modes: BTreeMap<Mode, Totals>,
    /// Every set that judged one of the traces.
    pub detector_sets: BTreeSet<SetId>,
    /// The family tells under which label a model is shown a custom tool.
    tools: HashMap<(ToolName, Family), CallTotals>,
    programs: HashMap<Program, CallTotals>,
    findings: BTreeMap<(Code, Confidence), FindingGroup>,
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

impl CallTotals {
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
    /// Adds one item of a caller's list. `None` is an item that the decoder refused.
    pub fn add_item(&mut self, item: Option<&Trace>) -> Result<(), TooManyItems> {
        match item {
            _ if self.totals.task_count + self.rejected_trace_count == MAX_ITEMS => return Err(TooManyItems),
            Some(trace) => self.add(trace),
            None => self.rejected_trace_count += 1,
        }
        Ok(())
    }

    pub fn add(&mut self, trace: &Trace) {
        self.totals.add(trace);
        self.modes.entry(trace.mode).or_default().add(trace);
        grow(&mut self.user_wait_ms, trace.user_wait_ms.unwrap_or(0));
        grow(&mut self.dropped_call_count, trace.dropped_call_count);
        let (first, last) = self.period.unwrap_or((trace.started_at, trace.completed_at));
        self.period = Some((first.min(trace.started_at), last.max(trace.completed_at)));
        self.detector_sets.extend(trace.detector_sets.iter().flatten().cloned());

        for call in &trace.calls {
            let totals = CallTotals::of(call);
            self.calls.add(totals);
            self.tools.entry((call.tool_name.clone(), call.family)).or_default().add(totals);
            if let Some(program) = call.program {
                self.programs.entry(program).or_default().add(totals);
            }
            if call.estimated {
                self.estimated.add(totals);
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
            let key = (finding.code.clone(), finding.confidence);
            let group = self.findings.entry(key.clone()).or_insert_with(|| FindingGroup {
                code: finding.code.clone(),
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

    pub fn tools(&self) -> Vec<(&str, CallTotals)> {
        self.tools_labelled(|name, _| name.as_str())
    }

    /// As a model may see them: custom tools are merged under fixed labels.
    pub fn coarse_tools(&self) -> Vec<(&str, CallTotals)> {
        self.tools_labelled(|name, family| {
            if PI.kind_of(name).is_some() { name.as_str() } else { family.coarse_tool_name() }
        })
    }

    fn tools_labelled(&self, label: fn(&ToolName, Family) -> &str) -> Vec<(&str, CallTotals)> {
        let mut merged = BTreeMap::<_, CallTotals>::new();
        for ((name, family), totals) in &self.tools {
            merged.entry(label(name, *family)).or_default().add(*totals);
        }
        costliest_first(merged)
    }

    pub fn programs(&self) -> Vec<(&'static str, CallTotals)> {
        costliest_first(self.programs.iter().map(|(program, totals)| (program.as_str(), *totals)))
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

fn costliest_first<'a>(rows: impl IntoIterator<Item = (&'a str, CallTotals)>) -> Vec<(&'a str, CallTotals)> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|&(name, totals)| (Reverse((totals.call_ms, totals.call_count)), name));
    rows
}
