//! Reasons to distrust a comparison's figures, in sentences that hold no id.

use super::{Cohort, Contrast, Design, Metric, PolicyContrast};
use crate::model::count::counted;

const NAMED_SELECTIONS: usize = 3;

fn stopping_early(contrast: &Contrast) -> Option<String> {
    let fell = |metric| contrast.has_both_sides() && contrast.metrics[&metric].difference < 0.0;
    let time = if fell(Metric::TaskTime) { "Time" } else { "Tool time" };
    ((fell(Metric::TaskTime) || fell(Metric::ToolTime)) && fell(Metric::Completion))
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
             suspected time gets no verdict."
        ));
    }
    if contrast.design == Design::Unpaired && (baseline.lacks_session_ids() || candidate.lacks_session_ids())
    {
        warnings.push("Traces with no session id, such as Remote Export's, count as one session.".to_owned());
    }
    warnings
}

fn selections(cohort: &Cohort) -> String {
    let mut named: Vec<_> = (cohort.selections.iter().take(NAMED_SELECTIONS))
        .map(|sets| match sets.as_deref() {
            None => "Core v1's".to_owned(),
            Some([]) => "none".to_owned(),
            Some(sets) => sets.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(","),
        })
        .collect();
    named.extend((cohort.selections.len() > NAMED_SELECTIONS).then(|| "others".to_owned()));
    named.join(" or ")
}
