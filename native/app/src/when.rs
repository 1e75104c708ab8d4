//! The times that a user can type.

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};
use tooltime_core::model::count::counted;
use tooltime_core::model::time::Moment;

/// A length of time back from now, a time with an offset, or a local date or time.
pub fn parse(text: &str, now: &ZonedDateTime) -> Option<Moment> {
    let back_from_now = || Some(now.saturating_sub(text.parse::<Span>().ok()?.abs()).timestamp());
    let local = || now.time_zone().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let timestamp = back_from_now().or_else(|| text.parse::<Timestamp>().ok()).or_else(local)?;
    Some(Moment::from_epoch_ms(timestamp.as_millisecond() as f64).unwrap_or(Moment::EARLIEST))
}

/// Words for the period that begins at such a time.
pub fn describe(text: &str) -> String {
    match text.strip_suffix('d').and_then(|days| days.parse().ok()) {
        Some(days) => format!("the last {}", counted(days, "day")),
        None => format!("since {text}"),
    }
}

pub fn now() -> Moment {
    Moment::from_epoch_ms(Timestamp::now().as_millisecond() as f64).unwrap_or_default()
}
