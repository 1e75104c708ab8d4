//! Where the time went: in the model, in the tools, and in the slowest calls.

use std::cmp::Reverse;

use maud::{Markup, html};
use tooltime_core::analyze::breakdown::{Breakdown, Share};
use tooltime_core::analyze::shortlist::SLOWEST_CALLS;

use super::PageData;
use super::listing::Listing;
use super::parts::{facts, moment, row_facts, rows, share, split_bar};
use crate::format::{duration, percent};
use crate::{Context, overview};

const MODEL_ROWS: usize = 8;
const TOOL_ROWS: usize = 7;
const FOLDED_TOOL_ROWS: usize = 25;

pub fn section(data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let breakdown = Breakdown::new(&data.analysis, MODEL_ROWS, TOOL_ROWS, false);
    let Breakdown { model, models, tools, .. } = &breakdown;
    let more_tools = Breakdown::new(&data.analysis, 1, FOLDED_TOOL_ROWS, false).tools.rows;
    let all = model.iter().flat_map(|model| &model.rows).chain(&tools.rows).chain(models);
    let scale = all.map(|row| row.ms).max().unwrap_or(0);
    let heading = |title: &str, total: &Share| html! { h3 { (title) " " small { (row_facts(total)) } } };
    let said_of_money = overview::money::list_prices(&data.analysis);
    let caveats = overview::caveats(&data.analysis);
    let caveats = caveats.iter().filter(|&caveat| Some(caveat) != said_of_money.as_ref());
    html! {
        (split(data, &breakdown))
        .columns {
            @if let Some(model) = model {
                div { (heading("Model, by estimate", &model.total)) (rows("model", &model.rows, scale, true)) }
            }
            div {
                (heading("Tools", &tools.total))
                @if tools.rows.is_empty() { p.note { "No tool was called." } }
                (rows("tools", &tools.rows, scale, true))
            }
        }
        (slowest_calls(&data.context, listings))
        .folds {
            @if more_tools.len() > TOOL_ROWS {
                details.more { summary { "More programs and tools" } (rows("tools", &more_tools[TOOL_ROWS - 1..], scale, true)) }
            }
            @if model.is_some() { details.more { summary { "By model" } (rows("model", models, scale, true)) } }
        }
        p.note {
            "Shares are of the time that the agent worked."
            @for caveat in caveats.chain(&data.notes) { " " (caveat) }
        }
    }
}

fn split(data: &PageData, Breakdown { active_ms, model, tools, rest, .. }: &Breakdown) -> Markup {
    let parts = model.iter().map(|it| ("model", &it.total)).chain([("tools", &tools.total)]);
    let (totals, avoidable_ms) = (&data.analysis.totals, data.analysis.totals.avoidable_ms());
    let of_active = |ms| share(ms as f64, *active_ms as f64);
    html! {
        .split {
            (split_bar(totals.wall(), *active_ms))
            // The avoidable parts of the model's time and of the tools' lie under them.
            @for (start, ms) in [(0, totals.model_waste_ms), (totals.model_wall_ms, totals.suspected_waste_ms)] {
                @if ms > 0 { i.avoidable style={ "left:" (of_active(start)) ";width:" (of_active(ms)) } {} }
            }
        }
        dl.figures {
            @for (kind, row) in parts.chain(rest.iter().map(|row| ("other", row))) {
                div {
                    dt { i.key.(kind) {} (row.label) }
                    dd { b { (duration(row.ms)) } " " small { (row.percent_text()) } }
                }
            }
            @if avoidable_ms > 0 {
                div {
                    dt { i.key.avoidable {} "Of these, avoidable" }
                    dd { b { (duration(avoidable_ms)) } " " small { (percent(avoidable_ms, *active_ms)) } }
                }
            }
        }
    }
}

/// The calls that took longest, of any kind.
fn slowest_calls(context: &Context, listings: &[Listing<'_>]) -> Markup {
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
                    li { a href={ "#" (id) } { (listing.pointer(Some(step), &about)) " " b { (step.length()) } } }
                }
            }
        }
    }
}
