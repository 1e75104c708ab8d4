//! The list of tasks. Each has a bar for its time, its cost and its avoidable time, and the order decides which shows.

use maud::{Markup, html};
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Outcome;

use super::listing::Listing;
use super::parts::{NO_PRICE, facts, folded, moment, share, split_bar};
use super::task::ListedTask;
use super::{PageData, money, task_body};
use crate::Context;
use crate::format::{self, count, counted, duration};

const UNFOLDED_TASKS: usize = 10;

/// Where the scales of the list's bars end.
#[derive(Clone, Copy)]
pub struct Largest {
    active_ms: Ms,
    cost: Option<Usd>,
    avoidable_ms: Ms,
}

impl Largest {
    pub fn of<'a>(tasks: impl Iterator<Item = &'a ListedTask> + Clone) -> Self {
        Self {
            active_ms: tasks.clone().map(|task| task.wall.active_ms()).max().unwrap_or(0),
            cost: tasks.clone().filter_map(|task| task.cost).max(),
            avoidable_ms: tasks.map(|task| task.avoidable_ms).max().unwrap_or(0),
        }
    }
}

pub fn list(PageData { analysis, context, .. }: &PageData, listings: &[Listing<'_>]) -> Markup {
    let largest = Largest::of(listings.iter().map(|listing| listing.task));
    let items: Vec<_> = listings.iter().map(|&listing| task(listing, largest, context)).collect();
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

pub fn task(listing: Listing<'_>, largest: Largest, context: &Context) -> Markup {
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
            details.task {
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
                    (amounts(task, largest))
                }
                (task_body::draw(listing, context))
            }
        }
    }
}

fn amounts(task: &ListedTask, largest: Largest) -> Markup {
    let cost = largest.cost.map(|_| task.cost.map_or(NO_PRICE.to_owned(), format::money));
    html! {
        span.amounts {
            span { @if let Some(cost) = cost { span.by-cost { (cost) } " " } span.by-time { (duration(task.wall.active_ms())) } } " "
            @if task.avoidable_ms > 0 {
                span.by-avoidable { (duration(task.avoidable_ms)) " avoidable" }
                span.bar.by-avoidable { i.avoidable style={ "width:" (share(task.avoidable_ms as f64, largest.avoidable_ms as f64)) } {} }
            }
            (split_bar(task.wall, largest.active_ms))
            @if let Some(costliest) = largest.cost { (money::bar(&task.cost_by_source, costliest.billionths())) }
        }
    }
}
