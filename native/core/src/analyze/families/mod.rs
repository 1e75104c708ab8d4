//! Counts the time and the usage of a subagent once, when its parent is among the same traces.

mod parents;
mod time;
mod usage;

use std::collections::BTreeMap;

use parents::Parents;
use time::FamilyTimes;
use usage::ChildUsage;

use crate::model::migrate;
use crate::model::task::Task;
use crate::model::time::Moment;

pub(crate) use parents::session_of;
pub use parents::{START_UP_MS, subagent_session_id};

/// Passes a stream of tasks through. It holds back each subagent's, and each that reports a subagent's usage, until
/// all the tasks that ran beside it have been seen. Tasks are priced after it, since it moves usage between them.
#[derive(Default)]
pub struct Families {
    parents: Parents,
    times: FamilyTimes,
    usage: ChildUsage,
    /// By their start.
    held: BTreeMap<Moment, Vec<Task>>,
    /// The subagents' tasks whose parents have not been seen.
    orphans: Vec<Task>,
}

impl Families {
    /// Gives the task back, unless it has to wait.
    pub fn offer(&mut self, mut task: Task) -> Option<Task> {
        migrate::add_ledger(&mut task.trace);
        if !task.between_tasks {
            self.parents.add(&task);
            self.times.add(&task);
        }
        if task.subagent {
            self.usage.add(&task);
        } else if !usage::may_hold_childrens(&task) {
            return Some(task);
        }
        // A case may have been run many times, so which run a subagent is of is known only at the end.
        if task.subagent && (task.case_id.is_some() || !self.parents.find(&task)) {
            self.orphans.push(task);
        } else {
            self.held.entry(task.started_at).or_default().push(task);
        }
        None
    }

    /// The tasks that need wait no longer, now that all which began before this moment have been offered.
    pub fn release_before(&mut self, moment: Moment) -> Vec<Task> {
        let mut released = Vec::new();
        while let Some(first) = self.held.first_entry()
            && first.get().iter().all(|task| task.completed_at < moment)
        {
            let tasks = first.remove();
            released.extend(self.settle(tasks));
        }
        released
    }

    /// The tasks that are still held back.
    pub fn finish(mut self) -> impl Iterator<Item = Task> {
        for task in std::mem::take(&mut self.orphans) {
            self.parents.find(&task);
            self.held.entry(task.started_at).or_default().push(task);
        }
        std::mem::take(&mut self.held).into_values().flat_map(move |tasks| self.settle(tasks))
    }

    /// Of two subagents that worked at once, the one that is settled first gets the time.
    fn settle(&mut self, mut tasks: Vec<Task>) -> Vec<Task> {
        tasks.sort_by(|a, b| (&a.session_id, &a.task_id).cmp(&(&b.session_id, &b.task_id)));
        for task in &mut tasks {
            self.usage.take_out_of(&mut task.trace);
            if let Some(root) = self.parents.root_of(task).filter(|_| task.subagent && !task.between_tasks) {
                task.root_session = Some(root);
                (task.alone_ms, task.recovered_ms) = self.times.add_to_family(task, root);
            }
        }
        tasks
    }
}
