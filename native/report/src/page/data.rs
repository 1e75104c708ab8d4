//! What a page keeps of a stream of traces. It doesn't grow with their number.

use tooltime_core::analyze::shortlist::Shortlist;
use tooltime_core::analyze::{Analysis, Trend};
use tooltime_core::model::task::Task;

use super::task::ListedTask;
use crate::Context;

/// All that a page is made from.
pub struct PageData {
    pub analysis: Analysis,
    /// Whether the user has asked for prompts, commands, paths and ids. If not, none is kept or shown.
    pub with_commands: bool,
    pub skipped_line_count: u64,
    /// The scan's warnings. They name files, so without `with_commands` the page only counts them.
    pub warnings: Vec<String>,
    /// Anything else that a reader must know of the input, in words that name no file.
    pub notes: Vec<String>,
    pub(super) context: Context,
    pub(super) trend: Trend,
    pub(super) shortlist: Shortlist<ListedTask>,
}

impl PageData {
    pub fn new(context: Context, with_commands: bool) -> Self {
        Self {
            analysis: Analysis::default(),
            with_commands,
            skipped_line_count: 0,
            warnings: Vec::new(),
            notes: Vec::new(),
            context,
            trend: Trend::default(),
            shortlist: Shortlist::new(if with_commands {
                ListedTask::with_text
            } else {
                ListedTask::without_text
            }),
        }
    }

    pub fn add(&mut self, task: &Task) {
        self.analysis.add(task);
        self.trend.add(task, &self.context.zone);
        self.shortlist.add(task);
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.analysis.totals.task_count > 0
    }
}
