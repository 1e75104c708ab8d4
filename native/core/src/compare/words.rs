//! What a comparison shows and doesn't, in sentences that hold no id. The terminal and the page share them.

use super::{
    Cohort, Comparison, Contrast, Design, Estimate, MIN_UNITS, Metric, PolicyContrast, Sides, Verdict,
};
use crate::report::text::{count, counted};

const NAMED_SELECTIONS: usize = 3;

/// `a`, `a and b`, `a, b and c`.
fn listed(items: &[&str]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl Contrast {
    /// The design, and how much it has to go on.
    pub fn extent(&self) -> String {
        let tasks =
            format!("{} against {}", counted(self.baseline_count, "task"), count(self.candidate_count));
        let Sides { baseline, candidate } = self.units;
        match self.design {
            Design::Paired => format!("paired by task · {} · {tasks}", counted(baseline, "pair")),
            Design::Unpaired => {
                format!("unpaired · {} against {} · {tasks}", counted(baseline, "session"), count(candidate))
            }
        }
    }

    pub fn conclusion(&self, names: Sides<&str>) -> String {
        let empty = match (self.baseline_count, self.candidate_count) {
            (0, 0) => return "Nothing to compare: both cohorts have no tasks.".to_owned(),
            (0, _) => Some(names.baseline),
            (_, 0) => Some(names.candidate),
            _ => None,
        };
        if let Some(name) = empty {
            return format!("Nothing to compare: the {} cohort has no tasks.", name.to_lowercase());
        }
        let fewest = self.units.baseline.min(self.units.candidate);
        if fewest < MIN_UNITS {
            let need = if self.design == Design::Paired { "pairs" } else { "sessions a side" };
            return format!(
                "Inconclusive: too few to tell. A verdict needs {MIN_UNITS} {need}, not {fewest}."
            );
        }
        if self.metrics.values().all(|estimate| estimate.difference == 0.0) {
            return "Inconclusive: the cohorts have the same mean in every metric.".to_owned();
        }
        let clauses = [Verdict::Lower, Verdict::Higher].into_iter().filter_map(|verdict| {
            Some(format!("a {verdict} {}", self.metrics_where(|estimate| estimate.verdict == verdict)?))
        });
        match clauses.collect::<Vec<_>>().join(", and ") {
            found if found.is_empty() => {
                "Inconclusive: no difference stands out from the noise, though there may be one.".to_owned()
            }
            found => format!("The {} cohort has {found}.", names.candidate.to_lowercase()),
        }
    }

    fn metrics_where(&self, holds: impl Fn(&Estimate) -> bool) -> Option<String> {
        let nouns: Vec<_> = self
            .metrics
            .iter()
            .filter(|(_, estimate)| holds(estimate))
            .map(|(metric, _)| metric.noun())
            .collect();
        (!nouns.is_empty()).then(|| listed(&nouns))
    }
}

impl Comparison {
    /// Whether a difference may be read as an effect.
    pub fn reading(&self) -> &'static str {
        match self.overall.design {
            _ if self.randomized => {
                "Randomized: sessions were drawn for the holdout by chance, which supports a causal reading."
            }
            Design::Paired => {
                "Paired: the same tasks ran on both sides. That supports a causal reading if nothing else \
                 differed, such as their order, the model or the machine."
            }
            Design::Unpaired => {
                "Only observational: the cohorts did different work and were not drawn by chance, so this \
                 doesn't support a causal reading."
            }
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let Sides { baseline, candidate } = self.left_out.counts;
        if baseline + candidate > 0 {
            let (baseline, candidate) = (counted(baseline, "task"), count(candidate));
            notes.push(format!(
                "Left out, with no match: {baseline} of the baseline and {candidate} of the candidate."
            ));
        }
        if self.rejected_trace_count > 0 {
            notes.push(format!("Rejected as malformed: {}.", counted(self.rejected_trace_count, "trace")));
        }
        // Rounding can leave a width where there is none.
        let has_no_width = |it: &Estimate| it.is_tested && it.interval[1] - it.interval[0] < 1e-6;
        if let Some(metrics) = self.overall.metrics_where(has_no_width) {
            notes.push(format!(
                "The difference in {metrics} never varied, which leaves an interval of no width. More tasks \
                 may widen it."
            ));
        }
        if !self.policies.is_empty() {
            notes.push(
                "Policy versions are not drawn by chance, so read their figures only as leads.".to_owned(),
            );
        }
        if self.policy_count > self.policies.len() {
            let (shown, all) = (self.policies.len(), count(self.policy_count as u64));
            notes.push(format!("Only the {shown} most used of {all} versions are shown."));
        }
        notes
    }
}

fn stopping_early(contrast: &Contrast) -> Option<String> {
    let fell = |metric| contrast.has_both_sides() && contrast.metrics[&metric].difference < 0.0;
    let time = if fell(Metric::TaskTime) { "Time" } else { "Tool time" };
    ((fell(Metric::TaskTime) || fell(Metric::ToolTime)) && fell(Metric::Completion))
        .then(|| format!("{time} fell, but fewer tasks completed: the saving may come from stopping early."))
}

pub(super) fn policy_warnings(policies: &[PolicyContrast]) -> impl Iterator<Item = String> {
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

pub(super) fn warnings(contrast: &Contrast, baseline: &Cohort, candidate: &Cohort) -> Vec<String> {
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
            Some(sets) => sets.join(","),
        })
        .collect();
    named.extend((cohort.selections.len() > NAMED_SELECTIONS).then(|| "others".to_owned()));
    named.join(" or ")
}
