//! Counts a task once, however many forks copied it, without holding every task until the end.
//!
//! Sessions are read in order of their first message. A task that began before the next file's first
//! message can have no copy in that file or any later one, so it is settled.

use std::collections::{BTreeMap, HashSet};

use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

use crate::formats::{Replayed, TaskKey};

/// The tasks that may yet turn up again in a later file.
#[derive(Default)]
pub struct Unsettled {
    /// Each with the number of its file.
    by_start: BTreeMap<Moment, Vec<(Replayed, usize)>>,
    /// In case a clock stepped back, and a copy turns up after all.
    settled: HashSet<TaskKey>,
}

impl Unsettled {
    pub fn offer(&mut self, task: Replayed, file: usize) {
        if self.settled.contains(&task.key) {
            return;
        }
        let same_start = self.by_start.entry(task.key.0).or_insert_with(|| Vec::with_capacity(1));
        // The output of `pi --mode json` lacks the ids that its session file has, so their keys differ.
        let session_id = &task.task.session_id;
        let is_same_run = |(other, its_file): &(Replayed, usize)| {
            *its_file != file
                && (&other.task.session_id, other.task.between_tasks) == (session_id, task.task.between_tasks)
                && *session_id != Id::LEGACY_SESSION
        };
        let copy = (same_start.iter().position(|(other, _)| other.key == task.key))
            .or_else(|| same_start.iter().position(is_same_run));
        match copy.map(|index| &mut same_start[index]) {
            Some(copy) if task.rank > copy.0.rank => *copy = (task, file),
            Some(_) => {}
            None => same_start.push((task, file)),
        }
    }

    /// The tasks that began before `moment`, oldest first; all of them if there is no such bound.
    pub fn settle_before(&mut self, moment: Option<Moment>) -> impl Iterator<Item = Replayed> {
        let later = moment.map(|moment| self.by_start.split_off(&moment)).unwrap_or_default();
        let earlier = std::mem::replace(&mut self.by_start, later);
        earlier.into_values().flatten().map(|(task, _)| task).inspect(|task| {
            self.settled.insert(task.key);
        })
    }
}
