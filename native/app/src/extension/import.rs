//! Fills the store with the tasks that Pi's session files have and it lacks.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::model::count::{count, counted};
use tooltime_core::model::time::{DAY, Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Mode, Source};
use tooltime_core::wire::Decoder;
use tooltime_files::config::{likely_session_files, sessions_dir};
use tooltime_files::formats::{Details, ReplayOptions, Replayed};
use tooltime_files::scan::{ProjectFilter, Scan, ScanSummary, ScannedTask, SeenTasks, TaskIdentity};
use tooltime_files::store::{Claimant, StoreError, Writer};
use ts_rs::TS;

use super::history::{History, keep_newest};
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

/// Why a task of Pi's sessions is not imported.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exclusion {
    Stored,
    ModeOff,
    TooOld,
    MaybeRunning,
    PastMaxTasks,
}

/// What decides whether a task is imported.
struct Criteria {
    now: Moment,
    since: Moment,
    claimants: HashMap<String, Claimant>,
    /// The recorded tasks, and the replayed ones that have been asked about.
    seen: SeenTasks,
    /// When the tasks that ran under `off` had subagents at work. A child that loaded no extensions has no
    /// mode in its own session.
    subagent_calls_while_off: Vec<RangeInclusive<Moment>>,
}

impl Criteria {
    fn exclusion(&mut self, task: &Replayed) -> Option<Exclusion> {
        let (header, completed_at) = (&task.task.trace, task.task.completed_at);
        let may_be_running = match self.claimants.get(header.session_id.as_str()) {
            Some(claimant) => *claimant == Claimant::Running,
            None => self.now.since(completed_at) < MAYBE_RUNNING_MS,
        };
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

fn task_count(traces: &[Trace]) -> u64 {
    traces.iter().filter(|trace| !trace.between_tasks).count() as u64
}

impl History {
    /// Stores the newest `maxTasks` of the tasks that were never recorded, each once.
    pub fn import(&self, request: &ImportRequest) -> Result<Imported, StoreError> {
        let (mut criteria, mut imported_ids) = (self.criteria(), HashSet::new());
        self.store.read(Decoder(self.catalog.everything()), u64::MAX, &mut Vec::new(), |_, trace| {
            if trace.source.is_none() {
                criteria.seen.insert(TaskIdentity::of(&trace));
            } else {
                imported_ids.insert(trace.task_id);
            }
        });

        let folders =
            [sessions_dir(&self.config.environment, &mut Vec::new()), PathBuf::from(&request.session_dir)];
        let folders = folders.into_iter().filter(|folder| folder.is_dir()).collect();
        let (max_tasks, mut wanted_count) = (self.config.max_tasks, 0_u64);
        let (mut traces, mut excluded) = (Vec::new(), HashMap::new());
        let read = self.replay(folders, |task| {
            if let Some(exclusion) = criteria.exclusion(&task) {
                *excluded.entry(exclusion).or_default() += task.task.count();
            } else {
                wanted_count += 1;
                traces.push(task.task.trace);
                if traces.len() as u64 > 2 * max_tasks {
                    keep_newest(&mut traces, max_tasks);
                }
            }
            ControlFlow::Continue(())
        });
        // Those imported earlier count towards the limit, or each import would reach further back.
        keep_newest(&mut traces, max_tasks);
        excluded.insert(Exclusion::PastMaxTasks, wanted_count.saturating_sub(max_tasks));
        let within_limit = task_count(&traces);
        traces.retain(|trace| !imported_ids.contains(&trace.task_id));
        *excluded.entry(Exclusion::Stored).or_default() += within_limit - task_count(&traces);

        if !traces.is_empty() {
            Writer::import(&self.store, &self.session_id, &traces)?;
            self.note_retention()?;
        }
        Ok(Imported { lines: self.import_in_words(task_count(&traces), &excluded, &read) })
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
        let retention = format!("Left out, as older than retentionDays ({})", self.config.retention_days);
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
        let since = now.minus(self.config.retention_days * DAY);
        Criteria {
            now,
            since,
            claimants: self.store.claimants(),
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
