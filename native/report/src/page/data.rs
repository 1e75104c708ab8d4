//! What a page keeps of a stream of traces. It doesn't grow with their number.

use tooltime_core::analyze::Analysis;
use tooltime_core::model::trace::Trace;

use super::history::History;
use super::shortlist::Shortlist;
use super::task::Task;
use crate::Context;
use crate::Words;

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
    pub(super) history: History,
    pub(super) shortlist: Shortlist,
}

impl PageData {
    pub fn new(context: Context) -> Self {
        Self {
            analysis: Analysis::default(),
            with_commands: false,
            skipped_line_count: 0,
            warnings: Vec::new(),
            notes: Vec::new(),
            context,
            history: History::default(),
            shortlist: Shortlist::default(),
        }
    }

    pub fn add(&mut self, trace: &Trace, words: &Words<'_>) {
        self.analysis.add(trace);
        self.history.add(trace, &self.context.zone);
        self.shortlist.offer(trace, || Task::new(trace, self.with_commands.then_some(words)));
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.analysis.totals.task_count > 0
    }
}
