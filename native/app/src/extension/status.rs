//! The facts behind `/tooltime status`, some of which the extension also acts on.

use serde::{Deserialize, Serialize};
use tooltime_core::coach::Thresholds;
use tooltime_core::model::names::SetId;
use tooltime_core::model::time::Ms;
use tooltime_core::model::vocabulary::Mode;
use tooltime_files::config::{Config, FileState, Layer, Remote};
use ts_rs::TS;

use super::History;
use crate::gaps;

/// A config, as far as JavaScript needs it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    mode: Mode,
    mode_layer: Layer,
    retention_days: Option<u64>,
    max_tasks: Option<u64>,
    max_calls_per_task: u64,
    slow_call_ms: Ms,
    detector_sets: Vec<SetId>,
    detector_modules: Vec<String>,
    thresholds: Thresholds,
    coach_holdout_percent: u64,
    remote: Remote,
    /// Each file that was looked for, with what came of it.
    files: Vec<String>,
    warnings: Vec<String>,
}

impl Settings {
    pub fn of(config: &Config) -> Self {
        let words = |state| match state {
            FileState::Missing => "not there",
            FileState::Read => "read",
            FileState::Malformed => "ignored",
            FileState::Untrusted => "not read: the project isn't trusted",
        };
        Self {
            mode: config.mode,
            mode_layer: config.mode_layer,
            retention_days: config.retention_days,
            max_tasks: config.max_tasks,
            max_calls_per_task: config.limits.max_calls,
            slow_call_ms: config.limits.slow_call_ms,
            detector_sets: config.selection.ids(),
            detector_modules: config.detector_modules.iter().map(|path| path.display().to_string()).collect(),
            thresholds: config.thresholds,
            coach_holdout_percent: config.coach_holdout_percent,
            remote: config.remote.clone(),
            files: config
                .files
                .iter()
                .map(|(path, state)| format!("{} ({})", path.display(), words(*state)))
                .collect(),
            warnings: config.warnings.clone(),
        }
    }
}

/// What only the extension knows.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StatusRequest {
    /// The running session's folder.
    session_dir: String,
}

/// The state of the store.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SessionStatus")]
pub struct Status {
    store: String,
    task_count: usize,
    dropped_call_count: u64,
    /// Whether the store holds more than the `task_count` that Coach Mode goes by.
    has_older_tasks: bool,
    import_hint: Option<String>,
}

impl History {
    pub fn status(&self, request: &StatusRequest) -> Status {
        let traces = self.traces();
        Status {
            store: self.store.project_dir().to_string_lossy().into_owned(),
            task_count: traces.len(),
            dropped_call_count: traces
                .iter()
                .fold(0, |sum, trace| trace.dropped_call_count.saturating_add(sum)),
            has_older_tasks: self.is_evidence_partial(),
            import_hint: gaps::crashes_in_words(&self.store.gaps(false))
                .or_else(|| self.import_hint(traces.len(), &request.session_dir).map(str::to_owned)),
        }
    }

    /// Someone who has just erased the store doesn't want it filled again.
    pub(super) fn import_hint(&self, task_count: usize, session_dir: &str) -> Option<&'static str> {
        (task_count == 0 && !self.was_erased() && self.has_earlier_tasks(session_dir))
            .then_some("This project has earlier Pi sessions: /tooltime import reads them in.")
    }
}
