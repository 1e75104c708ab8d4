//! What a comparison shows and doesn't, in sentences that hold no id. The terminal and the page share them.

use tooltime_core::compare::{Comparison, Contrast, Design, Estimate, MIN_UNITS, Metric, Sides, Verdict};
use tooltime_core::model::usage::Usd;

use crate::format::{count, counted, duration, listed};
use crate::overview::money::of_list_priced;

pub const TITLE: &str = "Tooltime comparison";

/// What the cohorts are called, unless more is known of them.
pub const NAMES: Sides<&str> = Sides { baseline: "Baseline", candidate: "Candidate" };

/// The design, and how much it has to go on.
pub fn extent(contrast: &Contrast) -> String {
    let tasks =
        format!("{} against {}", counted(contrast.baseline_count, "task"), count(contrast.candidate_count));
    let Sides { baseline, candidate } = contrast.units;
    match contrast.design {
        Design::Paired => format!("paired by task · {} · {tasks}", counted(baseline, "pair")),
        Design::Unpaired => {
            format!("unpaired · {} against {} · {tasks}", counted(baseline, "session"), count(candidate))
        }
    }
}

pub fn conclusion(contrast: &Contrast, names: Sides<&str>) -> String {
    let empty = match (contrast.baseline_count, contrast.candidate_count) {
        (0, 0) => return "Nothing to compare: both cohorts have no tasks.".to_owned(),
        (0, _) => Some(names.baseline),
        (_, 0) => Some(names.candidate),
        _ => None,
    };
    if let Some(name) = empty {
        return format!("Nothing to compare: the {} cohort has no tasks.", name.to_lowercase());
    }
    let fewest = contrast.units.baseline.min(contrast.units.candidate);
    if fewest < MIN_UNITS {
        let need = if contrast.design == Design::Paired { "pairs" } else { "sessions a side" };
        return format!("Inconclusive: too few to tell. A verdict needs {MIN_UNITS} {need}, not {fewest}.");
    }
    if shown(contrast).all(|(_, estimate)| estimate.difference == 0.0) {
        return "Inconclusive: the cohorts have the same mean in every metric.".to_owned();
    }
    let clauses = [Verdict::Lower, Verdict::Higher].into_iter().filter_map(|verdict| {
        Some(format!("a {verdict} {}", metrics_where(contrast, |estimate| estimate.verdict == verdict)?))
    });
    match clauses.collect::<Vec<_>>().join(", and ") {
        found if found.is_empty() => {
            "Inconclusive: no difference stands out from the noise, though there may be one.".to_owned()
        }
        found => format!("The {} cohort has {found}.", names.candidate.to_lowercase()),
    }
}

/// The metrics in the order for reading. The tools' share of avoidable time is left out where it is the whole.
/// So is the task's whole length, in which one night away outweighs all that the agent did.
pub fn shown(contrast: &Contrast) -> impl Iterator<Item = (Metric, &Estimate)> {
    let metrics = &contrast.metrics;
    let is_hidden = |metric| match metric {
        Metric::SuspectedTime => metrics[&metric] == metrics[&Metric::AvoidableTime],
        _ => metric == Metric::TaskTime,
    };
    let mut shown: Vec<_> =
        metrics.iter().filter(|&(&metric, _)| !is_hidden(metric)).map(|(&metric, it)| (metric, it)).collect();
    shown.sort_by_key(|&(metric, _)| wording(metric).0);
    shown.into_iter()
}

/// A metric's place in a table, its label and its noun.
fn wording(metric: Metric) -> (u8, &'static str, &'static str) {
    match metric {
        Metric::ActiveTime => (0, "Active", "active time"),
        Metric::TaskTime => (0, "Task time", "task time"),
        Metric::ModelTime => (1, "Model time", "model time"),
        Metric::ToolTime => (2, "Tool time", "tool time"),
        Metric::AvoidableTime => (3, "Avoidable", "avoidable time"),
        Metric::SuspectedTime => (4, "  in tools", "avoidable tool time"),
        Metric::Turns => (5, "Turns", "turn count"),
        Metric::Calls => (6, "Calls", "call count"),
        Metric::Cost => (7, "Cost", "cost"),
        Metric::Completion => (8, "Completed", "completion rate"),
        Metric::Score => (9, "Score", "score"),
    }
}

