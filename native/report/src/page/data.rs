//! What a page keeps of a stream of traces. It doesn't grow with their number.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;

use tooltime_core::analyze::{Analysis, Totals};
use tooltime_core::model::trace::Trace;

use crate::Context;

const MAX_DAYS: usize = 90;
const MAX_TASKS: usize = 10;

/// What a log says of a task in its own words.
#[derive(Default)]
pub struct Words<'a> {
    pub project: Option<&'a str>,
    pub prompt: Option<&'a str>,
    /// Each call's command, path or description, in order of sequence from 1.
    pub labels: Vec<&'a str>,
}

/// All that a page is made from.
pub struct PageData {
    pub analysis: Analysis,
    /// Whether the user has asked for prompts, commands, paths and ids. If not, none is kept or shown.
    pub with_commands: bool,
    pub skipped_line_count: u64,
    /// The scan's warnings. They name files, so without `with_commands` the page only counts them.
    pub warnings: Vec<String>,
    pub(super) context: Context,
    /// The latest days on which a task began.
    pub(super) days: BTreeMap<Date, Totals>,
    /// The tasks with the most tool time, in that order.
    pub(super) costliest: Vec<Trace>,
}

impl PageData {
    pub fn new(context: Context) -> Self {
        Self {
            analysis: Analysis::default(),
            with_commands: false,
            skipped_line_count: 0,
            warnings: Vec::new(),
            context,
            days: BTreeMap::new(),
            costliest: Vec::new(),
        }
    }

    pub fn add(&mut self, trace: &Trace, _words: &Words<'_>) {
        self.analysis.add(trace);

        self.days
            .entry(self.context.zone.to_datetime(trace.started_at.timestamp()).date())
            .or_default()
            .add(trace);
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
