//! Two cohorts of tasks side by side: what differs, and how surely. The result doesn't depend on their order.

mod coaching;
mod cohort;
mod document;
mod estimate;
mod metric;
mod sign_flip;
mod words;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub use coaching::coaching_document;
pub use cohort::Cohort;
use cohort::{Run, Units};
use compact_str::CompactString;
pub use estimate::{Estimate, MIN_UNITS, Verdict};
pub use metric::Metric;
use serde::Serialize;

use crate::model::trace::Id;
use crate::model::vocabulary::vocabulary;

pub const TITLE: &str = "Tooltime comparison";
const MAX_POLICIES: usize = 10;
const MAX_NAMED_TASKS: usize = 100;

vocabulary! {
    Design { Paired = "paired", Unpaired = "unpaired" }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Sides<T> {
    pub baseline: T,
    pub candidate: T,
}

impl<T> Sides<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Sides<U> {
        Sides { baseline: convert(&self.baseline), candidate: convert(&self.candidate) }
    }
}

/// What the cohorts are called, unless more is known of them.
pub const NAMES: Sides<&str> = Sides { baseline: "Baseline", candidate: "Candidate" };

/// The figures for a baseline and one candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contrast {
    pub design: Design,
    pub baseline_count: u64,
    pub candidate_count: u64,
    pub metrics: BTreeMap<Metric, Estimate>,
    /// What the intervals rest on: pairs, or sessions.
    pub units: Sides<u64>,
}

/// The baseline against those of the candidate's tasks that ran under one policy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyContrast {
    pub policy_version: CompactString,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// The tasks that a paired design found no partner for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LeftOut {
    #[serde(flatten)]
    pub counts: Sides<u64>,
    pub task_ids: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    #[serde(flatten)]
    pub overall: Contrast,
    /// Whether the cohorts are the two arms of the holdout's draw.
    pub randomized: bool,
    pub left_out: LeftOut,
    pub rejected_trace_count: u64,
    /// Reasons to distrust a figure.
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<PolicyContrast>,
    #[serde(skip)]
    policy_count: usize,
}

impl Comparison {
    pub fn new(baseline: &Cohort, candidate: &Cohort) -> Self {
        let (mut baseline_units, mut candidate_units) =
            (Units::of(baseline.runs(), Design::Paired), Units::of(candidate.runs(), Design::Paired));
        let shared = baseline_units.shared_with(&candidate_units).count();
        let is_paired = shared > 0 && shared * 2 >= baseline_units.len().max(candidate_units.len());
        let design = if is_paired { Design::Paired } else { Design::Unpaired };
        let mut left_out = LeftOut::default();
        if is_paired {
            left_out = LeftOut::new(
                baseline.tasks_outside(&candidate_units),
                candidate.tasks_outside(&baseline_units),
            );
        } else {
            (baseline_units, candidate_units) =
                (Units::of(baseline.runs(), design), Units::of(candidate.runs(), design));
        }

        let is_judged_alike = baseline.is_judged_like(candidate);
        let against =
            |candidate: &Units<'_>| Contrast::new(design, &baseline_units, candidate, is_judged_alike);
        let overall = against(&candidate_units);
        let by_policy = several_policies(candidate);
        let policies = by_policy.iter().take(MAX_POLICIES).map(|(version, runs)| PolicyContrast {
            policy_version: (*version).into(),
            contrast: against(&Units::of(runs.iter().copied(), design)),
        });
        let policies: Vec<_> = policies.collect();
        let mut warnings = words::warnings(&overall, baseline, candidate);
        warnings.extend(words::policy_warnings(&policies));
        warnings.extend((shared > 0 && !is_paired).then(|| words::too_few_shared(shared)));
        Self {
            randomized: !is_paired && baseline.is_drawn_against(candidate),
            left_out,
            rejected_trace_count: baseline.rejected_trace_count + candidate.rejected_trace_count,
            warnings,
            policies,
            policy_count: by_policy.len(),
            overall,
        }
    }
}

/// The runs of each policy version, the most used first; nothing unless there are several.
fn several_policies(cohort: &Cohort) -> Vec<(&str, Vec<&Run>)> {
    let mut by_version = BTreeMap::<_, Vec<_>>::new();
    for run in cohort.runs() {
        if let Some(version) = &run.policy_version {
            by_version.entry(version.as_str()).or_default().push(run);
        }
    }
    let mut policies: Vec<_> = by_version.into_iter().collect();
    policies.sort_by_key(|(_, runs)| Reverse(runs.len()));
    if policies.len() > 1 { policies } else { Vec::new() }
}

impl Contrast {
    fn new(design: Design, baseline: &Units<'_>, candidate: &Units<'_>, is_judged_alike: bool) -> Self {
        let (of_baseline, of_candidate): (Vec<_>, Vec<_>) = match design {
            Design::Paired => baseline.shared_with(candidate).unzip(),
            Design::Unpaired => (baseline.sums().collect(), candidate.sums().collect()),
        };
        let sums = Sides { baseline: of_baseline, candidate: of_candidate };
        let metrics = Metric::ALL.iter().map(|&metric| {
            let units = sums.map(|sums| sums.iter().map(|sum| sum.unit(metric)).collect());
            let estimate = Estimate::new(design, &units, is_judged_alike || metric != Metric::SuspectedTime);
            (metric, if metric == Metric::Completion { estimate.of_rates() } else { estimate })
        });
        Self {
            design,
            baseline_count: baseline.run_count,
            candidate_count: candidate.run_count,
            metrics: metrics.collect(),
            units: sums.map(|sums| sums.len() as u64),
        }
    }

    pub fn has_both_sides(&self) -> bool {
        self.units.baseline > 0 && self.units.candidate > 0
    }
}

impl LeftOut {
    fn new(baseline: Vec<&Id>, candidate: Vec<&Id>) -> Self {
        let counts = Sides { baseline: baseline.len() as u64, candidate: candidate.len() as u64 };
        let ids: BTreeSet<_> = baseline.into_iter().chain(candidate).collect();
        Self { counts, task_ids: ids.into_iter().take(MAX_NAMED_TASKS).cloned().collect() }
    }
}
