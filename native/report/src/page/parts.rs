//! The small pieces that every section is made of.

use jiff::tz::TimeZone;
use maud::{Markup, html};
use tooltime_core::analyze::breakdown::Share;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::WallTimes;
use tooltime_core::model::usage::Usd;

use crate::format::{count, counted, day_and_time, duration, money, printable};

const MAX_TEXT_CHARS: usize = 200;

/// The start of a user's text, with no character that would reorder its neighbours.
pub fn excerpt(text: &str) -> String {
    let text = printable(text);
    let mut characters = text.chars();
    let start: String = characters.by_ref().take(MAX_TEXT_CHARS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

/// A long name, which a narrow screen may break after a separator.
pub fn name(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split_inclusive(['_', '/', '.', ':']).enumerate() {
            @if index > 0 && !piece.starts_with('_') { wbr; }
            (piece)
        }
    }
}

/// `2026-03-01 14:05 CET`.
pub fn moment(moment: Moment, zone: &TimeZone) -> String {
    format!("{} {}", day_and_time(moment, zone), zone.to_offset_info(moment.timestamp()).abbreviation())
}

/// `3m 05s · $0.42`, or whichever of the two is known. A cache miss of a model with no prices has neither.
pub fn loss(ms: Ms, usd: Option<Usd>) -> String {
    match usd {
        None if ms == 0 => String::new(),
        None => duration(ms),
        Some(usd) if ms == 0 => money(usd),
        Some(usd) => format!("{} · {}", duration(ms), money(usd)),
    }
}

/// Short facts in a line.
pub fn facts(facts: impl IntoIterator<Item = Option<String>>) -> String {
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// A line of facts that breaks between them, and so not inside a date.
pub fn phrases(facts: &str) -> Markup {
    html! { @for fact in facts.split_inclusive(" · ") { span.phrase { (fact.trim_end()) } " " } }
}

/// A CSS length.
pub fn share(part: f64, whole: f64) -> String {
    let percent = if whole > 0.0 { (100.0 * part / whole).clamp(0.0, 100.0) } else { 0.0 };
    format!("{}%", (percent * 10.0).round() / 10.0)
}

/// The active time as one bar, on a scale that ends at `whole`.
pub fn split_bar(wall: WallTimes, whole: Ms) -> Markup {
    html! {
        span.bar {
            @for (kind, ms) in [("model", wall.model_ms), ("tools", wall.tool_ms), ("other", wall.other_ms())] {
                @if ms > whole / 1_000 { i.(kind) style={ "width:" (share(ms as f64, whole as f64)) } {} }
            }
        }
    }
}

/// The counts behind a row's time.
pub fn row_facts(row: &Share) -> String {
    let failures = row.calls.map(|calls| calls.failure_count).filter(|&failures| failures > 0);
    facts([
        row.turn_count.map(|turns| counted(turns, "turn")),
        row.median_turn_ms.map(|ms| format!("median {}", duration(ms))),
        row.cost.map(money),
        row.calls.map(|calls| counted(calls.call_count, "call")),
        failures.map(|failures| format!("{} failed", count(failures))),
    ])
}

/// Rows of time, each over a bar on a scale that ends at `whole`. `kind` is the class that colours them.
pub fn rows(kind: &str, rows: &[Share], whole: Ms, has_shares: bool) -> Markup {
    html! {
        ul.rows.(kind) {
            @for row in rows {
                li style={ "--w:" (share(row.ms as f64, whole as f64)) } {
                    p { (name(&row.label)) " " small { (row_facts(row)) } }
                    b { (duration(row.ms)) }
                    @if has_shares { " " small { (row.percent_text()) } }
                }
            }
        }
    }
}

/// A list whose items past the first few are folded away.
pub fn folded(class: &str, items: &[Markup], unfolded: usize, noun: &str) -> Markup {
    // Folding a single item would save no room.
    let (first, rest) = items.split_at(if items.len() > unfolded + 1 { unfolded } else { items.len() });
    html! {
        ol.(class) { @for item in first { (item) } }
        @if !rest.is_empty() {
            details.more {
                summary { (counted(rest.len() as u64, &format!("more {noun}"))) }
                ol.(class) { @for item in rest { (item) } }
            }
        }
    }
}
