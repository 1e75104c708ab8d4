//! The costliest tasks, each along its own length, with parallel calls in lanes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::{PageData, legend, share};
use crate::Context;
use crate::format::{count, counted, day_and_time, duration};
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::vocabulary::Outcome;

const MAX_CALLS: usize = 200;
const MAX_LANES: usize = 8;
/// A call shorter than this fraction of its task has no room for its name.
const NAMED_FROM: Ms = 25;
const LONGEST_CALLS: usize = 3;

const KEYS: [(&str, &str); 5] = [
    ("tools", "Call"),
    ("flagged", "Looks avoidable"),
    ("tools failed", "Failed"),
    ("tools estimated", "Estimated"),
    ("gap", "Model, user or other"),
];

pub fn tasks(PageData { costliest, analysis, context, .. }: &PageData) -> Markup {
    let left_out = analysis.totals.task_count - costliest.len() as u64;
    html! {
        @if !costliest.is_empty() { (legend(&KEYS)) }
        @for trace in costliest { (task(trace, context)) }
        @if left_out > 0 {
            p.note { "Left out: " (counted(left_out, "task")) " with less tool time, or with no calls." }
        }
    }
}

fn task(trace: &Trace, context: &Context) -> Markup {
    let flagged: BTreeSet<_> = trace.findings.iter().flat_map(|finding| &finding.call_sequences).collect();
    let is_flagged = |call: &Call| flagged.contains(&call.sequence);
    let mut calls: Vec<&Call> = trace.calls.iter().collect();
    calls.sort_by_key(|call| Reverse(call.duration_ms));
    let longest: Vec<_> = calls
        .iter()
        .take(LONGEST_CALLS)
        .map(|call| format!("{} {}", call.label(), duration(call.duration_ms)))
        .collect();
    calls.sort_by_key(|call| !is_flagged(call));
    calls.truncate(MAX_CALLS);
    let lanes = lanes(calls);

    let call_count = trace.calls.len() as u64 + trace.dropped_call_count;
    let left_out = call_count - lanes.iter().map(|lane| lane.len() as u64).sum::<u64>();
    let findings: BTreeMap<_, _> =
        trace.findings.iter().map(|it| (&it.code, context.title(&it.code))).collect();
    html! {
        article.task {
            p.heading {
                b { (duration(trace.tool_wall_ms)) " in tools" } " "
                span {
                    (day_and_time(trace.started_at, &context.zone)) " · " (counted(call_count, "call"))
                    @if let Some(ms @ 1..) = trace.user_wait_ms {
                        " · " (duration(ms)) " waiting for the user"
                    }
                    @if trace.outcome != Outcome::Completed { " · " (trace.outcome) }
                }
            }
            .lanes {
                @for lane in &lanes {
                    .lane { @for call in lane { (bar(call, is_flagged(call), trace.task_wall_ms)) } }
                }
            }
            p.axis {
                span { "0s" }
                span { (duration(trace.task_wall_ms / 2)) }
                span { (duration(trace.task_wall_ms)) }
            }
            p.note {
                @for title in findings.values() { span.flag { i.key.flagged {} (title) } " " }
                span.longest { "Longest: " (longest.join(", ")) "." }
                @if left_out > 0 { " Left out: " (count(left_out)) " of its calls." }
            }
        }
    }
}

/// Each call takes the first lane that is free while it runs. They come most important first, so a crowd of
/// parallel calls loses its least.
fn lanes(calls: Vec<&Call>) -> Vec<Vec<&Call>> {
    let overlap = |one: &Call, other: &Call| {
        one.start_offset_ms < other.interval().end && other.start_offset_ms < one.interval().end
    };
    let mut lanes = vec![Vec::<&Call>::new(); MAX_LANES];
    for call in calls {
        if let Some(lane) = lanes.iter_mut().find(|lane| !lane.iter().any(|placed| overlap(call, placed))) {
            lane.push(call);
        }
    }
    lanes.retain(|lane| !lane.is_empty());
    lanes.iter_mut().for_each(|lane| lane.sort_by_key(|call| call.sequence));
    lanes
}

fn bar(call: &Call, is_flagged: bool, whole: Ms) -> Markup {
    let marks =
        [(is_flagged, ", looks avoidable"), (call.is_error, ", failed"), (call.estimated, ", estimated")];
    html! {
        span.call.tools[!is_flagged].flagged[is_flagged].failed[call.is_error].estimated[call.estimated]
            style={ "--at:" (share(call.start_offset_ms, whole)) ";width:" (share(call.duration_ms, whole)) }
            title={
                (call.label()) " " (duration(call.duration_ms))
                @for (holds, mark) in marks { @if holds { (mark) } }
            }
        {
            @if call.duration_ms > whole / NAMED_FROM { span { (call.label()) } }
        }
    }
}
