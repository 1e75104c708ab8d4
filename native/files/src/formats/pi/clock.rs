//! Turns the wall-clock times of a session file into offsets from the start of a task.
//!
//! The wall clock can be set back. Pi's `durationMs` comes from a clock that can't, so where the two disagree the
//! task's clock is corrected.

use tooltime_core::model::time::{DAY, Moment, Ms};

/// Pi reads its two clocks at slightly different points, so they may differ by this much for no reason.
const SLACK_MS: Ms = 1_000;

/// The clock of one task.
pub struct Clock {
    /// The wall-clock time that now stands for offset 0.
    origin_ms: i64,
}

impl Clock {
    pub fn new(started_at: Moment) -> Self {
        Self { origin_ms: started_at.epoch_ms() }
    }

    pub fn offset(&self, at: Moment) -> Ms {
        (at.epoch_ms() - self.origin_ms).max(0) as Ms
    }

    /// The offset of something that can't have come before `earliest`. If it seems to, the wall clock was set
    /// back, and this clock goes on from `earliest`.
    pub fn place(&mut self, at: Moment, earliest: Ms) -> Ms {
        let origin_ms = at.epoch_ms().saturating_sub_unsigned(earliest);
        if origin_ms.saturating_add_unsigned(SLACK_MS) < self.origin_ms {
            self.origin_ms = origin_ms;
        }
        self.offset(at)
    }
}

/// Whether `at` lies clearly before something that was written earlier.
pub fn steps_back(at: Moment, from: Moment) -> bool {
    from.since(at) > SLACK_MS
}

/// How far a duration may move the clock. One of more than a day is more likely damage than proof.
pub fn proven_ms(duration_ms: Option<Ms>) -> Ms {
    duration_ms.filter(|&ms| ms <= DAY).unwrap_or(0)
}
