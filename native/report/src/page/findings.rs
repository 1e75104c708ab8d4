//! What looks avoidable and what the set-up cost: each kind opens into its cases, and each case leads to its steps.

use std::cmp::Reverse;

use maud::{Markup, html};
use tooltime_core::analyze::shortlist::SLOWEST_CALLS;
use tooltime_core::model::names::Code;
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Confidence;

use super::PageData;
use super::lines::Line;
use super::listing::Listing;
use super::marks::Role;
use super::parts::{facts, folded, loss, moment, name, share};
use super::tasks::clock;
use crate::Context;
use crate::format::{count, counted, percent};
use crate::overview::missing_sets;

const UNFOLDED_ENTRIES: usize = 6;

/// All findings or overheads of one code and confidence.
struct Kind<'a> {
    code: &'a Code,
    confidence: Option<Confidence>,
    task_count: u64,
    occurrence_count: u64,
    ms: Ms,
    usd: Option<Usd>,
    /// What the list is ordered by, and its bars are drawn from.
    size: f64,
}

pub fn avoidable(data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let PageData { analysis, context, .. } = data;
    let kinds = analysis.findings().into_iter().map(|group| Kind {
        code: &group.code,
        confidence: Some(group.confidence),
        task_count: group.task_count,
        occurrence_count: group.occurrence_count,
        ms: group.avoidable_ms(),
        usd: group.waste_usd,
        size: group.avoidable_ms() as f64,
    });
    let kinds: Vec<_> = kinds.collect();
    let missing = missing_sets(analysis, &context.catalog);
    html! {
        @if let Some(missing) = &missing { p.warning { (missing) } }
        @if kinds.is_empty() && missing.is_none() { p.note { "Nothing looks avoidable." } }
        (list("avoidable", &kinds, data, listings))
    }
}

pub fn overheads(data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let kinds = data.analysis.overheads().into_iter().map(|group| Kind {
        code: &group.code,
        confidence: None,
        task_count: group.task_count,
        occurrence_count: group.occurrence_count,
        ms: group.ms,
        usd: group.usd,
        size: data.analysis.weight(group.ms, group.usd),
    });
    let mut kinds: Vec<_> = kinds.collect();
    kinds.sort_by(|a, b| b.size.total_cmp(&a.size));
    list("overhead", &kinds, data, listings)
}

fn list(class: &str, kinds: &[Kind<'_>], data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let totals = &data.analysis.totals;
    let largest = kinds.iter().map(|kind| kind.size).fold(0.0, f64::max);
    html! {
        @for kind in kinds {
            @let of_cost = kind.usd.zip(totals.cost()).map(|(usd, all)| percent(usd.billionths(), all.billionths()));
            details.kind.(class) {
                summary {
                    span.what {
                        b { (data.context.title(kind.code)) } " "
                        small {
                            (counted(kind.occurrence_count, "case")) " in " (counted(kind.task_count, "task"))
                            @if kind.ms > 0 { " · " (percent(kind.ms, totals.wall().active_ms())) " of the time" }
                            @if let Some(share) = of_cost { " · " (share) " of the cost" }
                            @if kind.confidence == Some(Confidence::Medium) { " · medium confidence" }
                        }
                    }
                    " "
                    span.amounts {
                        b { (loss(kind.ms, kind.usd)) } " "
                        span.bar { i style={ "width:" (share(kind.size, largest)) } {} }
                    }
                }
                div {
                    p { (data.context.advice(kind.code)) " " code { (kind.code) } }
                    (entries(kind, &data.context, listings))
                }
            }
        }
    }
}

fn entries(kind: &Kind<'_>, context: &Context, listings: &[Listing<'_>]) -> Markup {
    let marks = listings.iter().flat_map(|&it| it.task.marks.iter().enumerate().map(move |mark| (it, mark)));
    let mut marks: Vec<_> = marks
        .filter(|(_, (_, mark))| (&mark.code, mark.confidence) == (kind.code, kind.confidence))
        .collect();
    marks.sort_by_key(|(_, (_, mark))| Reverse((mark.ms, mark.usd)));
    let items: Vec<_> = marks.iter().map(|&(listing, (index, _))| entry(listing, index, context)).collect();
    let left_out = kind.occurrence_count.saturating_sub(items.len() as u64);
    html! {
        (folded("entries", &items, UNFOLDED_ENTRIES, "case"))
        @if left_out > 0 {
            p.note { "Left out: " (count(left_out)) " of " (count(kind.occurrence_count)) ", for lack of room." }
        }
    }
}

/// The calls that took longest, of any kind.
pub fn slowest_calls(context: &Context, listings: &[Listing<'_>]) -> Markup {
    let calls = listings
        .iter()
        .flat_map(|&it| it.steps().filter_map(move |step| Some((it, step, it.call_id(step)?))));
    let mut calls: Vec<_> = calls.collect();
    calls.sort_by_key(|(_, step, _)| Reverse(step.ms));
    html! {
        @if !calls.is_empty() {
            h3 { "Slowest calls" }
            ol.entries {
                @for (listing, step, id) in calls.into_iter().take(SLOWEST_CALLS) {
                    @let about = facts([Some(moment(listing.task.started_at, &context.zone)), step.failure.map(str::to_owned)]);
                    li { a href={ "#" (id) } { (pointer(listing, Some(step), &about)) " " b { (step.length()) } } }
                }
            }
        }
    }
}

/// One case, which says what it was about and when, so that two in one task differ.
pub fn entry(listing: Listing<'_>, index: usize, context: &Context) -> Markup {
    let mark = &listing.task.marks[index];
    let charged = || listing.steps_of(index).filter(|&(_, role)| role == Role::Charged).map(|(step, _)| step);
    let subject = charged().find(|step| step.is_call()).or_else(|| charged().next());
    let about = facts([
        Some(moment(listing.task.started_at, &context.zone)),
        (mark.call_count > 0).then(|| counted(mark.call_count, "call")),
        (mark.turn_count > 0).then(|| counted(mark.turn_count, "turn")),
    ]);
    html! {
        li {
            a id=(listing.entry_id(index)) href={ "#" (listing.target_id(index)) } {
                (pointer(listing, subject, &about)) " " b { (loss(mark.ms, mark.usd)) }
            }
        }
    }
}

/// The words of a link to a step.
fn pointer(listing: Listing<'_>, step: Option<&Line>, about: &str) -> Markup {
    html! {
        span.what {
            span {
                @if let Some(step) = step {
                    (name(&step.name)) " in task " (listing.number) ", at " (clock(step.start_ms, listing.task.wall.task_ms))
                    @if let Some(text) = &step.text { " " code { (text) } }
                } @else {
                    "Task " (listing.number)
                }
            }
            " " small { (about) }
        }
    }
}
