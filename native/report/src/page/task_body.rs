//! An opened task: its context and its bill, its timeline, its programs, its findings and its steps.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::listing::Listing;
use super::marks::{Kind, Mark};
use super::parts::{NO_PRICE, facts, loss, name, phrases, rows};
use super::step_list;
use crate::Context;
use crate::format::{count, counted, duration, tokens};

/// A longer list of steps is folded.
const UNFOLDED_STEPS: u64 = 20;

pub fn draw(listing: Listing<'_>, context: &Context) -> Markup {
    let task = listing.task;
    let other = if task.turn_count.is_some() { "other" } else { "model and other" };
    let times = [
        (task.wall.model_ms, "model"),
        (task.wall.tool_ms, "tools"),
        (task.wall.other_ms(), other),
        (task.wall.user_wait_ms, "waiting for you"),
    ];
    // A sliver, such as the instants between steps, is not worth a word.
    let times = times.map(|(ms, label)| {
        (ms >= 1_000 || ms > task.wall.task_ms / 100).then(|| format!("{} {label}", duration(ms)))
    });
    let failures = (task.failure_count > 0).then(|| counted(task.failure_count, "failed call"));
    html! {
        // A browser unfolds only what is around a link's target, so the id is inside the fold.
        div id=(listing.id()) {
            @if task.context_chart.is_some() || task.bill.is_some() {
                .columns.spending {
                    @if let Some(chart) = &task.context_chart { div { (chart) (largest_results(listing)) } }
                    @if let Some(bill) = &task.bill { div { (bill) } }
                }
            }
            h4 { "Timeline " small { (phrases(&facts(times.into_iter().chain([failures])))) } }
            (task.timeline)
            .columns {
                @if let Some(longest) = task.programs.iter().map(|row| row.ms).max() {
                    div { h4 { "Time by program" } (rows("tools", &task.programs, longest, false)) }
                }
                @if !task.kinds.is_empty() {
                    div {
                        h4 { "Findings and overheads " small { (loss(task.lost.0, task.lost.1)) } }
                        ol.found { @for kind in &task.kinds { (found(kind, listing, context)) } }
                        @if task.unlisted_kind_count > 0 {
                            p.note { "Left out: " (counted(task.unlisted_kind_count, "smaller kind")) "." }
                        }
                    }
                }
            }
            @if task.step_count() > 0 {
                details.more open[task.step_count() <= UNFOLDED_STEPS] {
                    summary {
                        "Turns and calls"
                        @if listing.steps().any(|step| step.is_estimated) { " " small { "~ marks an estimate" } }
                    }
                    (step_list::draw(listing, context))
                }
            }
            @if !task.ids.is_empty() {
                p.note.ids {
                    @if let Some(project) = &task.project { span { "Project " code { (project) } } " " }
                    @for (kind, id) in &task.ids { span { (kind) " " code { (id) } } " " }
                }
            }
        }
    }
}

/// They explain the jumps in the picture of the context.
fn largest_results(listing: Listing<'_>) -> Markup {
    let mut results: Vec<_> = listing.steps().filter(|step| step.is_largest_result).collect();
    results.sort_by_key(|step| Reverse(step.result_tokens));
    html! {
        @if !results.is_empty() {
            p.note.largest {
                "Largest results: "
                @for step in results {
                    a href=[listing.call_id(step).map(|id| format!("#{id}"))] { (name(&step.name)) " " (tokens(step.result_tokens)) }
                    " "
                }
            }
        }
    }
}

/// All of one kind, with a link to each of its listed cases.
fn found(kind: &Kind, listing: Listing<'_>, context: &Context) -> Markup {
    let marks = &listing.task.marks;
    let tag = |index: usize, text: &str| {
        // A mark with no step, such as a compaction, has only this line to lead to.
        let (id, to) = match listing.steps_of(index).next() {
            Some(_) => (None, listing.target_id(index)),
            None => (Some(listing.target_id(index)), listing.entry_id(index)),
        };
        html! { a.tag.setup[marks[index].confidence.is_none()] id=[id] href={ "#" (to) } { (text) } }
    };
    let (first, unlisted) = (&marks[kind.marks.start], kind.occurrence_count - kind.marks.len() as u64);
    let title = context.title(&first.code);
    // A cache miss of a model with no prices has no amount.
    let amount = |mark: &Mark| {
        Some(loss(mark.ms, mark.usd)).filter(|it| !it.is_empty()).unwrap_or(NO_PRICE.to_owned())
    };
    html! {
        li {
            @if kind.occurrence_count == 1 {
                p { (tag(kind.marks.start, title)) @if let Some(reason) = &first.reason { " " small { (reason) } } }
                " " b { (loss(kind.ms, kind.usd)) }
            } @else {
                p { span { (title) } " " small { (facts([Some(counted(kind.occurrence_count, "case")), kind.cause.clone()])) } }
                " " b { (loss(kind.ms, kind.usd)) }
                p.cases {
                    @for index in kind.marks.clone() { (tag(index, &amount(&marks[index]))) " " }
                    @if unlisted > 0 { small { "and " (count(unlisted)) " smaller" } }
                }
            }
        }
    }
}
