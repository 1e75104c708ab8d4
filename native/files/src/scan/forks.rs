//! Counts a task once, however many forks copied it, without holding every task until the end.
//!
//! Sessions are read in order of their first message. A task that began before the next file's first
//! message can have no copy in that file or any later one, so it is settled.

use std::collections::BTreeMap;

use foldhash::HashSet;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

use crate::formats::{Replayed, TaskKey};

/// At most this many turns and calls are held, and a task takes about as much room as a few of them.
const MAX_STEPS: usize = 60_000;
const STEPS_FOR_A_TASK: usize = 6;

/// The tasks that may yet turn up again in a later file.
#[derive(Default)]
pub struct Unsettled {
    /// Each with the number of its file.
    by_start: BTreeMap<Moment, Vec<(Replayed, usize)>>,
    step_count: usize,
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
        self.step_count += steps_of(&task);
        match copy.map(|index| &mut same_start[index]) {
            Some(copy) if task.rank > copy.0.rank => {
                self.step_count -= steps_of(&std::mem::replace(copy, (task, file)).0)
            }
            Some(_) => self.step_count -= steps_of(&task),
            None => same_start.push((task, file)),
        }
    }

    /// The tasks that began before `moment`, oldest first; all of them if there is no such bound. Then come the
    /// oldest of any that there is no room for, of which the first copy counts and not the longest.
    pub fn settle_before(&mut self, moment: Option<Moment>) -> impl Iterator<Item = Replayed> {
        let oldest = std::iter::from_fn(move || {
            let first = self.by_start.first_entry()?;
            let is_in_order = moment.is_none_or(|moment| *first.key() < moment);
            let tasks = (is_in_order || self.step_count > MAX_STEPS).then(|| first.remove())?;
            self.step_count -= tasks.iter().map(|(task, _)| steps_of(task)).sum::<usize>();
            self.settled.extend(tasks.iter().map(|(task, _)| task.key));
            Some(tasks.into_iter().map(move |(task, _)| Replayed { is_in_order, ..task }))
        });
        oldest.flatten()
    }
}

fn steps_of(replayed: &Replayed) -> usize {
    STEPS_FOR_A_TASK + replayed.task.call_count() as usize + replayed.task.turn_count.unwrap_or(0) as usize
}
