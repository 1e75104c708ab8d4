//! The times that a user can type.

use jiff::civil::{Date, DateTime, Time};
use jiff::{Span, Timestamp, ZonedDateTime};
use tooltime_core::model::count::counted;
use tooltime_core::model::time::Moment;

use crate::query::QueryError;

/// Which end of a day is meant, where the text names a whole day.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    /// The first moment of the next day.
    End,
}

/// Reads the value of the option `name`: a local day or time, a time with an offset, or a length back from now.
pub fn parse(name: &str, text: &str, edge: Edge) -> Result<Moment, QueryError> {
    let (text, now) = (text.trim(), ZonedDateTime::now());
    let local = |time: DateTime| now.time_zone().to_timestamp(time).ok();
    let timestamp = match day_of(text, now.date()) {
        Some(day) if edge == Edge::End => Some(
            day.tomorrow().ok().and_then(|next| local(next.to_datetime(Time::MIN))).unwrap_or(Timestamp::MAX),
        ),
        Some(day) => local(day.to_datetime(Time::MIN)),
        None => (text.parse::<Span>().ok().map(|span| now.saturating_sub(span.abs()).timestamp()))
            .or_else(|| text.parse().ok())
            .or_else(|| local(text.parse().ok()?)),
    };
    let expected =
        "today, yesterday, a length of time with its unit, such as 7d or 12h, or a date, such as 2026-03-01";
    let timestamp = timestamp.ok_or_else(|| QueryError::Usage(format!("--{name} must be {expected}.")))?;
    Ok(Moment::from_epoch_ms(timestamp.as_millisecond() as f64).unwrap_or(Moment::EARLIEST))
}

fn day_of(text: &str, today: Date) -> Option<Date> {
    match text.to_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.yesterday().ok(),
        // The parser of dates also takes a date with a time, and drops the time.
        date => date.parse().ok().filter(|_| !date.contains(['t', ' '])),
    }
}

/// Words for one such time.
pub fn point(text: &str) -> String {
    if text.parse::<Span>().is_ok() { format!("{text} ago") } else { text.to_owned() }
}

/// Words for the period between two such times.
pub fn describe(since: Option<&str>, until: Option<&str>) -> Option<String> {
    Some(match (since, until) {
        (None, None) => return None,
        (Some("today"), None) => "today".to_owned(),
        (Some(since), None) => match since.strip_suffix('d').and_then(|days| days.parse().ok()) {
            Some(days) => format!("the last {}", counted(days, "day")),
            None => format!("since {}", point(since)),
        },
        (None, Some(until)) => format!("until {}", point(until)),
        (Some(since), Some(until)) if since == until => point(since),
        (Some(since), Some(until)) => format!("{} to {}", point(since), point(until)),
    })
}

pub fn now() -> Moment {
    Moment::from_epoch_ms(Timestamp::now().as_millisecond() as f64).unwrap_or_default()
}
