//! Reasons to distrust a comparison's figures, in sentences that hold no id.

use super::cohort::Units;
use super::{Cohort, Contrast, Design, Metric, PolicyContrast};
use crate::model::count::{count, counted};

const NAMED_SELECTIONS: usize = 3;

fn stopping_early(contrast: &Contrast) -> Option<String> {
    let fell = |metric| contrast.has_both_sides() && contrast.metrics[&metric].difference < 0.0;
    let time = if fell(Metric::ActiveTime) { "Time" } else { "Tool time" };
    ((fell(Metric::ActiveTime) || fell(Metric::ToolTime)) && fell(Metric::Completion))
        .then(|| format!("{time} fell, but fewer tasks completed: the saving may come from stopping early."))
}

pub(super) fn of_policies(policies: &[PolicyContrast]) -> impl Iterator<Item = String> {
    policies.iter().filter_map(|policy| {
        Some(format!("Policy {}: {}", policy.policy_version, stopping_early(&policy.contrast)?))
    })
}

pub(super) fn too_few_shared(shared: usize) -> String {
    format!(
        "The cohorts have {} in common, too few to pair them. If a run broke off, finish it, or compare only \
         the shared tasks.",
        counted(shared as u64, "task id")
    )
}

pub(super) fn of_cohorts(contrast: &Contrast, baseline: &Cohort, candidate: &Cohort) -> Vec<String> {
    let mut warnings = Vec::from_iter(stopping_early(contrast));
    if !baseline.is_judged_like(candidate) {
        let (baseline, candidate) = (selections(baseline), selections(candidate));
        warnings.push(format!(
            "The cohorts were judged by different detector sets ({baseline} against {candidate}), so \
             avoidable time gets no verdict."
        ));
    }
    if contrast.design == Design::Unpaired && (baseline.lacks_session_ids() || candidate.lacks_session_ids())
    {
        warnings.push("Traces with no session id, such as Remote Export's, count as one session.".to_owned());
    }
    warnings
}

/// Says where tasks lack turns or prices, unless all of them do.
pub(super) fn of_missing_figures(baseline: &Units<'_>, candidate: &Units<'_>) -> Vec<String> {
    let warning = |metric, recorded: &str, no_verdict: &str| {
        let sides = [baseline, candidate];
        let is_unknown = sides.iter().all(|side| side.count_with(metric) == 0);
        let is_covered = sides.iter().all(|side| side.covers(metric));
        let [before, after] = sides
            .map(|side| format!("{} of {}", count(side.count_with(metric)), count(side.observation_count)));
        (!is_unknown && !is_covered)
            .then(|| format!("{recorded} recorded for {before} tasks against {after}, so {no_verdict}."))
    };
    let turns = warning(Metric::Turns, "Turns are", "model time, avoidable time and turns get no verdict");
    let cost = warning(Metric::Cost, "A cost is", "it gets no verdict");
    [turns, cost, warning(Metric::Score, "A score is", "it gets no verdict")].into_iter().flatten().collect()
}

fn selections(cohort: &Cohort) -> String {
    let selections = cohort.selections();
    let mut named: Vec<_> = (selections.iter().take(NAMED_SELECTIONS))
        .map(|sets| match sets.as_deref() {
            None => "Core v1's".to_owned(),
            Some([]) => "none".to_owned(),
            Some(sets) => sets.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(","),
        })
        .collect();
    named.extend((selections.len() > NAMED_SELECTIONS).then(|| "others".to_owned()));
    named.join(" or ")
}
