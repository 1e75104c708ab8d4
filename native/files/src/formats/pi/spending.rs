//! What Pi spends outside the turns: on compactions, on keeping the cache warm, and for extensions.
//!
//! It is a task's if it lies between that task's prompt and its last response. Otherwise it gets a trace of its
//! own, which is no task. That trace's id comes from the entry, so live Pi and a replay give it the same one.

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::{Mode, Outcome, Source};
use tooltime_core::record::{Ending, TaskHeader, Timeline, TimelineBuilder};

use super::entry::Entry;
use crate::formats::TaskKey;
use crate::formats::task_id::stable_task_id;

/// What one entry has spent.
pub struct Spending {
    /// There is at least one, and all have the same purpose.
    pub rows: Vec<LedgerRow>,
    pub key: TaskKey,
    id: Id,
}

impl Spending {
    /// An event of JSON mode doesn't say when it came, so that is taken to be `last_known`.
    pub fn of(entry: &Entry<'_>, last_known: Moment) -> Option<Self> {
        let rows = entry.usage_outside_turns();
        let (usage, at) = (rows.first()?.usage, entry.written_at().unwrap_or(last_known));
        let name = entry.id.text().map_or_else(|| format!("{usage:?}"), str::to_owned);
        Some(Self { rows, key: (at, Digest::of(&name)), id: stable_task_id(at, Some(&name)) })
    }

    /// `source` is absent in live Pi.
    pub fn between_tasks(self, session_id: Id, mode: Mode, source: Option<Source>) -> Timeline {
        let at = self.key.0;
        let header =
            TaskHeader { source, between_tasks: true, ..TaskHeader::new(self.id, session_id, at, mode) };
        let mut builder = TimelineBuilder::new(header);
        self.rows.into_iter().for_each(|row| builder.add_usage(row));
        builder.finish(Ending { outcome: Outcome::Completed, completed_at: at, wall_ms: 0 })
    }
}
