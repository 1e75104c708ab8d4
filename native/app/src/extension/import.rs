//! Fills the store with the tasks that Pi's session files have and it lacks.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::model::count::{count, counted};
use tooltime_core::model::time::{DAY, Moment, Ms};
use tooltime_core::model::vocabulary::{Mode, Source};
use tooltime_core::wire::Decoder;
use tooltime_files::config::{likely_session_files, sessions_dir};
use tooltime_files::formats::{Details, ReplayOptions, Replayed};
use tooltime_files::scan::{ProjectFilter, Scan, ScanSummary, ScannedTask, SeenTasks, TaskIdentity};
use tooltime_files::store::{Gap, GapCause, StoreError};
use ts_rs::TS;

use super::History;
use super::intake::{Exclusion, Intake};
use crate::when;

/// A task that broke off this lately, and that nobody has claimed, may be running in a Pi without Tooltime.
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
pub struct Imported {
    /// How many tasks it took, and why it took no others.
    lines: Vec<String>,
}

/// What decides whether a task is imported.
struct Criteria {
    now: Moment,
    since: Moment,
    /// These two hold the ids of sessions. One that was resumed after a crash is in both.
    running: HashSet<String>,
    crashed: HashSet<String>,
    /// The recorded tasks, and the replayed ones that have been asked about.
    seen: SeenTasks,
    /// When the tasks that ran under `off` had subagents at work. A child that loaded no extensions has no
    /// mode in its own session.
    subagent_calls_while_off: Vec<RangeInclusive<Moment>>,
}

impl Criteria {
    fn exclusion(&mut self, task: &Replayed) -> Option<Exclusion> {
        let (header, completed_at) = (&task.task.trace, task.task.completed_at);
        let session_id = header.session_id.as_str();
        let may_be_running = self.running.contains(session_id)
            || (!self.crashed.contains(session_id) && self.now.since(completed_at) < MAYBE_RUNNING_MS);
        let is_child_of_off = header.subagent
            && self.subagent_calls_while_off.iter().any(|call| call.contains(&header.started_at));
        if task.mode_in_log == Some(Mode::Off) || is_child_of_off {
            self.subagent_calls_while_off.extend_from_slice(&task.relatives.subagent_calls);
            Some(Exclusion::ModeOff)
        } else if !self.seen.insert(TaskIdentity::of(&task.task)) {
            Some(Exclusion::Stored)
        } else if completed_at < self.since {
            Some(Exclusion::TooOld)
        } else {
            (task.is_open && may_be_running).then_some(Exclusion::MaybeRunning)
        }
    }
}

impl History {
    /// Stores the tasks that were never recorded, each once.
    pub fn import(&self, request: &ImportRequest) -> Result<Imported, StoreError> {
        self.store.note_crashes();
        let gaps = self.store.gaps(false);
        let (mut criteria, mut stored_ids) = (self.criteria(), HashSet::new());
        let decoder = Decoder(self.catalog.everything());
        self.store.read(decoder, Moment::EARLIEST, u64::MAX, &mut Vec::new(), |trace| {
            if trace.source.is_none() {
                criteria.seen.insert(TaskIdentity::of(&trace));
            } else {
                stored_ids.insert(trace.task_id);
            }
        });

        let folders =
            [sessions_dir(&self.config.environment, &mut Vec::new()), PathBuf::from(&request.session_dir)];
        let folders = folders.into_iter().filter(|folder| folder.is_dir()).collect();
        let mut intake = Intake::new(self, stored_ids);
        let mut outcome = Ok(());
        let read = self.replay(folders, |task| {
            match criteria.exclusion(&task) {
                Some(exclusion) => intake.exclude(&task.task, exclusion),
                None => outcome = intake.offer(task.task.trace),
            }
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.and_then(|()| intake.write())?;

        let filled = gaps.iter().filter(|gap| matches!(gap.cause, GapCause::Import | GapCause::Crash));
        filled.for_each(|gap| self.store.forget_gap(gap));
        if let Some(until) = intake.cut_until {
            self.store.note_gap(&Gap::across_sessions(GapCause::Import, until))?;
        }
        if intake.taken_count > 0 {
            self.note_retention()?;
        }
        Ok(Imported { lines: self.import_in_words(intake.taken_count, &intake.excluded, &read) })
    }

    fn import_in_words(
        &self,
        taken: u64,
        excluded: &HashMap<Exclusion, u64>,
        read: &ScanSummary,
    ) -> Vec<String> {
        let mut lines = vec![match (taken, read.replayed_count) {
            (0, 0) => "Nothing to import: Pi has no session with a task in this folder.".to_owned(),
            (0, _) => "Nothing to import.".to_owned(),
            _ => format!("Imported {}. See /tooltime report and /tooltime prompt.", counted(taken, "task")),
        }];
        let retention = format!(
            "Left out, as older than retentionDays ({})",
            self.config.retention_days.unwrap_or_default()
        );
        let reasons = [
            (Exclusion::Stored, "Already in the store"),
            (Exclusion::PastMaxTasks, "Older tasks left out, past maxTasks"),
            (Exclusion::TooOld, &retention),
            (Exclusion::ModeOff, "Left out, as they ran under /tooltime mode off"),
            (Exclusion::MaybeRunning, "Left for later, as they may still be running"),
        ];
        let counts =
            reasons.map(|(exclusion, reason)| (reason, excluded.get(&exclusion).copied().unwrap_or(0)));
        let counts = counts.into_iter().chain([("Damaged lines skipped", read.skipped_line_count)]);
        lines.extend(counts.filter(|&(_, n)| n > 0).map(|(reason, n)| format!("{reason}: {}.", count(n))));
        lines
    }

    /// Whether `import` would put anything into an empty store. To be instant however many sessions there
    /// are, it looks only at the few files that are most likely to show it.
    pub(super) fn has_earlier_tasks(&self, session_dir: &str) -> bool {
        let mut criteria = self.criteria();
        let mut files = likely_session_files(&self.config.environment, session_dir.as_ref(), criteria.since);
        let mut has_any = false;
        // Mostly the first file settles it, and a scan reads ahead. But each scan also starts threads.
        for batch_size in [1, 8, usize::MAX] {
            self.replay(files.by_ref().take(batch_size).collect(), |task| {
                has_any = criteria.exclusion(&task).is_none();
                if has_any { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if has_any {
                break;
            }
        }
        has_any
    }

    fn criteria(&self) -> Criteria {
        let now = when::now();
        let since = self.config.retention_days.map_or(Moment::EARLIEST, |days| now.minus(days * DAY));
        let crashes = self.store.gaps(false).into_iter().filter(|gap| gap.cause == GapCause::Crash);
        Criteria {
            now,
            since,
            running: self.store.running_sessions(),
            crashed: crashes.map(|gap| gap.session_id).collect(),
            seen: SeenTasks::default(),
            subagent_calls_while_off: Vec::new(),
        }
    }

    fn replay(&self, paths: Vec<PathBuf>, mut sink: impl FnMut(Replayed) -> ControlFlow<()>) -> ScanSummary {
        let scan = Scan {
            paths,
            // A folder below has a store of its own.
            project: Some(ProjectFilter::Folder(self.config.environment.cwd.clone())),
            since: None,
            replay: ReplayOptions::new(&self.config, Details { fingerprints: true, ..Details::default() }),
            known: self.catalog.everything().clone(),
        };
        scan.run(&|_, _| {}, |task| match task {
            ScannedTask::Replayed(task) if task.task.source == Some(Source::PiSession) => sink(*task),
            _ => ControlFlow::Continue(()),
        })
    }
}
