//! Numbers, times and untrusted text, as a reader should see them.

use std::borrow::Cow;

use jiff::tz::TimeZone;
pub use tooltime_core::model::count::{count, counted};
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::usage::Usd;

/// `420ms`, `8.2s`, `42s`, `3m 05s`, `2h 07m`.
pub fn duration(ms: Ms) -> String {
    let rounded = |unit: Ms| ms.saturating_add(unit / 2) / unit;
    let (tenths, seconds, minutes) = (rounded(100), rounded(1_000), rounded(60_000));
    match ms {
        0 => "0s".to_owned(),
        1..1_000 => format!("{ms}ms"),
        _ if tenths < 100 => format!("{}.{}s", tenths / 10, tenths % 10),
        _ if seconds < 60 => format!("{seconds}s"),
        _ if seconds < 3_600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", count(minutes / 60), minutes % 60),
    }
}

/// `$0.004`, `$0.42`, `$29.67`, `$1,204`.
pub fn money(amount: Usd) -> String {
    match amount.dollars() {
        0.0 => "$0".to_owned(),
        ..0.0005 => "<$0.001".to_owned(),
        dollars @ ..0.0095 => format!("${dollars:.3}"),
        dollars @ ..999.995 => format!("${dollars:.2}"),
        dollars => format!("${}", count(dollars.round() as u64)),
    }
}

/// Such as `$41.00 to $62.00`, or one amount if both ends read the same.
pub fn money_range(range: [Usd; 2]) -> String {
    let [least, most] = range.map(money);
    if least == most { most } else { format!("{least} to {most}") }
}

/// `950`, `9.5k`, `95k`, `1.2M`, `3.4B`.
pub fn tokens(number: u64) -> String {
    let units = [(999_500_000, 1e9, "B"), (999_500, 1e6, "M"), (1_000, 1e3, "k")];
    let Some((_, size, unit)) = units.into_iter().find(|&(from, ..)| number >= from) else {
        return number.to_string();
    };
    let amount = number as f64 / size;
    format!("{amount:.*}{unit}", usize::from(amount < 9.95))
}

pub fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        share if part > 0 && share < 1.0 => "<1%".to_owned(),
        share => format!("{share:.0}%"),
    }
}

pub fn day(moment: Moment, zone: &TimeZone) -> String {
    zone.to_datetime(moment.timestamp()).date().to_string()
}

pub fn day_and_time(moment: Moment, zone: &TimeZone) -> String {
    zone.to_datetime(moment.timestamp()).strftime("%F %R").to_string()
}

/// Whether a terminal would act on this character, or reorder its neighbours, instead of showing it.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters, so that text stays text in a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => shown.push_str(" ↵ "),
            '\t' => shown.push(' '),
            control if is_control(control) => shown.extend(control.escape_default()),
            plain => shown.push(plain),
        }
    }
    shown.into()
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[&str]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
