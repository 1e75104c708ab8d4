//! Counts a task once, however many forks copied it, without holding every task until the end.
//!
//! Sessions are read in order of their first message. A task that began before the next file's first
//! message can have no copy in that file or any later one, so it is settled.

use std::collections::{BTreeMap, HashSet};

use tooltime_core::model::time::Moment;

use crate::formats::{Replayed, TaskKey};

/// The tasks that may yet turn up again in a later file.
#[derive(Default)]
pub struct ForkLedger {
    unsettled: BTreeMap<Moment, Vec<Replayed>>,
    /// In case a clock stepped back, and a copy turns up after all.
    settled: HashSet<TaskKey>,
}

impl ForkLedger {
    pub fn offer(&mut self, task: Replayed) {
        if self.settled.contains(&task.key) {
            return;
        }
        let same_start = self.unsettled.entry(task.key.0).or_insert_with(|| Vec::with_capacity(1));
        match same_start.iter_mut().find(|copy| copy.key == task.key) {
            Some(copy) if task.rank > copy.rank => *copy = task,
            Some(_) => {}
            None => same_start.push(task),
        }
    }

    /// The tasks that began before `moment`, oldest first; all of them if there is no such bound.
    pub fn settle_before(&mut self, moment: Option<Moment>) -> impl Iterator<Item = Replayed> {
        let later = moment.map(|moment| self.unsettled.split_off(&moment)).unwrap_or_default();
        let earlier = std::mem::replace(&mut self.unsettled, later);
        earlier.into_values().flatten().inspect(|task| {
            self.settled.insert(task.key);
        })
    }
}
