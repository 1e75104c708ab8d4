//! Numbers, times and untrusted text, as a reader should see them.

use std::borrow::Cow;

use jiff::tz::TimeZone;
pub use tooltime_core::model::count::{count, counted};
use tooltime_core::model::time::{Moment, Ms};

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
