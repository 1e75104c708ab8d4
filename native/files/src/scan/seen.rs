//! Counts a task once, however many files hold it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::Id;
use tooltime_core::model::trace::Trace;

/// The tasks that have been counted so far. It keeps a few dozen bytes for each, and never the task.
///
/// Two traces are one task when their task ids, session ids and times are equal. A live trace and a
/// replayed task share no id, so they are one task when they overlap in one session. What was spent between
/// tasks has one id wherever it is found.
#[derive(Default)]
pub struct SeenTasks {
    keys: HashSet<Digest>,
    /// A number for each session, because a digest has no order.
    sessions: HashMap<Digest, usize>,
    live: Periods,
    replayed: Periods,
}

/// What tells a task from every other.
#[derive(Clone, Copy)]
pub struct TaskIdentity {
    pub(super) key: Digest,
    /// An envelope has none, nor has a log that lost its header.
    pub(super) session: Option<Digest>,
    pub(super) is_live: bool,
    start: i64,
    end: i64,
}

impl TaskIdentity {
    pub fn of(trace: &Trace) -> Self {
        let Trace { task_id, session_id, started_at, completed_at, .. } = trace;
        let is_live = trace.source.is_none() && !trace.between_tasks;
        // An envelope has no ids, so its figures stand in for them.
        let figures = (*task_id == Id::LEGACY_TASK).then_some((
            trace.mode,
            trace.outcome,
            trace.tool_call_ms,
            trace.calls.len(),
        ));
        let key = match is_live {
            _ if trace.between_tasks => Digest::of(task_id),
            true => Digest::of((task_id, session_id, started_at, completed_at, figures)),
            // The end moves when the log was first read in the middle of the task.
            false => Digest::of((task_id, session_id, started_at)),
        };
        let start = started_at.epoch_ms();
        Self {
            key,
            session: (*session_id != Id::LEGACY_SESSION && !trace.between_tasks)
                .then(|| Digest::of(session_id)),
            is_live,
            start,
            // The length is the greater if the clock stepped back.
            end: completed_at.epoch_ms().max(start.saturating_add_unsigned(trace.task_wall_ms)),
        }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.session.is_some()
            && self.session == other.session
            && self.start < other.end
            && other.start < self.end
    }
}

impl SeenTasks {
    /// Counts a task, and says whether it is new. Of two copies the first counts, unless the other has been
    /// [announced](Self::announce).
    pub fn insert(&mut self, task: TaskIdentity) -> bool {
        if !self.keys.insert(task.key) {
            return false;
        }
        let Some(session) = self.session_of(task) else { return true };
        if task.is_live {
            self.live.add(session, task);
            return !self.replayed.overlap(session, task);
        }
        let is_new = !self.live.overlap(session, task);
        if is_new {
            self.replayed.add(session, task);
        }
        is_new
    }

    /// Tells of a live trace that is yet to be inserted, so that a replay of its task yields to it.
    pub fn announce(&mut self, task: TaskIdentity) {
        if let Some(session) = self.session_of(task).filter(|_| task.is_live) {
            self.live.add(session, task);
        }
    }

    fn session_of(&mut self, task: TaskIdentity) -> Option<usize> {
        let next = self.sessions.len();
        Some(*self.sessions.entry(task.session?).or_insert(next))
    }
}

/// When tasks ran: the end of each period, by its session and start. No two of one session overlap.
#[derive(Default)]
struct Periods(BTreeMap<(usize, i64), i64>);

impl Periods {
    fn last_overlapping(&self, session: usize, start: i64, end: i64) -> Option<(i64, i64)> {
        let (&(_, its_start), &its_end) = self.0.range((session, i64::MIN)..(session, end)).next_back()?;
        (its_end > start).then_some((its_start, its_end))
    }

    fn overlap(&self, session: usize, task: TaskIdentity) -> bool {
        self.last_overlapping(session, task.start, task.end).is_some()
    }

    fn add(&mut self, session: usize, TaskIdentity { mut start, mut end, .. }: TaskIdentity) {
        while let Some((its_start, its_end)) = self.last_overlapping(session, start, end) {
            self.0.remove(&(session, its_start));
            (start, end) = (start.min(its_start), end.max(its_end));
        }
        let kept_end = self.0.entry((session, start)).or_insert(end);
        *kept_end = end.max(*kept_end);
    }
}
