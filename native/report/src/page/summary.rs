//! The totals: how long the agent worked, what that cost, where the time went, and what to do next.

use maud::{Markup, html};
use tooltime_core::analyze::breakdown::{Breakdown, Share};

use super::PageData;
use super::parts::{excerpt, row_facts, rows, share, split_bar};
use crate::format::{count, counted, duration, percent};
use crate::overview;

const MODEL_ROWS: usize = 6;
const TOOL_ROWS: usize = 12;
const MAX_WARNINGS: usize = 10;

pub fn extent(PageData { analysis, context, .. }: &PageData) -> String {
    let Some((extent, (_, end))) = overview::extent(analysis, &context.zone).zip(analysis.period) else {
        return "No tasks.".to_owned();
    };
    format!("{extent} ({})", context.zone.to_offset_info(end.timestamp()).abbreviation())
}

fn breakdown(data: &PageData) -> Breakdown {
    Breakdown::new(&data.analysis, MODEL_ROWS, TOOL_ROWS, false)
}

pub fn headline(data: &PageData) -> Markup {
    let (analysis, Breakdown { active_ms, model, tools, rest, .. }) = (&data.analysis, breakdown(data));
    let parts = model.iter().map(|it| ("model", &it.total)).chain([("tools", &tools.total)]);
    let asides: Vec<_> =
        overview::waiting(analysis).into_iter().chain(overview::token_use(analysis)).collect();
    let (totals, avoidable_ms) = (&analysis.totals, analysis.totals.avoidable_ms());
    let of_active = |ms| share(ms as f64, active_ms as f64);
    html! {
        p.headline { (overview::headline(analysis)) }
        @if !asides.is_empty() { p.aside { (asides.join(" ")) } }
        .split {
            (split_bar(analysis.totals.wall(), active_ms))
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
                    dd { b { (duration(avoidable_ms)) } " " small { (percent(avoidable_ms, active_ms)) } }
                }
            }
        }
    }
}

/// What could not be read, which makes every figure too low.
pub fn warnings(data: &PageData) -> Markup {
    let (lines, warnings) = (data.skipped_line_count, &data.warnings);
    html! {
        @if lines > 0 || !warnings.is_empty() {
            .warning {
                @if lines > 0 { "Skipped " (counted(lines, "damaged line")) ", so the figures may be too low. " }
                @if data.with_commands {
                    @for warning in warnings.iter().take(MAX_WARNINGS) { p { small { (excerpt(warning)) } } }
                    @if warnings.len() > MAX_WARNINGS {
                        p { "The terminal has " (count((warnings.len() - MAX_WARNINGS) as u64)) " more." }
                    }
                } @else if !warnings.is_empty() {
                    "The terminal has " (counted(warnings.len() as u64, "warning")) " about the input."
                }
            }
        }
    }
}

pub fn time(data: &PageData) -> Markup {
    let Breakdown { model, models, tools, .. } = breakdown(data);
    let all = model.iter().flat_map(|model| &model.rows).chain(&tools.rows);
    let longest = |rows: &mut dyn Iterator<Item = &Share>| rows.map(|row| row.ms).max().unwrap_or(0);
    let scale = longest(&mut all.chain(&models));
    let heading = |title: &str, total: &Share| html! { h3 { (title) " " small { (row_facts(total)) } } };
    html! {
        .columns {
            @if let Some(model) = &model {
                div {
                    h3 { "Model, by part " small { "estimated" } }
                    (rows("model", &model.rows, scale, true))
                    (heading("By model", &model.total))
                    (rows("model", &models, scale, true))
                }
            }
            div {
                (heading("Tools, by program", &tools.total))
                @if tools.rows.is_empty() { p.note { "No tool was called." } }
                (rows("tools", &tools.rows, scale, true))
            }
        }
        p.note {
            "Shares are of the time that the agent worked."
            @for caveat in overview::caveats(&data.analysis).iter().chain(&data.notes) { " " (caveat) }
        }
    }
}

pub fn advice(PageData { analysis, context, .. }: &PageData) -> Markup {
    let steps = overview::advice(analysis, context);
    html! {
        @if !steps.is_empty() {
            ol.next {
                @for step in steps {
                    li {
                        p { b { (step.saving()) "." } " " (step.text) }
                    }
                }
            }
        }
    }
}
