//! A comparison's intervals, each drawn against zero and coloured by whether the change is for the better.

use maud::{Markup, html};
use tooltime_core::compare::{Comparison, Contrast, Estimate, Metric, Sides, Verdict};

use crate::comparison_words as words;

/// `cohorts` says which input is which.
pub fn difference(comparison: &Comparison, names: Sides<&str>, cohorts: Markup) -> Markup {
    html! {
        p.headline { (words::conclusion(&comparison.overall, names)) }
        (cohorts)
        @for warning in &comparison.warnings { p.warning { (warning) } }
        @if comparison.overall.has_both_sides() {
            (intervals(&comparison.overall))
            p.reading { (words::reading(comparison)) }
        }
        @for note in words::notes(comparison, names) { p.note { (note) } }
    }
}

pub fn policies(comparison: &Comparison, names: Sides<&str>) -> Markup {
    html! {
        @for policy in &comparison.policies {
            h3 { "Policy " code { (policy.policy_version) } " " small { (words::extent(&policy.contrast)) } }
            p { (words::conclusion(&policy.contrast, names)) }
            @if policy.contrast.has_both_sides() { (intervals(&policy.contrast)) }
        }
    }
}

fn judgement(metric: Metric, verdict: Verdict) -> Option<&'static str> {
    (verdict != Verdict::Inconclusive).then_some(if verdict == metric.worse() { "worse" } else { "better" })
}

fn intervals(contrast: &Contrast) -> Markup {
    html! {
        .metrics {
            p.metric.labels aria-hidden="true" {
                small { "Mean per task" } small { "95% interval" } small { "Change" }
            }
            @for (metric, estimate) in words::shown(contrast) {
                @let judgement = judgement(metric, estimate.verdict);
                .metric.(judgement.unwrap_or("undecided")) {
                    p {
                        b { (words::noun(metric)) } " "
                        small { (words::amount(metric, estimate.baseline)) " → " (words::amount(metric, estimate.candidate)) }
                    }
                    div {
                        @if estimate.is_tested {
                            (plot(estimate))
                            small { (words::range(metric, estimate.interval)) }
                        } @else {
                            small { "No interval" }
                        }
                    }
                    p {
                        b { (words::change(metric, estimate.difference)) } " "
                        small.verdict { (estimate.verdict) @if let Some(judgement) = judgement { ", " (judgement) } }
                    }
                }
            }
        }
    }
}

/// Zero is in the middle, and the further end of the interval at the edge.
fn plot(&Estimate { difference, interval: [low, high], .. }: &Estimate) -> Markup {
    let reach = high.max(-low).max(f64::MIN_POSITIVE);
    let place = |value: f64| 50.0 + 50.0 * value / reach;
    html! {
        .plot aria-hidden="true" {
            small.zero { "0" }
            i.interval style=(format!("left:{:.2}%;width:{:.2}%", place(low), place(high) - place(low))) {}
            i.point style=(format!("left:{:.2}%", place(difference))) {}
        }
    }
}
