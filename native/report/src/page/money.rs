//! Where the money went, in a report and in one task. Where nothing has a price, it is in tokens.

use std::cmp::Reverse;

use maud::{Markup, html};
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::money::Spent;
use tooltime_core::model::vocabulary::ContextSource;

use super::PageData;
use super::listing::Listing;
use super::parts::{NO_PRICE, Row, facts, moment, phrases, share};
use super::task::ListedTask;
use crate::format::{counted, money, tokens};
use crate::overview;

const MODEL_ROWS: usize = 5;
const PART_ROWS: usize = 15;
const NAMED_PARTS: usize = 2;
const COSTLIEST_TASKS: usize = 5;

pub fn heading(has_prices: bool) -> &'static str {
    if has_prices { "Where the money went" } else { "Where the tokens went" }
}

pub fn section(data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let Some(bill) = &Bill::of(&data.analysis.money) else { return html! {} };
    let fold = |title: &str, class: &str, items: Vec<Item>| {
        html! { details.more { summary { (title) } ul.rows.(class) { @for item in &items { (row(item, bill).draw()) } } } }
    };
    let models = models(bill, &data.analysis);
    let notes = overview::token_use(&data.analysis)
        .into_iter()
        .chain(overview::money::list_prices(&data.analysis))
        .chain(overview::money::no_prices(&data.analysis));
    html! {
        .split { (bar(&sizes(bill), bill.total.size)) }
        (by_source(bill))
        (costliest_tasks(data, bill, listings))
        @if !models.is_empty() { h3 { "By model" } (by_model(&models, bill)) }
        .folds {
            @for item in bill.by_source.iter().filter(|item| !item.parts.is_empty()) {
                (fold(&format!("{}, one by one", item.label), class_of(item), Item::at_most(PART_ROWS, item.parts.clone())))
            }
            @if bill.has_prices { (fold("By price", "cost", bill.by_price.clone())) }
        }
        p.note { (notes.collect::<Vec<_>>().join(" ")) }
    }
}

/// One task's bill. Its models are only named if there are several.
pub fn of_task(bill: &Bill, analysis: &Analysis) -> Markup {
    let prices = bill.by_price.iter().map(|item| Some(format!("{} {}", item.label, money(item.amount.usd))));
    let models = models(bill, analysis);
    let is_in_part = bill.has_prices && analysis.totals.unpriced_tokens > 0;
    html! {
        h4 { (heading(bill.has_prices)) }
        (by_source(bill))
        @if models.len() > 1 { h4 { "By model" } (by_model(&models, bill)) }
        @if bill.has_prices { p.note { (phrases(&facts(prices))) } }
        @if let Some(cost) = overview::money::cost(analysis).filter(|_| is_in_part) { p.note { "It cost " (cost) "." } }
    }
}

/// Each source's class and size, which is all that its bar needs.
pub fn sizes(bill: &Bill) -> Vec<(&'static str, u64)> {
    bill.by_source.iter().map(|item| (class_of(item), item.size)).collect()
}

/// The sources as one bar, on a scale that ends at `whole`.
pub fn bar(sizes: &[(&str, u64)], whole: u64) -> Markup {
    html! {
        span.bar.by-cost {
            @for (index, &(class, size)) in sizes.iter().enumerate() {
                @if index == 0 || size > whole / 300 { i.(class) style={ "width:" (share(size as f64, whole as f64)) } {} }
            }
        }
    }
}

/// A source has the same colour here as in the picture of a task's context.
fn class_of(item: &Item) -> &'static str {
    match item.kind {
        Some(Spent::Context(ContextSource::Start, ..)) => "start",
        Some(Spent::Context(ContextSource::Summary, ..)) => "summaries",
        Some(Spent::Context(ContextSource::Prompt, ..)) => "prompts",
        Some(Spent::Context(ContextSource::OwnOutput, ..)) => "responses",
        Some(Spent::Context(ContextSource::Result, ..)) => "results",
        Some(Spent::Writing) => "writing",
        Some(Spent::Other) | None => "other",
    }
}

fn row<'a>(item: &'a Item, bill: &Bill) -> Row<'a> {
    let lacks_price = bill.has_prices && item.size == 0;
    Row {
        label: &item.label,
        amount: if lacks_price { NO_PRICE.to_owned() } else { overview::money::amount(item, bill) },
        percent: Some(if lacks_price { String::new() } else { item.percent_text() }),
        width: (item.size > 0).then(|| share(item.size as f64, bill.total.size as f64)),
        ..Row::default()
    }
}

fn by_source(bill: &Bill) -> Markup {
    let largest_parts = |item: &Item| {
        let parts = item.parts.iter().filter(|part| part.percent > 0).take(NAMED_PARTS);
        facts(parts.map(|part| Some(format!("{} {}", part.label, part.percent_text()))))
    };
    html! {
        ul.rows.sources {
            @for item in &bill.by_source {
                (Row { class: Some(class_of(item)), facts: largest_parts(item), ..row(item, bill) }.draw())
            }
            @if bill.earlier.percent > 0 {
                (Row { class: Some("earlier"), label: "Of these, left by earlier tasks", ..row(&bill.earlier, bill) }.draw())
            }
        }
    }
}

/// Those with no price stand apart. In the sum of the rest they would seem to have cost nothing.
fn models(bill: &Bill, analysis: &Analysis) -> Vec<Item> {
    let used = bill.by_model(analysis).into_iter().filter(|item| item.size > 0 || item.amount.tokens > 0);
    let (priced, unpriced) = used.partition(|item| item.size > 0);
    [Item::at_most(MODEL_ROWS, priced), Item::at_most(1, unpriced)].concat()
}

fn by_model(models: &[Item], bill: &Bill) -> Markup {
    let turns = |item: &Item| facts([item.turns.as_ref().map(|turns| counted(turns.turn_count, "turn"))]);
    html! { ul.rows.cost { @for item in models { (Row { facts: turns(item), ..row(item, bill) }.draw()) } } }
}

/// Where nothing has a price, the tasks that were sent the most tokens stand in for them.
fn costliest_tasks(data: &PageData, bill: &Bill, listings: &[Listing<'_>]) -> Markup {
    let measure = |task: &ListedTask| match bill.has_prices {
        true => task.cost.map(|cost| (cost.billionths(), money(cost))),
        false => task.sent_tokens.map(|sent| (sent, tokens(sent))),
    };
    let mut ranked: Vec<_> = listings.iter().filter_map(|it| Some((it, measure(it.task)?))).collect();
    ranked.sort_by_key(|&(_, (size, _))| Reverse(size));
    html! {
        @if !ranked.is_empty() {
            h3 { @if bill.has_prices { "Costliest tasks" } @else { "Tasks that were sent the most" } }
            ol.entries {
                @for (place, (listing, (_, amount))) in ranked.into_iter().take(COSTLIEST_TASKS).enumerate() {
                    @let task = listing.task;
                    @let size = task.outline.map(|it| format!("{} of {} tokens", counted(it.turn_count, "turn"), tokens(it.mean_tokens)));
                    li {
                        a href={ "#" (listing.id()) } {
                            span.what {
                                span { "Task " (listing.number) @if let Some(prompt) = &task.prompt { ": " (prompt) } }
                                " " small { (phrases(&facts([Some(moment(task.started_at, &data.context.zone)), size]))) }
                            }
                            " " b { (amount) }
                        }
                        // One picture is in plain sight, and the others open with their tasks.
                        @if let Some(chart) = task.context_chart.as_ref().filter(|_| place == 0) {
                            figure { (chart) }
                        }
                    }
                }
            }
        }
    }
}