fn metrics_where(contrast: &Contrast, holds: impl Fn(&Estimate) -> bool) -> Option<String> {
    let nouns: Vec<_> =
        shown(contrast).filter(|(_, estimate)| holds(estimate)).map(|(metric, _)| noun(metric)).collect();
    (!nouns.is_empty()).then(|| listed(&nouns))
}

/// Whether a difference may be read as an effect.
pub fn reading(comparison: &Comparison) -> &'static str {
    match comparison.overall.design {
        _ if comparison.randomized => {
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

/// Where only one side is at list prices, the price list may be all that differs.
fn list_prices(Sides { baseline, candidate }: Sides<Usd>, names: Sides<&str>) -> Option<String> {
    let whose = match (baseline > Usd::default(), candidate > Usd::default()) {
        (true, false) => format!("Only the {} cohort has", names.baseline.to_lowercase()),
        (false, true) => format!("Only the {} cohort has", names.candidate.to_lowercase()),
        _ => "Both cohorts have".to_owned(),
    };
    Some(format!("{whose} costs at list prices. {}", of_list_priced(baseline + candidate)?))
}

pub fn notes(comparison: &Comparison, names: Sides<&str>) -> Vec<String> {
    let mut notes = Vec::from_iter(comparison.list_priced_usd.and_then(|usd| list_prices(usd, names)));
    let Sides { baseline, candidate } = comparison.left_out.counts;
    if baseline + candidate > 0 {
        let (baseline, candidate) = (counted(baseline, "task"), count(candidate));
        notes.push(format!(
            "Left out, with no match: {baseline} of the baseline and {candidate} of the candidate."
        ));
    }
    if comparison.rejected_trace_count > 0 {
        notes.push(format!("Rejected as malformed: {}.", counted(comparison.rejected_trace_count, "trace")));
    }
    // Rounding can leave a width where there is none.
    let has_no_width = |it: &Estimate| it.is_tested && it.interval[1] - it.interval[0] < 1e-6;
    if let Some(metrics) = metrics_where(&comparison.overall, has_no_width) {
        notes.push(format!(
            "The difference in {metrics} never varied, which leaves an interval of no width. More tasks \
                 may widen it."
        ));
    }
    if !comparison.policies.is_empty() {
        notes
            .push("Policy versions are not drawn by chance, so read their figures only as leads.".to_owned());
    }
    if comparison.policy_count > comparison.policies.len() {
        let (shown, all) = (comparison.policies.len(), count(comparison.policy_count as u64));
        notes.push(format!("Only the {shown} most used of {all} versions are shown."));
    }
    notes
}

/// A name that is short enough to leave room for an interval in 40 columns.
pub fn label(metric: Metric) -> &'static str {
    wording(metric).1
}

/// A name for use in a sentence.
pub fn noun(metric: Metric) -> &'static str {
    wording(metric).2
}

pub fn amount(metric: Metric, value: f64) -> String {
    match metric {
        Metric::Calls | Metric::Turns => decimal(value),
        // A task often costs a few cents, and a difference less than one.
        Metric::Cost if value > 0.0 && value < 0.000_05 => "<$0.0001".to_owned(),
        Metric::Cost if value > 0.0 && value < 0.1 => {
            format!("${value:.*}", if value < 0.01 { 4 } else { 3 })
        }
        Metric::Cost if value == 0.0 => "$0".to_owned(),
        Metric::Cost => format!("${value:.2}"),
        Metric::Score => format!("{value:.*}", if value.abs() < 10.0 { 2 } else { 1 }),
        Metric::Completion => format!("{}%", decimal(100.0 * value)),
        _ if value > 0.0 && value < 0.5 => "<1ms".to_owned(),
        _ => duration(value.round() as u64),
    }
}

/// A difference, with its sign. A change in a rate is in points.
pub fn change(metric: Metric, value: f64) -> String {
    let size = amount(metric, value.abs()).replace('%', "pt");
    match value {
        0.0 => size,
        ..0.0 => format!("-{size}"),
        _ => format!("+{size}"),
    }
}

pub fn range(metric: Metric, [low, high]: [f64; 2]) -> String {
    format!("{} to {}", change(metric, low), change(metric, high))
}

fn decimal(value: f64) -> String {
    let places = match value {
        0.0 | 99.95.. => 0,
        ..0.1 => 2,
        _ => 1,
    };
    format!("{value:.places$}")
}
