//! Durations and wall-clock moments, both in whole milliseconds.

use std::fmt;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use serde::{Serialize, Serializer};

/// A length of time, or an offset from the start of a task, in milliseconds.
pub type Ms = u64;

pub const DAY: Ms = 86_400_000;

/// A wall-clock time from year 0 to 9999, written as JavaScript's `toISOString` writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
#[ts(type = "string")]
pub struct Moment(i64);

impl Moment {
    pub const EARLIEST: Self = Self(-62_167_219_200_000);

    pub fn from_epoch_ms(ms: f64) -> Option<Self> {
        let moment = Self(ms as i64);
        (ms.is_finite() && moment >= Self::EARLIEST && Timestamp::from_millisecond(moment.0).is_ok())
            .then_some(moment)
    }

    /// Reads an ISO 8601 time. One without an offset is ambiguous, and refused.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_epoch_ms(text.parse::<Timestamp>().ok()?.as_millisecond() as f64)
    }

    /// Whether text that [`Self::parse`] takes is already in our own form.
    pub fn is_canonical(text: &str) -> bool {
        matches!(
            text.as_bytes(),
            [_, _, _, _, b'-', _, _, _, _, _, b'T', _, _, b':', _, _, _, b'0'..=b'5', _, b'.', _, _, _, b'Z']
        )
    }

    pub fn epoch_ms(self) -> i64 {
        self.0
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// The time from `earlier` to this moment; none if the clock stepped back.
    pub fn since(self, earlier: Self) -> Ms {
        (self.0 - earlier.0).max(0) as Ms
    }

    pub fn after(self, duration: Ms) -> Self {
        Self::from_epoch_ms(self.epoch_ms() as f64 + duration as f64).unwrap_or(self)
    }

    pub fn minus(self, duration: Ms) -> Self {
        Self(self.0.saturating_sub_unsigned(duration)).max(Self::EARLIEST)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
        PRINTER.print_timestamp(&self.timestamp(), jiff::fmt::StdFmtWrite(formatter)).map_err(|_| fmt::Error)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
