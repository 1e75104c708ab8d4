//! What would have saved most, each piece with the way to its evidence.

use std::cmp::Reverse;

use maud::{Markup, html};
use tooltime_core::model::vocabulary::Confidence;

use super::PageData;
use super::findings::kind_id;
use super::listing::Listing;
use crate::format::{counted, tokens};
use crate::overview::{self, ASSUMPTION, WordedAdvice};

const NAMED_TASKS: usize = 3;

pub fn list(data: &PageData, prefix: &str, listings: &[Listing<'_>]) -> Markup {
    let pieces = overview::advice(&data.analysis, &data.context);
    html! {
        @if !pieces.is_empty() {
            ol.advice {
                @for piece in &pieces {
                    li {
                        p.saving { b { (piece.saving()) } " " small { "estimated" } }
                        div {
                            (words(piece))
                            p.evidence { (evidence(piece, data, prefix, listings)) }
                            // The settings name providers and their ids of models, which may be paths.
                            @if let Some(settings) = piece.settings.as_ref().filter(|_| data.with_commands) {
                                details.more {
                                    summary { "Or merge this into Pi’s settings.json" }
                                    pre { (format!("{settings:#}")) }
                                }
                            }
                        }
                    }
                }
            }
            p.note { (ASSUMPTION) }
        }
    }
}

/// A rule stands apart, so that it can be copied.
fn words(WordedAdvice { summary, text, rule, .. }: &WordedAdvice) -> Markup {
    let rule = rule.as_deref().unwrap_or_default();
    let details = text.strip_prefix(summary).unwrap_or_default().trim_start();
    html! {
        p { (summary.strip_suffix(rule).unwrap_or(summary).trim_end()) }
        @if !rule.is_empty() { pre { (rule) } }
        @if !details.is_empty() { p.detail { (details) } }
    }
}

/// The cases that call for it or, for a compaction, the costliest tasks whose context was too large.
fn evidence(piece: &WordedAdvice, data: &PageData, prefix: &str, listings: &[Listing<'_>]) -> Markup {
    let mut losses = data.analysis.losses().into_iter().enumerate();
    let kind = losses.find(|(_, loss)| {
        Some(loss.code) == piece.evidence.as_ref() && loss.confidence != Some(Confidence::Medium)
    });
    if let Some((index, loss)) = kind {
        return html! {
            a href={ "#" (kind_id(prefix, index)) } {
                (data.context.title(loss.code)) ": " (counted(loss.occurrence_count, "case"))
            }
        };
    }
    let sizes = listings.iter().filter_map(|listing| Some((listing, listing.task.outline?.largest_tokens)));
    let mut large: Vec<_> = sizes.filter(|&(_, size)| piece.at_tokens.is_some_and(|at| size > at)).collect();
    large.sort_by_key(|(listing, _)| Reverse(listing.task.cost));
    html! {
        @for (listing, size) in large.into_iter().take(NAMED_TASKS) {
            a href={ "#" (listing.id()) } { "Task " (listing.number) " reached " (tokens(size)) " tokens" } " "
        }
    }
}
