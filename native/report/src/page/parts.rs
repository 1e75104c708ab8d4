//! The small pieces that every section is made of.

use jiff::tz::TimeZone;
use maud::{Markup, html};
use tooltime_core::analyze::breakdown::Share;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::WallTimes;
use tooltime_core::model::usage::Usd;

use crate::format::{count, counted, day_and_time, duration, money, printable};

const MAX_TEXT_CHARS: usize = 200;
/// What stands where a cost is unknown, which is not the same as none.
pub const NO_PRICE: &str = "No price";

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

/// The least number at or above `value` that is one of `steps` times a power of ten.
pub fn round_up(value: f64, steps: &[f64]) -> f64 {
    let unit = 10_f64.powf(value.log10().floor());
    steps.iter().map(|step| step * unit).find(|&it| it >= value).unwrap_or(10.0 * unit)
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

/// The active time as one bar, on a scale that ends at `whole`.
pub fn split_bar(wall: WallTimes, whole: Ms) -> Markup {
    html! {
        span.bar.by-time {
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

/// A line of a list of time or money, with its bar along its foot.
#[derive(Default)]
pub struct Row<'a> {
    /// It colours the bar, unless the list's class does.
    pub class: Option<&'a str>,
    pub label: &'a str,
    pub facts: String,
    pub amount: String,
    pub percent: Option<String>,
    /// An amount that isn't known has no bar.
    pub width: Option<String>,
}

impl Row<'_> {
    pub fn draw(&self) -> Markup {
        html! {
            li class=[self.class] style=[self.width.as_ref().map(|width| format!("--w:{width}"))] {
                p { span { (name(self.label)) } @if !self.facts.is_empty() { " " small { (self.facts) } } }
                b { (self.amount) }
                @if let Some(percent) = &self.percent { " " small { (percent) } }
            }
        }
    }
}

/// Rows of time on a scale that ends at `whole`. `kind` is the class that colours them.
pub fn rows(kind: &str, rows: &[Share], whole: Ms, has_shares: bool) -> Markup {
    let rows = rows.iter().map(|row| Row {
        class: None,
        label: &row.label,
        facts: row_facts(row),
        amount: duration(row.ms),
        percent: has_shares.then(|| row.percent_text()),
        width: Some(share(row.ms as f64, whole as f64)),
    });
    html! { ul.rows.(kind) { @for row in rows { (row.draw()) } } }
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
