//! The tasks added up by when they ended, in periods that suit the length of the history.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};
use tooltime_core::analyze::Totals;
use tooltime_core::model::trace::Trace;

/// Over two years of an agent that never rests.
const MAX_HOURS: usize = 20_000;

/// The tasks of one period, added up.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// The tasks that have time of their own, which a subagent's beside its parent has not.
    pub task_count: u64,
    /// Those of them that have a cost.
    pub priced_count: u64,
    pub active_ms: u64,
    pub model_ms: u64,
    pub tool_ms: u64,
    pub avoidable_ms: u64,
    pub dollars: f64,
}

impl Sums {
    fn of(trace: &Trace) -> Self {
        let mut totals = Totals::default();
        totals.add(trace);
        Self {
            task_count: u64::from(!trace.is_beside_parent),
            priced_count: u64::from(!trace.is_beside_parent && totals.cost().is_some()),
            active_ms: totals.wall().active_ms(),
            model_ms: totals.model_wall_ms,
            tool_ms: totals.tool_wall_ms,
            avoidable_ms: totals.avoidable_ms(),
            dollars: totals.cost().map_or(0.0, |cost| cost.dollars()),
        }
    }

    fn add(&mut self, other: Self) {
        self.task_count += other.task_count;
        self.priced_count += other.priced_count;
        self.active_ms = self.active_ms.saturating_add(other.active_ms);
        self.model_ms = self.model_ms.saturating_add(other.model_ms);
        self.tool_ms = self.tool_ms.saturating_add(other.tool_ms);
        self.avoidable_ms = self.avoidable_ms.saturating_add(other.avoidable_ms);
        self.dollars += other.dollars;
    }
}

/// The length of time that one column of the trend stands for.
#[derive(Clone, Copy, PartialEq)]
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
    fn start(self, hour: DateTime) -> DateTime {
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
pub struct History {
    hours: BTreeMap<DateTime, Sums>,
    /// The tasks of the hours before those.
    pub left_out_count: u64,
}

impl History {
    pub fn add(&mut self, trace: &Trace, zone: &TimeZone) {
        let end = zone.to_datetime(trace.completed_at.timestamp());
        self.hours.entry(end.date().at(end.hour(), 0, 0, 0)).or_default().add(Sums::of(trace));
        if self.hours.len() > MAX_HOURS {
            self.left_out_count += self.hours.pop_first().map_or(0, |(_, sums)| sums.task_count);
        }
    }

    /// The shortest period that needs no more than about a hundred columns, and the sums of each that has tasks.
    pub fn by_period(&self) -> (Period, BTreeMap<DateTime, Sums>) {
        let ends = self.hours.keys().next().zip(self.hours.keys().next_back());
        let period = match ends.map_or(0, |(first, last)| last.duration_since(*first).as_hours() / 24) {
            ..2 => Period::Hour,
            2..100 => Period::Day,
            100..700 => Period::Week,
            700..3_000 => Period::Month,
            _ => Period::Year,
        };
        let mut periods = BTreeMap::<_, Sums>::new();
        self.hours.iter().for_each(|(&hour, &sums)| periods.entry(period.start(hour)).or_default().add(sums));
        periods.retain(|_, sums| sums.task_count > 0);
        (period, periods)
    }
}
