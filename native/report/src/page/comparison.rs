//! A comparison's intervals, each drawn against zero.

use maud::{Markup, html};

use tooltime_core::compare::{Comparison, Contrast, Estimate, Verdict};

use crate::comparison_words::{self as words, NAMES};

pub fn sections(comparison: &Comparison) -> Markup {
    html! {
        section {
            h2 { "The difference" }
            p.conclusion { (words::conclusion(&comparison.overall, NAMES)) }
            @for warning in &comparison.warnings { p.warning { (warning) } }
            @if comparison.overall.has_both_sides() {
                (intervals(&comparison.overall))
                p.reading { (words::reading(comparison)) }
            }
            @for note in words::notes(comparison) { p.note { (note) } }
        }
        @for policy in &comparison.policies {
            section {
                h2 { "Policy " (policy.policy_version) }
                p.conclusion { (words::conclusion(&policy.contrast, NAMES)) }
                p.note { (words::extent(&policy.contrast)) }
                @if policy.contrast.has_both_sides() { (intervals(&policy.contrast)) }
            }
        }
    }
}

fn intervals(contrast: &Contrast) -> Markup {
    html! {
        .metrics {
            p.metric.labels aria-hidden="true" {
                span { "Mean per task, baseline → candidate" }
                span { "95% interval" } span { "Change" }
            }
            @for (&metric, estimate) in &contrast.metrics {
                .metric.decided[estimate.verdict != Verdict::Inconclusive] {
                    p {
                        b { (words::noun(metric)) } " "
                        span { (words::amount(metric, estimate.baseline)) " → " (words::amount(metric, estimate.candidate)) }
                    }
                    div {
                        @if estimate.is_tested {
                            (plot(estimate))
                            p.range { (words::range(metric, estimate.interval)) }
                        } @else {
                            p.range { "No interval" }
                        }
                    }
                    p { b { (words::change(metric, estimate.difference)) } " " span.verdict { (estimate.verdict) } }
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
            span.interval style=(format!("left:{:.2}%;width:{:.2}%", place(low), place(high) - place(low))) {}
            span.point style=(format!("left:{:.2}%", place(difference))) {}
        }
    }
}
