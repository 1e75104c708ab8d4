//! The mean task over time. Totals would rise with use, and hide that tasks had got quicker.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use maud::{Markup, html};
use tooltime_core::analyze::{Period, Totals};
use tooltime_core::model::usage::Usd;

use super::PageData;
use super::parts::{NO_PRICE, round_up, share};
use crate::format::{count, counted, duration, money};

/// Up to this many steps from one period to the next, each has a tick. A longer axis is divided as evenly as it
/// can be.
const MAX_STEPS: usize = 6;
const FEWEST_STEPS: usize = 4;

/// One of the charts, which share their time axis.
struct Measure {
    title: &'static str,
    /// A column's parts from the bottom up, each with the class that colours it. There are none if it isn't known.
    parts: fn(&Totals) -> Vec<(&'static str, f64)>,
    format: fn(f64) -> String,
    /// The round value, at or above this one, at which the scale ends.
    top: fn(f64) -> f64,
}

const MEASURES: [Measure; 4] = [
    Measure {
        title: "Time per task",
        parts: |sums| {
            let wall = sums.wall();
            let parts = [("model", wall.model_ms), ("tools", wall.tool_ms), ("other", wall.other_ms())];
            parts.map(|(kind, ms)| (kind, ms as f64 / sums.task_count as f64)).into()
        },
        format: time,
        top: round_time,
    },
    Measure {
        title: "Avoidable per task",
        parts: |sums| vec![("avoidable", sums.avoidable_ms() as f64 / sums.task_count as f64)],
        format: time,
        top: round_time,
    },
    Measure {
        title: "Cost per task",
        parts: |sums| {
            let cost = sums.cost().filter(|_| sums.priced_task_count > 0);
            Vec::from_iter(cost.map(|cost| ("cost", cost.dollars() / sums.priced_task_count as f64)))
        },
        format: |dollars| money(Usd::from_dollars(dollars).unwrap_or_default()),
        top: round_number,
    },
    Measure {
        title: "Tasks",
        parts: |sums| vec![("other", sums.task_count as f64)],
        format: |tasks| count(tasks as u64),
        top: round_number,
    },
];

impl Measure {
    fn value(&self, sums: &Totals) -> Option<f64> {
        (self.parts)(sums).into_iter().map(|(_, part)| part).reduce(|sum, part| sum + part)
    }

    fn text(&self, sums: &Totals) -> String {
        self.value(sums).map_or(NO_PRICE.to_owned(), self.format)
    }
}

fn time(ms: f64) -> String {
    duration(ms.round() as u64)
}

fn round_number(value: f64) -> f64 {
    round_up(value, &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0])
}

fn round_time(ms: f64) -> f64 {
    let unit = [3_600_000.0, 60_000.0, 1_000.0].into_iter().find(|&unit| ms > unit).unwrap_or(1.0);
    round_number(ms / unit) * unit
}

