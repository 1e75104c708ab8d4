//! The value of `--since`.

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};
use tooltime_core::model::time::Moment;

/// A length of time back from now, a time with an offset, or a local date or time.
pub fn parse(text: &str, now: &ZonedDateTime) -> Option<Moment> {
    let back_from_now = || Some(now.saturating_sub(text.parse::<Span>().ok()?.abs()).timestamp());
    let local = || now.time_zone().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let timestamp = back_from_now().or_else(|| text.parse::<Timestamp>().ok()).or_else(local)?;
    Some(Moment::from_epoch_ms(timestamp.as_millisecond() as f64).unwrap_or(Moment::EARLIEST))
}
