//! The totals: whose time it was, what looks avoidable, and what took longest.

use maud::{Markup, html};

use super::{Digest, segment};
use crate::analyze::Usage;
use crate::model::time::Ms;
use crate::report::summary::{caveats, extent as extent_of};
use crate::report::text::{count, counted, duration, percent};

const USAGE_ROWS: usize = 8;

pub fn extent(digest: &Digest) -> String {
    extent_of(&digest.analysis, &digest.zone).unwrap_or_else(|| "No tasks.".to_owned())
}

pub fn split(Digest { analysis, .. }: &Digest) -> Markup {
    let (totals, model_ms) = (&analysis.totals, analysis.model_and_other_ms());
    let (whole, avoidable_ms) = (totals.task_wall_ms, totals.suspected_waste_ms);
    let figure = |kind: &str, label: &str, ms: Ms, of: Ms, of_what: &str| {
        html! {
            div {
                dt { i.key.(kind) {} (label) }
                dd { strong { (duration(ms)) } " " span { (percent(ms, of)) " of " (of_what) } }
            }
        }
    };
    let total = duration(whole);
    html! {
        .bar.split aria-hidden="true" {
            (segment("model", model_ms, whole))
            (segment("tools", totals.tool_wall_ms.saturating_sub(avoidable_ms), whole))
            (segment("flagged", avoidable_ms, whole))
            (segment("user", analysis.user_wait_ms, whole))
        }
        dl.figures {
            (figure("model", "Model and other", model_ms, whole, &total))
            (figure("all-tools", "Tools", totals.tool_wall_ms, whole, &total))
            (figure("flagged", "Looks avoidable", avoidable_ms, totals.tool_wall_ms, "tool time"))
            (figure("user", "Waiting for the user", analysis.user_wait_ms, whole, &total))
        }
        @if let notes @ [_, ..] = &caveats(analysis)[..] { p.note { (notes.join(" ")) } }
    }
}

pub fn findings(Digest { analysis, .. }: &Digest) -> Markup {
    let groups = analysis.findings();
    html! {
        @if groups.is_empty() { p.note { "Nothing looks avoidable." } }
        @for group in groups {
            .finding {
                p.cost {
                    strong { (duration(group.total_waste_ms)) } " "
                    span { "in " (counted(group.task_count, "task")) }
                }
                div {
                    p {
                        b { (group.detector.title) } " "
                        span.tags { code { (group.detector.code) } " " (group.confidence) " confidence" }
                    }
                    p.advice { (group.detector.rule.text) }
                }
            }
        }
    }
}

pub fn programs(Digest { analysis, .. }: &Digest) -> Markup {
    usage_table("Program", &analysis.programs(), "No call names a program.")
}

pub fn tools(Digest { analysis, .. }: &Digest) -> Markup {
    usage_table("Tool", &analysis.tools(), "No tool was called.")
}

fn usage_table(heading: &str, usages: &[(&str, Usage)], when_empty: &str) -> Markup {
    let (shown, rest) =
        usages.split_at(if usages.len() > USAGE_ROWS { USAGE_ROWS - 1 } else { usages.len() });
    let mut sum = Usage::default();
    rest.iter().for_each(|&(_, usage)| sum.add(usage));
    let longest = shown.first().map_or(0, |(_, usage)| usage.call_ms).max(sum.call_ms);
    let row = |label: &str, usage: Usage| {
        html! {
            tr {
                th scope="row" { (label) }
                td.wide { .bar { (segment("tools", usage.call_ms, longest)) } }
                td { (duration(usage.call_ms)) }
                td.dim { (count(usage.call_count)) }
                td.dim { (count(usage.failure_count)) }
            }
        }
    };
    html! {
        @if usages.is_empty() {
            p.note { (when_empty) }
        } @else {
            table {
                thead { tr { th { (heading) } td {} th { "Time" } th { "Calls" } th { "Failed" } } }
                tbody {
                    @for &(label, usage) in shown { (row(label, usage)) }
                    @if !rest.is_empty() { (row(&format!("{} more", count(rest.len() as u64)), sum)) }
                }
            }
        }
    }
}
