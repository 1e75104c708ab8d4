//! Fills the store from the Pi sessions that came before it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde::Serialize;
use tooltime_core::decode::View;
use tooltime_core::model::time::{DAY, Moment, Ms};
use tooltime_core::model::trace::Trace;

use super::Archive;
use super::archive::keep_newest;
use crate::pi_dirs::sessions_dir;
use crate::scan::{Project, Scan, ScanSummary};
use crate::store::{StoreError, Writer};

/// A task that broke off this lately may be running in another Pi, which will store it.
const MAYBE_RUNNING_MS: Ms = 900_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    task_count: usize,
    /// The oldest, past `maxTasks`.
    left_out_count: u64,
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

        let (max_tasks, mut found_count) = (self.config.max_tasks, 0_u64);
        let mut traces = Vec::new();
        let read = self.read_earlier_tasks(first_live, session_dir, now, |trace| {
            found_count += 1;
            traces.push(trace);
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
        Ok(Imported {
            task_count: traces.len(),
            left_out_count: found_count.saturating_sub(max_tasks),
            skipped_line_count: read.skipped_line_count,
        })
    }

    /// Whether `import` would put anything into an empty store.
    pub(super) fn has_earlier_tasks(&self, session_dir: Option<&str>, now: Moment) -> bool {
        let mut has_any = false;
        self.read_earlier_tasks(self.first_begun_at.unwrap_or(now), session_dir, now, |_| {
            has_any = true;
            ControlFlow::Break(())
        });
        has_any
    }

    /// `session_dir` is the running session's folder, which `--session-dir` may have put anywhere.
    fn read_earlier_tasks(
        &self,
        before: Moment,
        session_dir: Option<&str>,
        now: Moment,
        mut sink: impl FnMut(Trace) -> ControlFlow<()>,
    ) -> ScanSummary {
        let surroundings = &self.config.surroundings;
        let folders = [Some(sessions_dir(surroundings, &mut Vec::new())), session_dir.map(Into::into)];
        let scan = Scan {
            paths: folders.into_iter().flatten().filter(|folder| folder.is_dir()).collect(),
            // A folder below has a store of its own.
            project: Some(Project::Folder(surroundings.cwd.clone())),
            since: Some(now.minus(self.config.retention_days * DAY)),
            replay: self.config.replay_options(),
            view: View::full(self.registry),
        };
        scan.run(&|_, _| {}, |task| {
            let may_be_running = task.is_open && now.since(task.trace.completed_at) < MAYBE_RUNNING_MS;
            if task.trace.started_at < before && !may_be_running {
                sink(task.trace)
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}
