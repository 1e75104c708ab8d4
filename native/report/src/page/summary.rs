//! What a reader needs first: how long the agent worked, what that cost, and what makes that doubtful.

use maud::{Markup, html};
use tooltime_core::analyze::bill::Bill;

use super::PageData;
use super::parts::excerpt;
use crate::format::{count, counted, money};
use crate::overview;

const MAX_WARNINGS: usize = 10;

pub fn extent(PageData { analysis, context, .. }: &PageData) -> String {
    let Some((extent, (_, end))) = overview::extent(analysis, &context.zone).zip(analysis.period) else {
        return "No tasks.".to_owned();
    };
    format!("{extent} ({})", context.zone.to_offset_info(end.timestamp()).abbreviation())
}

pub fn headline(PageData { analysis, .. }: &PageData) -> Markup {
    let headline = overview::headline(analysis);
    // What follows the cost only qualifies it.
    let cost = analysis.totals.cost().map(money);
    let end = cost.and_then(|cost| Some(headline.find(&cost)? + cost.len())).unwrap_or(headline.len());
    let (figures, qualifier) = headline.split_at(end);
    let context_share = Bill::of(&analysis.money).as_ref().and_then(overview::money::context_share);
    html! {
        p.headline { (figures) @if !qualifier.is_empty() { " " small { (qualifier.trim_start_matches([',', ' '])) } } }
        @for aside in context_share.into_iter().chain(overview::waiting(analysis)) { p.aside { (aside) } }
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
                    @for warning in warnings.iter().take(MAX_WARNINGS) { p.detail { (excerpt(warning)) } }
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
