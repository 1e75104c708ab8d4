//! Fills the store from the Pi sessions that came before it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde::Serialize;
use tooltime_core::decode::View;
use tooltime_core::time::{DAY, Moment};

use super::Archive;
use super::archive::keep_newest;
use crate::pi_dirs::sessions_dir;
use crate::scan::Scan;
use crate::store::{StoreError, Writer};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    task_count: usize,
    skipped_line_count: u64,
}

impl Archive {
    /// Stores the tasks within retention that began before the first live one, each once.
    pub fn import(&self, session_dir: Option<&str>, now: Moment) -> Result<Imported, StoreError> {
        let (mut stored_ids, mut first_live) = (HashSet::new(), self.first_begun_at.unwrap_or(now));
        self.store.read(&View::full(self.registry), u64::MAX, &mut Vec::new(), |_, trace| {
            if trace.source.is_none() {
                first_live = first_live.min(trace.started_at);
            }
            stored_ids.insert(trace.task_id);
        });

        let max_tasks = self.config.max_tasks;
        let mut traces = Vec::new();
        let read = self.earlier_sessions(session_dir, now).run(&|_, _| {}, |task| {
            traces.extend((task.trace.started_at < first_live).then_some(task.trace));
            if traces.len() as u64 > 2 * max_tasks {
                keep_newest(&mut traces, max_tasks);
            }
            ControlFlow::Continue(())
        });
        keep_newest(&mut traces, max_tasks);
        traces.retain(|trace| !stored_ids.contains(&trace.task_id));
        if !traces.is_empty() {
            // In a file of their own, they can't push this session's traces out of its file.
            Writer::new(&self.store, &self.session_id).append(&traces, max_tasks)?;
        }
        Ok(Imported { task_count: traces.len(), skipped_line_count: read.skipped_line_count })
    }

    /// Whether `import` would have a session to read.
    pub(super) fn has_earlier_sessions(&self, session_dir: Option<&str>, now: Moment) -> bool {
        self.earlier_sessions(session_dir, now).has_sessions()
    }

    /// `session_dir` is the running session's folder, which `--session-dir` may have put anywhere.
    fn earlier_sessions(&self, session_dir: Option<&str>, now: Moment) -> Scan {
        let surroundings = &self.config.surroundings;
        let folders = [Some(sessions_dir(surroundings, &mut Vec::new())), session_dir.map(Into::into)];
        Scan {
            paths: folders.into_iter().flatten().filter(|folder| folder.is_dir()).collect(),
            project: Some(surroundings.cwd.clone()),
            since: Some(now.minus(self.config.retention_days * DAY)),
            replay: self.config.replay_options(),
            view: View::full(self.registry),
        }
    }
}
