//! A fork, and so a subagent, can begin with a copy of its parent's log, most often stamped with the fork's own time.

use tooltime_core::model::time::{Moment, Ms};

use super::row::{Payload, Subagent};
use crate::formats::draft::DraftTask;

/// The whole copy is written within this of the header, and one task of it within this of its start.
const LONGEST_COPY_MS: Ms = 5_000;
const LONGEST_COPIED_TASK_MS: Ms = 250;
const SECOND: Ms = 1_000;

/// A fork whose first task of its own has not been found yet.
#[derive(Clone)]
pub struct Fork {
    id: String,
    at: Moment,
    /// The rows that are being read are known to be the parent's.
    pub is_in_copy: bool,
}

impl Fork {
    pub fn of(header: &Payload<'_>, at: Moment) -> Option<Self> {
        let spawn = header.source.subagent.and_then(|json| json.fields::<Subagent>().thread_spawn);
        let id = header.id.text().unwrap_or_default();
        (spawn.is_some() || header.forked_from_id.text().is_some()).then(|| Self {
            id: id.to_owned(),
            at,
            is_in_copy: sorts_by_time(id),
        })
    }

    /// Whether a header of this time is part of the copy.
    pub fn has_copied_header(&self, at: Moment) -> bool {
        at.since(self.at) <= LONGEST_COPY_MS
    }

    /// Whether the task that an event starts is the fork's own, if that event can tell.
    pub fn owns(&self, start: &Payload<'_>, at: Moment) -> Option<bool> {
        if let Some(task_id) = start.task_id.text().filter(|&id| sorts_by_time(id) && sorts_by_time(&self.id))
        {
            return Some(task_id >= &*self.id);
        }
        let stated =
            start.started_at.number().and_then(|seconds| Moment::from_epoch_ms(seconds * SECOND as f64));
        match stated.unwrap_or(at) {
            began_at if self.at.since(began_at) > 2 * SECOND => Some(false),
            began_at if began_at.since(self.at) > LONGEST_COPY_MS => Some(true),
            _ => None,
        }
    }

    /// Where nothing else tells, a copy shows in its times: it is older than the fork, or it took no time.
    pub fn has_copied(&self, task: &DraftTask) -> bool {
        let is_at_once = task.offset(task.ended_at) <= LONGEST_COPIED_TASK_MS;
        task.ended_at <= self.at || (is_at_once && task.ended_at.since(self.at) <= LONGEST_COPY_MS)
    }
}

/// Only UUIDs of version 7 do.
fn sorts_by_time(id: &str) -> bool {
    id.get(14..15) == Some("7")
}
