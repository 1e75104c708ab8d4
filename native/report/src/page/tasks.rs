//! The list of tasks, each of which opens into its timeline, its programs, its findings and its steps.

use maud::{Markup, html};
use tooltime_core::model::time::Ms;
use tooltime_core::model::vocabulary::Outcome;

use super::PageData;
use super::lines::Line;
use super::listing::Listing;
use super::marks::{Role, StepId};
use super::parts::{facts, folded, loss, moment, name, rows, share, split_bar};
use crate::Context;
use crate::format::{count, counted, duration, money};

const UNFOLDED_TASKS: usize = 12;
const UNFOLDED_MARKS: usize = 5;

pub fn list(PageData { analysis, context, .. }: &PageData, listings: &[Listing<'_>]) -> Markup {
    let longest = listings.first().map_or(0, |listing| listing.task.wall.active_ms());
    let items: Vec<_> = listings.iter().map(|&listing| task(listing, longest, context)).collect();
    let left_out = analysis.totals.task_count - listings.len() as u64;
    let orders = [
        ("time", "Time", true),
        ("cost", "Cost", analysis.totals.cost().is_some()),
        ("avoidable", "Avoidable", analysis.totals.avoidable_ms() > 0),
        ("start", "Latest", true),
    ];
    html! {
        .explorer {
            @if items.len() > 1 {
                .controls hidden {
                    div role="group" aria-label="Sort the tasks by" {
                        @for (key, label, _) in orders.into_iter().filter(|&(.., is_known)| is_known) {
                            button type="button" value=(key) aria-pressed=(key == "time") { (label) }
                        }
                    }
                    input type="search" placeholder="Filter" aria-label="Filter the tasks by any word in them";
                    output {}
                }
            }
            (folded("tasks", &items, UNFOLDED_TASKS, "task"))
        }
        @if left_out > 0 {
            p.note {
                "Left out: " (counted(left_out, "task")) " of " (count(analysis.totals.task_count)) ". The page has "
                "room for the longest, the costliest, the latest and those with the largest findings. "
                "The totals above count them all, and " code { "pi-tooltime tasks" } " lists them."
            }
        }
    }
}

/// `longest` is the active time at which the scale of the list's bars ends.
pub fn task(listing: Listing<'_>, longest: Ms, context: &Context) -> Markup {
    let task = listing.task;
    let when = moment(task.started_at, &context.zone);
    let folder = task.project.as_deref().and_then(|path| path.rsplit(['/', '\\']).find(|it| !it.is_empty()));
    let about = facts([
        task.prompt.is_some().then(|| when.clone()),
        folder.map(str::to_owned),
        task.is_subagent.then(|| "subagent".to_owned()),
        task.model.as_ref().map(|model| model.to_string()),
        task.turn_count.map(|turns| counted(turns, "turn")),
        Some(counted(task.call_count, "call")),
        (task.wall.user_wait_ms >= 1_000)
            .then(|| format!("waited {} for you", duration(task.wall.user_wait_ms))),
    ]);
    html! {
        li data-time=(task.wall.active_ms()) data-cost=[task.cost.map(|cost| cost.billionths())]
            data-avoidable=(task.avoidable_ms) data-start=(task.started_at.epoch_ms())
        {
            details.task id=(listing.id()) {
                summary {
                    span.number { (listing.number) } " "
                    span.what {
                        b { (task.prompt.as_ref().unwrap_or(&when)) } " "
                        small {
                            (about)
                            @if task.outcome != Outcome::Completed {
                                " · " em { @if task.outcome == Outcome::Error { "ended in an error" } @else { "aborted" } }
                            }
                        }
                    }
                    " "
                    span.amounts {
                        span { @if let Some(cost) = task.cost { small { (money(cost)) } " " } b { (duration(task.wall.active_ms())) } } " "
                        @if task.avoidable_ms > 0 { small.lost { (duration(task.avoidable_ms)) " avoidable" } }
                        (split_bar(task.wall, longest))
                    }
                }
                (body(listing, context))
            }
        }
    }
}

fn body(listing: Listing<'_>, context: &Context) -> Markup {
    let task = listing.task;
    let other = if task.turn_count.is_some() { "other" } else { "model and other" };
    let times = [
        (task.wall.model_ms, "model"),
        (task.wall.tool_ms, "tools"),
        (task.wall.other_ms(), other),
        (task.wall.user_wait_ms, "waiting for you"),
    ];
    let times = times.map(|(ms, label)| (ms > 0).then(|| format!("{} {label}", duration(ms))));
    let failures = (task.failure_count > 0).then(|| counted(task.failure_count, "failed call"));
    html! {
        div {
            p.note { (facts(times.into_iter().chain([failures, task.cost.map(money)]))) }
            (task.timeline)
            .columns {
                @if let Some(longest) = task.programs.iter().map(|row| row.ms).max() {
                    div { h4 { "Time by program" } (rows("tools", &task.programs, longest, false)) }
                }
                @if !task.marks.is_empty() { div { h4 { "Findings" } (marks(listing, context)) } }
            }
            @if task.step_count() > 0 { h4 { "Turns and calls" @if listing.steps().any(|step| step.is_estimated) { " " small { "~ marks an estimate" } } }
                (steps(listing, context)) }
            @if !task.ids.is_empty() {
                p.note.ids {
                    @if let Some(project) = &task.project { span { "Project " code { (project) } } " " }
                    @for (kind, id) in &task.ids { span { (kind) " " code { (id) } } " " }
                }
            }
        }
    }
}

fn marks(listing: Listing<'_>, context: &Context) -> Markup {
    let items = listing.task.marks.iter().enumerate().map(|(index, mark)| {
        // A mark with no step, such as a compaction, has only this line to lead to.
        let (id, to) = match listing.steps_of(index).next() {
            Some(_) => (None, listing.target_id(index)),
            None => (Some(listing.target_id(index)), listing.entry_id(index)),
        };
        html! {
            li {
                a.tag.setup[mark.confidence.is_none()] id=[id] href={ "#" (to) } {
                    (index + 1) ". " (context.title(&mark.code))
                }
                " " b { (loss(mark.ms, mark.usd)) }
            }
        }
    });
    html! {
        (folded("found", &items.collect::<Vec<_>>(), UNFOLDED_MARKS, "finding"))
        @if listing.task.unlisted_mark_count > 0 {
            p.note { "Left out: " (counted(listing.task.unlisted_mark_count, "smaller finding")) "." }
        }
    }
}

fn steps(listing: Listing<'_>, context: &Context) -> Markup {
    let task = listing.task;
    let longest = listing.steps().filter(|step| step.id.is_some()).map(|step| step.ms).max().unwrap_or(0);
    let mut has_target = vec![false; task.marks.len()];
    let mut next_place = 0;
    let mut lines = Vec::new();
    for step in listing.steps() {
        lines.push(left_out(step.place.saturating_sub(next_place)));
        next_place = step.place + u64::from(step.id.is_some());
        let tags = html! {
            @for &(index, role) in &step.roles {
                @let mark = &task.marks[index];
                @let id = (!std::mem::replace(&mut has_target[index], true)).then(|| listing.target_id(index));
                " "
                a.tag.setup[mark.confidence.is_none()].related[role != Role::Charged] id=[id]
                    href={ "#" (listing.entry_id(index)) }
                {
                    (index + 1) ". "
                    (match role {
                        Role::Charged => context.title(&mark.code),
                        Role::FirstRun => "First run, not charged",
                        Role::EarlierRun => "Earlier run of the same call",
                        Role::Related => "Related, not charged",
                    })
                }
            }
        };
        lines.push(line(listing, step, longest, tags));
    }
    html! { ol.steps { @for line in lines { (line) } (left_out(task.step_count().saturating_sub(next_place))) } }
}

fn left_out(steps: u64) -> Markup {
    html! { @if steps > 0 { li.skip { (counted(steps, "step")) " left out" } } }
}

fn line(listing: Listing<'_>, step: &Line, longest: Ms, tags: Markup) -> Markup {
    let kind = match step.id {
        Some(StepId::Turn(_)) => "model",
        Some(StepId::Call(_)) => "tools",
        None => "other",
    };
    let width = (step.ms > longest / 500).then(|| format!("--w:{}", share(step.ms as f64, longest as f64)));
    html! {
        li.(kind).nested[step.is_nested] id=[listing.call_id(step)] style=[width] {
            time { (clock(step.start_ms, listing.task.wall.task_ms)) }
            b { (step.length()) }
            p {
                (name(&step.name))
                @if !step.facts.is_empty() { " " small { (step.facts.join(" · ")) } }
                @if let Some(text) = &step.text { " " code { (text) } }
                @if let Some(failure) = step.failure { " " em { (failure) } }
                (tags)
            }
        }
    }
}

/// The time since the task began, as a stopwatch shows it: `0:03.2`, `12:04` or `1:12:04`.
pub fn clock(ms: Ms, task_ms: Ms) -> String {
    let seconds = ms / 1_000;
    match task_ms {
        ..60_000 => format!("0:{seconds:02}.{}", ms % 1_000 / 100),
        60_000..3_600_000 => format!("{}:{:02}", seconds / 60, seconds % 60),
        _ => format!("{}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60),
    }
}
