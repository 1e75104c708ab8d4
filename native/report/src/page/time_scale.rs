//! Where each moment of a task lies on its timeline. Time is to scale, but for waits that would crowd out the work.

use tooltime_core::analyze::spans::{Gap, Spans};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Ms;

/// A lane's width in the drawing's own units.
pub const WIDTH: u64 = 1_000;
/// The narrowest thing that is drawn.
pub const COLUMN: u64 = 4;
const LONG_WAIT_MS: Ms = 120_000;
/// Long waits are shortened once they are this share of the task.
const CROWDING_SHARE: f64 = 0.25;
/// Then one may be this long beside the rest of the task, and all of them together that long.
const ONE_WAIT_SHARE: f64 = 0.04;
const ALL_WAITS_SHARE: f64 = 0.2;

/// The time axis of one task.
pub struct Scale {
    task_ms: Ms,
    /// The waits that are drawn shorter than they were, in order, each with the time that is cut before it.
    cuts: Vec<(Interval, f64)>,
    /// How long each of those is drawn.
    drawn_wait_ms: f64,
}

impl Scale {
    pub fn new(task_ms: Ms, spans: &Spans) -> Self {
        // In a trace with no turns, a gap may be the model at work.
        let waits =
            spans.gaps.iter().filter(|gap| gap.length() >= LONG_WAIT_MS && spans.gap != Gap::Unexplained);
        let waited_ms: Ms = waits.clone().map(|wait| wait.length()).sum();
        let share = ONE_WAIT_SHARE.min(ALL_WAITS_SHARE / waits.clone().count() as f64);
        let drawn_wait_ms = task_ms.saturating_sub(waited_ms) as f64 * share;
        let is_crowded = waited_ms as f64 > CROWDING_SHARE * task_ms as f64 && drawn_wait_ms > 0.0;
        let cut = waits.filter(|wait| is_crowded && wait.length() as f64 > drawn_wait_ms);
        let cuts = cut.scan(0.0, |cut_ms, &wait| {
            let before = *cut_ms;
            *cut_ms += wait.length() as f64 - drawn_wait_ms;
            Some((wait, before))
        });
        Self { task_ms: task_ms.max(1), cuts: cuts.collect(), drawn_wait_ms }
    }

    pub fn shortened_waits(&self) -> impl ExactSizeIterator<Item = Interval> {
        self.cuts.iter().map(|&(wait, _)| wait)
    }

    fn drawn_ms(&self, ms: Ms) -> f64 {
        let begun = &self.cuts[..self.cuts.partition_point(|(wait, _)| wait.start < ms)];
        let cut_ms = begun.last().map_or(0.0, |&(wait, before)| {
            let passed = (ms.min(wait.end) - wait.start) as f64;
            before + passed * (1.0 - self.drawn_wait_ms / wait.length() as f64)
        });
        ms as f64 - cut_ms
    }

    pub fn place(&self, ms: Ms) -> f64 {
        WIDTH as f64 * self.drawn_ms(ms.min(self.task_ms)) / self.drawn_ms(self.task_ms)
    }

    pub fn ends(&self, span: Interval) -> (u64, u64) {
        (self.place(span.start).round() as u64, self.place(span.end).round() as u64)
    }
}
