//! Writes an import to the store as it is read, and counts what it leaves out.

use std::collections::{HashMap, HashSet};

use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_files::store::{StoreError, Writer};

use super::history::{History, keep_newest};

/// Without `maxTasks`, no more traces than this wait in memory to be sorted and stored.
const BATCH_TRACES: usize = 500;

/// Why a task of Pi's sessions is not imported.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exclusion {
    Stored,
    ModeOff,
    TooOld,
    MaybeRunning,
    PastMaxTasks,
}

/// The tasks of one import, on their way into the store.
pub struct Intake<'a> {
    history: &'a History,
    writer: Writer,
    /// The ids of those that earlier imports took.
    stored_ids: HashSet<Id>,
    waiting: Vec<Trace>,
    /// When the last that was written ended.
    written_until: Moment,
    pub taken_count: u64,
    pub excluded: HashMap<Exclusion, u64>,
    /// When the latest task ended that a setting has kept out.
    pub cut_until: Option<Moment>,
}

impl<'a> Intake<'a> {
    pub fn new(history: &'a History, stored_ids: HashSet<Id>) -> Self {
        Self {
            history,
            writer: Writer::new(&history.store, &history.session_id),
            stored_ids,
            waiting: Vec::new(),
            written_until: Moment::EARLIEST,
            taken_count: 0,
            excluded: HashMap::new(),
            cut_until: None,
        }
    }

    pub fn exclude(&mut self, trace: &Trace, exclusion: Exclusion) {
        let exclusion = if self.stored_ids.contains(&trace.task_id) { Exclusion::Stored } else { exclusion };
        *self.excluded.entry(exclusion).or_default() += u64::from(!trace.between_tasks);
        if matches!(exclusion, Exclusion::TooOld | Exclusion::PastMaxTasks) {
            self.cut_until = self.cut_until.max(Some(trace.completed_at));
        }
    }

    pub fn offer(&mut self, trace: Trace) -> Result<(), StoreError> {
        self.waiting.push(trace);
        match self.history.config.max_tasks {
            Some(_) if self.waiting.len().is_multiple_of(BATCH_TRACES) => self.sort_and_limit(),
            None if self.waiting.len() == BATCH_TRACES => self.write()?,
            _ => {}
        }
        Ok(())
    }

    /// Those imported earlier count towards the limit, or each import would reach further back.
    fn sort_and_limit(&mut self) {
        for trace in keep_newest(&mut self.waiting, self.history.config.max_tasks.unwrap_or(u64::MAX)) {
            self.exclude(&trace, Exclusion::PastMaxTasks);
        }
    }

    pub fn write(&mut self) -> Result<(), StoreError> {
        self.sort_and_limit();
        for trace in std::mem::take(&mut self.waiting) {
            if self.stored_ids.contains(&trace.task_id) {
                self.exclude(&trace, Exclusion::Stored);
                continue;
            }
            // Sessions overlap, so a batch can begin before the last one ended.
            self.written_until = self.written_until.max(trace.completed_at);
            self.writer.import(&trace, self.written_until)?;
            self.taken_count += u64::from(!trace.between_tasks);
        }
        Ok(())
    }
}
