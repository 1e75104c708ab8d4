//! What a page keeps of a stream of traces. It doesn't grow with their number.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::analyze::{Analysis, Totals};
use crate::model::trace::Trace;

const MAX_DAYS: usize = 90;
const MAX_TASKS: usize = 10;

pub struct Digest {
    pub analysis: Analysis,
    pub(super) zone: TimeZone,
    /// The latest days on which a task began.
    pub(super) days: BTreeMap<Date, Totals>,
    /// The tasks with the most tool time, in that order.
    pub(super) costliest: Vec<Trace>,
}

impl Digest {
    pub fn new(zone: TimeZone) -> Self {
        Self { analysis: Analysis::default(), zone, days: BTreeMap::new(), costliest: Vec::new() }
    }

    pub fn add(&mut self, trace: &Trace) {
        self.analysis.add(trace);

        self.days.entry(self.zone.to_datetime(trace.started_at.timestamp()).date()).or_default().add(trace);
        if self.days.len() > MAX_DAYS {
            self.days.pop_first();
        }

        let rank = |trace: &Trace| (Reverse(trace.tool_wall_ms), trace.started_at);
        let place = self.costliest.partition_point(|kept| rank(kept) <= rank(trace));
        if place < MAX_TASKS && !trace.calls.is_empty() {
            self.costliest.insert(place, trace.clone());
            self.costliest.truncate(MAX_TASKS);
        }
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.analysis.totals.task_count > 0
    }
}