/// The charts of all `cohorts` have the same period and the same scales. There is no trend in a single period.
pub fn charts(data: &PageData, cohorts: &[&PageData]) -> Markup {
    let period = cohorts.iter().map(|cohort| cohort.trend.period()).fold(Period::Hour, Period::max);
    let all: Vec<_> = cohorts.iter().map(|cohort| cohort.trend.by(period)).collect();
    let (periods, has_trend) = (data.trend.by(period), all.iter().any(|periods| periods.len() > 1));
    let Some(axis) = Axis::new(period, &periods).filter(|_| has_trend) else { return html! {} };
    let measures = MEASURES.iter().filter_map(|measure| {
        let highest =
            all.iter().flat_map(BTreeMap::values).filter_map(|sums| measure.value(sums)).fold(0.0, f64::max);
        (highest > 0.0).then(|| (measure, (measure.top)(highest)))
    });
    let measures: Vec<_> = measures.collect();
    html! {
        .trend aria-hidden="true" {
            @for (index, &(measure, top)) in measures.iter().enumerate() {
                h3 {
                    (measure.title)
                    @if index == 0 {
                        @for kind in ["model", "tools", "other"] { " " small { i.key.(kind) {} (kind) } }
                    }
                    @if periods.values().any(|sums| measure.value(sums).is_none()) { " " small { i.key.unknown {} "no price" } }
                }
                p.scale { span { ((measure.format)(top)) } span { "0" } }
                .chart.tall[index == 0] {
                    @for (&start, sums) in &periods { (axis.column(start, sums, measure, top)) }
                }
                @if index == 0 || index + 1 == measures.len() { (axis.ticks()) }
            }
        }
        details.more {
            summary { "Each " (period.noun()) "’s figures" }
            table {
                thead { tr { th { "From" } @for (measure, _) in &measures { th { (measure.title) } } } }
                tbody {
                    @for (&start, sums) in &periods {
                        tr {
                            th scope="row" { (axis.name(start)) }
                            @for (measure, _) in &measures { td { (measure.text(sums)) } }
                        }
                    }
                }
            }
        }
        p.note {
            "Each column is the mean of the tasks that ended in one " (period.noun()) ", without waiting for you."
            @if periods.values().any(|sums| (1..sums.task_count).contains(&sums.priced_task_count)) {
                " The cost is the mean of those that have a price."
            }
            @if data.trend.left_out_count > 0 {
                " Left out: " (counted(data.trend.left_out_count, "earlier task")) "."
            }
        }
    }
}

/// Local time, to scale, so that a period with no tasks is an empty place.
struct Axis {
    period: Period,
    start: DateTime,
    end: DateTime,
}

impl Axis {
    fn new(period: Period, periods: &BTreeMap<DateTime, Totals>) -> Option<Self> {
        let (first, last) = periods.keys().next().zip(periods.keys().next_back())?;
        Some(Self { period, start: *first, end: period.after(*last) })
    }

    fn length(&self, from: DateTime, to: DateTime) -> String {
        let seconds = |from, to: DateTime| to.duration_since(from).as_secs_f64();
        format!("{:.2}%", 100.0 * seconds(from, to) / seconds(self.start, self.end))
    }

    fn place(&self, start: DateTime) -> String {
        format!(
            "left:{};width:{}",
            self.length(self.start, start),
            self.length(start, self.period.after(start))
        )
    }

    fn name(&self, start: DateTime) -> String {
        start.strftime(["%F %R", "%F", "%F", "%Y-%m", "%Y"][self.period as usize]).to_string()
    }

    fn column(&self, start: DateTime, sums: &Totals, measure: &Measure, top: f64) -> Markup {
        html! {
            div style=(self.place(start)) title={ (self.name(start)) ": " (measure.text(sums)) } {
                @if measure.value(sums).is_none() { i.unknown {} }
                @for (kind, part) in (measure.parts)(sums) {
                    @if part > 0.0 { i.(kind) style={ "height:" (share(part, top)) } {} }
                }
            }
        }
    }

    fn ticks(&self) -> Markup {
        let starts = std::iter::successors(Some(self.start), |&start| {
            Some(self.period.after(start)).filter(|&next| next < self.end)
        });
        let starts: Vec<_> = starts.collect();
        let day =
            if starts.iter().all(|it| it.year() == self.start.year()) { "%b %-d" } else { "%b %-d ’%y" };
        let pattern = ["%a %R", day, day, "%b %Y", "%Y"][self.period as usize];
        // The first and the last period are always named. A narrow chart has room for one more, well clear of both.
        let last = starts.len() - 1;
        let even = (FEWEST_STEPS..=MAX_STEPS).rev().find(|&steps| last.is_multiple_of(steps));
        let steps = if last <= MAX_STEPS { last } else { even.unwrap_or(FEWEST_STEPS) };
        let ticks = (0..=steps).map(|step| {
            let is_major = step == 0 || step == steps || 2 * step == steps;
            (starts[(step * last + steps / 2) / steps.max(1)], is_major)
        });
        html! {
            p.ticks {
                @for (start, is_major) in ticks {
                    span.minor[!is_major] style=(self.place(start)) { time { (start.strftime(pattern)) } }
                }
            }
        }
    }
}
