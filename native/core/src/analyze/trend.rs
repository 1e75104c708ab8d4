//! The tasks added up by when they ended, in periods that suit the length of the history.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};

use super::Totals;
use crate::model::task::Task;

/// Over two years of an agent that never rests.
const MAX_HOURS: usize = 20_000;

/// The length of time that one column of the trend stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Period {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Period {
    pub fn noun(self) -> &'static str {
        ["hour", "day", "week", "month", "year"][self as usize]
    }

    /// The start of the period that holds an hour. Weeks start on Monday.
    pub fn start(self, hour: DateTime) -> DateTime {
        let day = hour.start_of_day();
        match self {
            Self::Hour => hour,
            Self::Day => day,
            Self::Week => day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days()),
            Self::Month => day.first_of_month(),
            Self::Year => day.first_of_year(),
        }
    }

    /// The start of the period after the one that starts then.
    pub fn after(self, start: DateTime) -> DateTime {
        let lengths: [Span; 5] = [1.hour(), 1.day(), 1.week(), 1.month(), 1.year()];
        start.saturating_add(lengths[self as usize])
    }
}

/// The latest local hours in which a task ended.
#[derive(Default)]
pub struct Trend {
    hours: BTreeMap<DateTime, Totals>,
    /// The tasks of the hours before those.
    pub left_out_count: u64,
}

impl Trend {
    pub fn add(&mut self, task: &Task, zone: &TimeZone) {
        let end = zone.to_datetime(task.completed_at.timestamp());
        self.hours.entry(end.date().at(end.hour(), 0, 0, 0)).or_default().add(task);
        if self.hours.len() > MAX_HOURS {
            self.left_out_count += self.hours.pop_first().map_or(0, |(_, sums)| sums.task_count);
        }
    }

    /// The shortest period that needs no more than about a hundred columns.
    pub fn period(&self) -> Period {
        let ends = self.hours.keys().next().zip(self.hours.keys().next_back());
        match ends.map_or(0, |(first, last)| last.duration_since(*first).as_hours() / 24) {
            ..2 => Period::Hour,
            2..100 => Period::Day,
            100..700 => Period::Week,
            700..3_000 => Period::Month,
            _ => Period::Year,
        }
    }

    /// The sums of each period that has tasks.
    pub fn by(&self, period: Period) -> BTreeMap<DateTime, Totals> {
        let mut periods = BTreeMap::<_, Totals>::new();
        self.hours
            .iter()
            .for_each(|(&hour, sums)| periods.entry(period.start(hour)).or_default().merge(sums));
        periods.retain(|_, sums| sums.task_count > 0);
        periods
    }
}
