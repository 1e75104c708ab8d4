//! Two cohorts of tasks side by side: what differs, and how surely. The result doesn't depend on their order.

mod cohort;
mod estimate;
mod gate;
mod metric;
mod observation;
mod sign_flip;
mod warnings;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub use cohort::Cohort;
use cohort::{Key, Sum, Units};
use estimate::{Coverage, Unit};
pub use estimate::{Estimate, MIN_UNITS, Verdict};
pub use gate::{Standing, Tolerances};
pub use metric::Metric;
use observation::Observation;
use serde::Serialize;
use ts_rs::TS;

use crate::model::names::{CaseId, Id, PolicyVersion};
use crate::model::time::Moment;
use crate::model::usage::Usd;
use crate::model::vocabulary::vocabulary;

const MAX_POLICIES: usize = 10;
const MAX_NAMED_TASKS: usize = 100;

vocabulary! {
    /// Whether the same tasks ran on both sides.
    Design { Paired = "paired", Unpaired = "unpaired" }
}

/// One value for each cohort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Sides<T> {
    pub baseline: T,
    pub candidate: T,
}

impl<T> Sides<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Sides<U> {
        Sides { baseline: convert(&self.baseline), candidate: convert(&self.candidate) }
    }
}

/// The figures for a baseline and one candidate.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Contrast {
    pub design: Design,
    /// The counts are of tasks, without subagents, and include those that were left out.
    pub baseline_count: u64,
    pub candidate_count: u64,
    /// Model time, turns, cost and score are absent unless both sides have tasks that record them.
    #[ts(
        type = r#"Record<Exclude<Metric, "modelWallMs" | "turnCount" | "costUsd" | "score">, Estimate> & Partial<Record<Metric, Estimate>>"#
    )]
    pub metrics: BTreeMap<Metric, Estimate>,
    /// What the intervals rest on: pairs, or sessions.
    pub units: Sides<u64>,
}

/// The baseline against those of the candidate's tasks that ran under one policy.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PolicyContrast {
    pub policy_version: PolicyVersion,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// The tasks that a paired design found no partner for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LeftOut {
    #[serde(flatten)]
    pub counts: Sides<u64>,
    /// Up to 100 of their task ids.
    pub task_ids: Vec<Id>,
    /// A task that has a case id is named by that instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub case_ids: Vec<CaseId>,
}

/// One case that both sides ran, with the means of its runs.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ComparedCase")]
pub struct Case {
    pub case_id: CaseId,
    #[ts(type = "Partial<Record<Metric, number>>")]
    pub baseline: BTreeMap<Metric, f64>,
    #[ts(type = "Partial<Record<Metric, number>>")]
    pub candidate: BTreeMap<Metric, f64>,
}

/// All the figures for two cohorts.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    #[serde(flatten)]
    pub overall: Contrast,
    /// Whether the cohorts are the two arms of the holdout's draw.
    pub randomized: bool,
    pub left_out: LeftOut,
    pub rejected_trace_count: u64,
    /// Where a cost is at list prices: how much of each cohort's total.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub list_priced_usd: Option<Sides<Usd>>,
    /// Reasons to distrust a figure.
    pub warnings: Vec<String>,
    /// Where the candidate has several policy versions: the baseline against each of the ten most used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<PolicyContrast>,
    /// Where tasks were paired by `caseId`: each case, in order of id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    /// How many policy versions the candidate has, of which `policies` holds the most used.
    #[serde(skip)]
    pub policy_count: usize,
    /// The baseline's cases that the candidate did not run, in order, whether or not the rest could be paired.
    #[serde(skip)]
    pub missing_cases: Vec<String>,
}

impl Comparison {
    /// The design follows from the traces.
    pub fn new(baseline: &Cohort, candidate: &Cohort) -> Self {
        Self::of(&baseline.whole(), &candidate.whole(), false)
    }

    /// The tasks that ended before a moment against the rest. Only the calendar sets them apart, so they are
    /// neither paired nor drawn, whatever their ids. A subagent goes with its parent.
    pub fn split(tasks: &Cohort, moment: Moment) -> Self {
        let Sides { baseline, candidate } = tasks.whole().split_at(moment);
        Self::of(&baseline, &candidate, true)
    }

    fn of(baseline: &Cohort, candidate: &Cohort, is_observational: bool) -> Self {
        let (mut baseline_units, mut candidate_units) = (
            Units::of(baseline.observations(), Design::Paired),
            Units::of(candidate.observations(), Design::Paired),
        );
        let shared = if is_observational { 0 } else { baseline_units.shared_with(&candidate_units).count() };
        let is_paired = shared > 0 && shared * 2 >= baseline_units.len().max(candidate_units.len());
        let design = if is_paired { Design::Paired } else { Design::Unpaired };
        let unmatched = if is_observational { Vec::new() } else { baseline.tasks_outside(&candidate_units) };
        // A task's id names a case only where the two sides are seen to share ids.
        let missing_cases =
            unmatched.iter().collect::<BTreeSet<_>>().into_iter().filter_map(|key| match key {
                Key::Case(id) => Some(id.to_string()),
                Key::Id(id) => (shared > 0).then(|| id.to_string()),
            });
        let missing_cases = missing_cases.collect();
        let mut left_out = LeftOut::default();
        if is_paired {
            left_out = LeftOut::new(unmatched, candidate.tasks_outside(&baseline_units));
        } else {
            (baseline_units, candidate_units) =
                (Units::of(baseline.observations(), design), Units::of(candidate.observations(), design));
        }

        let is_judged_alike = baseline.is_judged_like(candidate);
        let against =
            |candidate: &Units<'_>| Contrast::new(design, &baseline_units, candidate, is_judged_alike);
        let overall = against(&candidate_units);
        let by_policy = several_policies(candidate);
        let policies = by_policy.iter().take(MAX_POLICIES).map(|(version, observations)| PolicyContrast {
            policy_version: (*version).clone(),
            contrast: against(&Units::of(observations.iter().copied(), design)),
        });
        let policies: Vec<_> = policies.collect();
        let mut warnings = warnings::of_cohorts(&overall, baseline, candidate);
        warnings.extend(warnings::of_missing_figures(&baseline_units, &candidate_units));
        warnings.extend(warnings::of_policies(&policies));
        warnings.extend((shared > 0 && !is_paired).then(|| warnings::too_few_shared(shared)));
        let list_priced = Sides { baseline, candidate }.map(|cohort| cohort.list_priced());
        let has_list_prices = list_priced != Sides::default() && overall.metrics.contains_key(&Metric::Cost);
        Self {
            list_priced_usd: has_list_prices.then_some(list_priced),
            randomized: !is_paired && !is_observational && baseline.is_drawn_against(candidate),
            left_out,
            rejected_trace_count: baseline.rejected_trace_count + candidate.rejected_trace_count,
            warnings,
            policies,
            cases: baseline_units.cases_shared_with(&candidate_units).map(Case::new).collect(),
            policy_count: by_policy.len(),
            missing_cases,
            overall,
        }
    }
}

