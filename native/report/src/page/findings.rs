//! Findings and overheads as one list: each kind opens into its cases, and each case leads to its steps.

use maud::{Markup, html};
use tooltime_core::analyze::Loss;
use tooltime_core::model::vocabulary::Confidence;

use super::PageData;
use super::listing::Listing;
use super::marks::{Role, main_cause};
use super::parts::{facts, folded, loss, moment, share};
use crate::Context;
use crate::format::{count, counted, percent};
use crate::overview::missing_sets;
use crate::overview::money::miss_cause;

const UNFOLDED_KINDS: usize = 6;
const UNFOLDED_ENTRIES: usize = 6;

/// The id of a kind, by its place among the losses.
pub fn kind_id(prefix: &str, index: usize) -> String {
    format!("{prefix}k{}", index + 1)
}

pub fn section(data: &PageData, prefix: &str, listings: &[Listing<'_>]) -> Markup {
    let PageData { analysis, context, .. } = data;
    let (losses, (ms, usd)) = (analysis.losses(), analysis.lost());
    let largest = losses.first().map_or(0.0, |first| analysis.weight(first.ms, first.usd));
    let kinds = losses
        .iter()
        .enumerate()
        .map(|(index, it)| kind(it, &kind_id(prefix, index), largest, data, listings));
    let missing = missing_sets(analysis, &context.catalog);
    html! {
        @if let Some(missing) = &missing { p.warning { (missing) } }
        @if !losses.is_empty() {
            p.total {
                @if ms > 0 || usd.is_some() { b { (loss(ms, usd)) } " in all " }
                span.legend {
                    @if losses.iter().any(|it| it.confidence.is_some()) { span { i.key.avoidable {} "Avoidable" } " " }
                    @if losses.iter().any(|it| it.confidence.is_none()) { span { i.key.overhead {} "Set-up" } }
                }
            }
            (folded("kinds", &kinds.collect::<Vec<_>>(), UNFOLDED_KINDS, "kind"))
        } @else if missing.is_none() {
            p.note { "No findings or overheads." }
        }
    }
}

/// `largest` is the weight at which the scale of the list's bars ends.
fn kind(kind: &Loss<'_>, id: &str, largest: f64, data: &PageData, listings: &[Listing<'_>]) -> Markup {
    let PageData { analysis, context, .. } = data;
    let of_cost =
        kind.usd.zip(analysis.totals.cost()).map(|(usd, all)| percent(usd.billionths(), all.billionths()));
    let about = facts([
        Some(format!("{} in {}", counted(kind.occurrence_count, "case"), counted(kind.task_count, "task"))),
        main_cause(kind),
        (kind.ms > 0)
            .then(|| format!("{} of the time", percent(kind.ms, analysis.totals.wall().active_ms()))),
        of_cost.map(|share| format!("{share} of the cost")),
        (kind.confidence == Some(Confidence::Medium)).then(|| "medium confidence".to_owned()),
    ]);
    let group = analysis.overheads().into_iter().find(|group| group.code == *kind.code);
    let causes = group.map(|group| group.causes()).unwrap_or_default().into_iter().map(|row| {
        let amount = row.total_usd.map(|usd| format!(" ({})", loss(0, Some(usd)))).unwrap_or_default();
        Some(format!("{} {}{amount}", count(row.occurrence_count), miss_cause(row.cause)))
    });
    let causes = facts(causes);
    html! {
        li {
            details.kind.(if kind.confidence.is_some() { "avoidable" } else { "overhead" }) {
                summary {
                    span.what { b { (context.title(kind.code)) } " " small { (about) } }
                    " "
                    span.amounts {
                        b { (loss(kind.ms, kind.usd)) } " "
                        span.bar { i style={ "width:" (share(analysis.weight(kind.ms, kind.usd), largest)) } {} }
                    }
                }
                div id=(id) {
                    p { (context.advice(kind.code)) " " code { (kind.code) } }
                    @if !causes.is_empty() { p.detail { (causes) } }
                    (entries(kind, data, listings))
                }
            }
        }
    }
}

fn entries(
    kind: &Loss<'_>,
    PageData { analysis, context, .. }: &PageData,
    listings: &[Listing<'_>],
) -> Markup {
    let marks = listings.iter().flat_map(|&it| it.task.marks.iter().enumerate().map(move |mark| (it, mark)));
    let mut marks: Vec<_> = marks
        .filter(|(_, (_, mark))| (&mark.code, mark.confidence) == (kind.code, kind.confidence))
        .map(|(listing, (index, mark))| (analysis.weight(mark.ms, mark.usd), listing, index))
        .collect();
    marks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let items: Vec<_> = marks.iter().map(|&(_, listing, index)| entry(listing, index, context)).collect();
    let left_out = kind.occurrence_count.saturating_sub(items.len() as u64);
    html! {
        (folded("entries", &items, UNFOLDED_ENTRIES, "case"))
        @if left_out > 0 {
            p.note { "Left out: " (count(left_out)) " of " (count(kind.occurrence_count)) ", for lack of room." }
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
        (mark.turn_count > u64::from(mark.reason.is_some())).then(|| counted(mark.turn_count, "turn")),
        mark.reason.clone(),
    ]);
    html! {
        li {
            a id=(listing.entry_id(index)) href={ "#" (listing.target_id(index)) } {
                (listing.pointer(subject, &about)) " " b { (loss(mark.ms, mark.usd)) }
            }
        }
    }
}
