//! The totals: whose time it was, what looks avoidable, and what took longest.

use maud::{Markup, html};

use super::{PageData, segment};
use crate::format::{count, counted, duration, percent};
use crate::text::summary::{caveats, extent as extent_of};
use tooltime_core::analyze::CallTotals;
use tooltime_core::model::time::Ms;

const USAGE_ROWS: usize = 8;

pub fn extent(data: &PageData) -> String {
    extent_of(&data.analysis, &data.context.zone).unwrap_or_else(|| "No tasks.".to_owned())
}

pub fn split(PageData { analysis, .. }: &PageData) -> Markup {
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
            (segment("user", analysis.totals.user_wait_ms, whole))
        }
        dl.figures {
            (figure("model", "Model and other", model_ms, whole, &total))
            (figure("all-tools", "Tools", totals.tool_wall_ms, whole, &total))
            (figure("flagged", "Looks avoidable", avoidable_ms, totals.tool_wall_ms, "tool time"))
            (figure("user", "Waiting for the user", analysis.totals.user_wait_ms, whole, &total))
        }
        @if let notes @ [_, ..] = &caveats(analysis)[..] { p.note { (notes.join(" ")) } }
    }
}

pub fn findings(PageData { analysis, context, .. }: &PageData) -> Markup {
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
                        b { (context.title(&group.code)) } " "
                        span.tags { code { (group.code) } " " (group.confidence) " confidence" }
                    }
                    p.advice { (context.advice(&group.code)) }
                }
            }
        }
    }
}

pub fn programs(PageData { analysis, .. }: &PageData) -> Markup {
    usage_table("Program", &analysis.programs(), "No call names a program.")
}

pub fn tools(PageData { analysis, .. }: &PageData) -> Markup {
    usage_table("Tool", &analysis.tools(), "No tool was called.")
}

fn usage_table(heading: &str, usages: &[(&str, CallTotals)], when_empty: &str) -> Markup {
    let (shown, rest) =
        usages.split_at(if usages.len() > USAGE_ROWS { USAGE_ROWS - 1 } else { usages.len() });
    let mut sum = CallTotals::default();
    rest.iter().for_each(|&(_, usage)| sum.add(usage));
    let longest = shown.first().map_or(0, |(_, usage)| usage.call_ms).max(sum.call_ms);
    let row = |label: &str, usage: CallTotals| {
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