/// The observations of each policy version, the most used first; nothing unless there are several.
fn several_policies(cohort: &Cohort) -> Vec<(&PolicyVersion, Vec<&Observation>)> {
    let mut by_version = BTreeMap::<_, Vec<_>>::new();
    for observation in cohort.observations() {
        if let Some(version) = &observation.policy_version {
            by_version.entry(version).or_default().push(observation);
        }
    }
    let mut policies: Vec<_> = by_version.into_iter().collect();
    policies.sort_by_key(|(_, observations)| Reverse(observations.len()));
    if policies.len() > 1 { policies } else { Vec::new() }
}

/// The units that have a figure. A pair counts only if both its sides have it.
fn units_with(metric: Metric, design: Design, sums: &Sides<Vec<&Sum>>) -> Sides<Vec<Unit>> {
    if design == Design::Unpaired {
        return sums.map(|sums| sums.iter().filter_map(|sum| sum.unit(metric)).collect());
    }
    let pairs = sums.baseline.iter().zip(&sums.candidate);
    let (baseline, candidate) =
        pairs.filter_map(|(before, after)| before.unit(metric).zip(after.unit(metric))).unzip();
    Sides { baseline, candidate }
}

fn coverage(metric: Metric, sides: [&Units<'_>; 2], is_judged_alike: bool) -> Coverage {
    match metric {
        _ if metric.rests_on_findings() && !is_judged_alike => Coverage::TooLittle,
        // It takes in the model's share only where there are turns, so both sides need them, or neither.
        Metric::AvoidableTime if sides.iter().any(|side| side.count_with(Metric::Turns) > 0) => {
            coverage(Metric::Turns, sides, is_judged_alike)
        }
        _ if sides.iter().all(|side| side.is_complete_in(metric)) => Coverage::All,
        _ if sides.iter().all(|side| side.covers(metric)) => Coverage::Most,
        _ => Coverage::TooLittle,
    }
}

impl Contrast {
    fn new(design: Design, baseline: &Units<'_>, candidate: &Units<'_>, is_judged_alike: bool) -> Self {
        let (of_baseline, of_candidate): (Vec<_>, Vec<_>) = match design {
            Design::Paired => baseline.shared_with(candidate).unzip(),
            Design::Unpaired => (baseline.sums().collect(), candidate.sums().collect()),
        };
        let sums = Sides { baseline: of_baseline, candidate: of_candidate };
        let metrics = Metric::ALL.iter().filter_map(|&metric| {
            let units = units_with(metric, design, &sums);
            let may_be_absent =
                matches!(metric, Metric::ModelTime | Metric::Turns | Metric::Cost | Metric::Score);
            if may_be_absent && (units.baseline.is_empty() || units.candidate.is_empty()) {
                return None;
            }
            let coverage = coverage(metric, [baseline, candidate], is_judged_alike);
            Some((metric, Estimate::new(metric, design, &units, coverage)))
        });
        Self {
            design,
            baseline_count: baseline.observation_count,
            candidate_count: candidate.observation_count,
            metrics: metrics.collect(),
            units: sums.map(|sums| sums.len() as u64),
        }
    }

    pub fn has_both_sides(&self) -> bool {
        self.units.baseline > 0 && self.units.candidate > 0
    }
}

impl LeftOut {
    fn new(baseline: Vec<Key<'_>>, candidate: Vec<Key<'_>>) -> Self {
        let counts = Sides { baseline: baseline.len() as u64, candidate: candidate.len() as u64 };
        let mut left_out = Self { counts, ..Self::default() };
        for key in
            baseline.into_iter().chain(candidate).collect::<BTreeSet<_>>().into_iter().take(MAX_NAMED_TASKS)
        {
            match key {
                Key::Case(id) => left_out.case_ids.push(id.clone()),
                Key::Id(id) => left_out.task_ids.push(id.clone()),
            }
        }
        left_out
    }
}

impl Case {
    fn new((case_id, sums): (&CaseId, Sides<&Sum>)) -> Self {
        let means = |sum: &&Sum| {
            Metric::ALL.iter().filter_map(|&metric| Some((metric, sum.unit(metric)?.mean()))).collect()
        };
        let Sides { baseline, candidate } = sums.map(means);
        Self { case_id: case_id.clone(), baseline, candidate }
    }
}
