//! Fills the store from the Pi sessions that came before it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use tooltime_core::detect::detect;
use tooltime_core::model::time::{DAY, Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::stored::StoredTrace;
use tooltime_files::config::sessions_dir;
use tooltime_files::scan::{ProjectFilter, Scan, ScanSummary, ScannedTask};
use tooltime_files::store::{StoreError, Writer};
use ts_rs::TS;

use super::history::{History, keep_newest};
use crate::reader::replay_options;
use crate::when;

/// A task that broke off this lately may be running in another Pi, which will store it.
const MAYBE_RUNNING_MS: Ms = 900_000;

/// Where to look for sessions, besides Pi's usual folder.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportRequest {
    /// The running session's folder, which `--session-dir` may have put anywhere.
    session_dir: String,
}

/// What an import did.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    task_count: usize,
    /// The oldest, past `maxTasks`.
    left_out_count: u64,
    skipped_line_count: u64,
}

impl History {
    /// Stores the tasks within retention that began before the first live one, each once.
    pub fn import(&self, request: &ImportRequest) -> Result<Imported, StoreError> {
        let (session_dir, now) = (request.session_dir.as_str(), when::now());
        let (mut stored_ids, mut first_live) = (HashSet::new(), self.first_begun_at.unwrap_or(now));
        self.store.read(Decoder(self.catalog.everything()), u64::MAX, &mut Vec::new(), |_, trace| {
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
            Writer::new(&self.store, &self.session_id)
                .append(traces.iter().map(|trace| StoredTrace::of(trace, &self.catalog)), max_tasks)?;
        }
        Ok(Imported {
            task_count: traces.len(),
            left_out_count: found_count.saturating_sub(max_tasks),
            skipped_line_count: read.skipped_line_count,
        })
    }

    /// Whether `import` would put anything into an empty store.
    pub(super) fn has_earlier_tasks(&self, session_dir: &str) -> bool {
        let (mut has_any, now) = (false, when::now());
        self.read_earlier_tasks(self.first_begun_at.unwrap_or(now), session_dir, now, |_| {
            has_any = true;
            ControlFlow::Break(())
        });
        has_any
    }

    fn read_earlier_tasks(
        &self,
        before: Moment,
        session_dir: &str,
        now: Moment,
        mut sink: impl FnMut(Trace) -> ControlFlow<()>,
    ) -> ScanSummary {
        let environment = &self.config.environment;
        let folders = [sessions_dir(environment, &mut Vec::new()), session_dir.into()];
        let scan = Scan {
            paths: folders.into_iter().filter(|folder| folder.is_dir()).collect(),
            // A folder below has a store of its own.
            project: Some(ProjectFilter::Folder(environment.cwd.clone())),
            since: Some(now.minus(self.config.retention_days * DAY)),
            replay: replay_options(&self.config),
            known: self.catalog.everything().clone(),
        };
        scan.run(&|_, _| {}, |task| {
            let ScannedTask::Replayed(task) = task else { return ControlFlow::Continue(()) };
            let timeline = task.timeline;
            let may_be_running = task.is_open && now.since(timeline.ending.completed_at) < MAYBE_RUNNING_MS;
            if timeline.header.started_at < before && !may_be_running {
                sink(detect(&timeline, &self.config.selection).into_trace(timeline))
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}
