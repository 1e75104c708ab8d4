//! All that the Pi extension keeps for one of Pi's sessions. A [`LiveSession`] is quick enough for Pi's own
//! thread; its [`History`] and its [`Follower`] do whatever may block, on any other.

mod follower;
mod footer;
mod history;
mod import;
mod intake;
mod own_task;
mod prompt_cache;
mod question;
mod setting;
mod status;

use std::sync::Arc;

use history::lock;
use serde::Deserialize;
use tooltime_core::classify::Classifier;
use tooltime_core::classify::agents::PI;
use tooltime_core::coach::Guidance;
use tooltime_core::detect::Selection;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Arm, Mode, Outcome};
use tooltime_core::record::{Ending, LiveEvent, LiveTask, TaskHeader, Timeline};
use tooltime_core::wire::core_v1::TaskTrace;
use tooltime_core::wire::export::Envelope;
use tooltime_files::config::Config;
use ts_rs::TS;

use crate::when;

pub use follower::{Entries, Follower, PiLog};
pub use footer::{Footer, FooterRequest, in_brief};
pub use history::History;
pub use import::{ImportRequest, Imported};
pub use prompt_cache::PromptCache;
pub use question::{Answer, Question};
pub use setting::{Setting, SettingRequest};
pub use status::{Settings, Status, StatusRequest};

/// The state behind one Pi session.
pub struct LiveSession {
    history: History,
    running: Option<LiveTask>,
    follower: Follower,
}

/// A run of the agent that is about to begin.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TaskStart {
    mode: Mode,
    /// The side that the session has drawn, or has from its parent.
    arm: Option<Arm>,
    /// A run that is not recorded may still be coached.
    is_recorded: bool,
    /// Another Pi session has started this one.
    is_subagent: Option<bool>,
    prompt: Option<String>,
    cache: Option<PromptCache>,
    /// In milliseconds since the epoch.
    started_at: f64,
}

/// An event, and how long after the start of the task it came.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TaskEvent {
    event: LiveEvent,
    offset_ms: f64,
}

/// How the running task has ended.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TaskEnd {
    outcome: Outcome,
    wall_ms: f64,
    /// In milliseconds since the epoch.
    completed_at: f64,
}

impl LiveSession {
    pub fn new(config: Arc<Config>, session_id: &str) -> Self {
        let catalog = config.catalog.clone();
        Self {
            history: History::new(config, Id::normalize(session_id, Id::LEGACY_SESSION), catalog),
            running: None,
            follower: Follower::default(),
        }
    }

    /// As things stand now, to take to another thread.
    pub fn history(&self) -> History {
        self.history.clone()
    }

    pub fn follower(&self) -> Follower {
        self.follower.clone()
    }

    /// Also lets the next task have whatever guidance the evidence then gives.
    pub fn configure(&mut self, config: Arc<Config>) {
        self.history.catalog = config.catalog.clone();
        self.history.config = config;
        self.history.guidance_in_use = None;
        self.history.wants_fresh_guidance = true;
    }

    /// Begins a task, and gives its guidance, which is empty unless it is coached. A task that is still
    /// running is dropped.
    pub fn begin(&mut self, start: &TaskStart) -> &str {
        let history = &mut self.history;
        let arm = start.arm;
        let is_coached = start.mode == Mode::Coach && arm != Some(Arm::Holdout);
        history.guidance_in_use =
            is_coached.then(|| history.next_guidance(&history.traces(), start.cache.as_ref()));
        history.wants_fresh_guidance = false;

        self.running = start.is_recorded.then(|| {
            let (config, started_at) =
                (&history.config, Moment::from_epoch_ms(start.started_at).unwrap_or_default());
            let mode = if is_coached { Mode::Coach } else { Mode::Analytics };
            let header = TaskHeader {
                policy: history.guidance_in_use.as_ref().and_then(Guidance::policy),
                arm,
                subagent: start.is_subagent == Some(true),
                limits: config.limits,
                ..TaskHeader::new(Id::random(), history.session_id.clone(), started_at, mode)
            };
            LiveTask::new(
                header.with_prompt(start.prompt.as_deref()),
                Classifier::new(&PI, &config.environment.cwd.to_string_lossy(), &config.classifier),
                lock(&self.follower.outlook).clone(),
                config.prices.clone(),
            )
        });
        history.guidance_in_use.as_ref().map_or("", |guidance| &guidance.text)
    }

    pub fn record(&mut self, TaskEvent { event, offset_ms }: TaskEvent) {
        if let Some(task) = &mut self.running {
            task.record(event, offset_ms.round() as Ms);
        }
    }

    pub fn footer(&self, request: &FooterRequest) -> Footer {
        let config = &self.history.config;
        match self.running.as_ref().zip(request.offset_ms) {
            Some((task, ms)) => {
                Footer::new(&task.outlook, Some(task.progress(ms.round() as Ms)), request, config)
            }
            None => Footer::new(&lock(&self.follower.outlook).clone(), None, request, config),
        }
    }

    /// Judging the task is up to the [`Follower`].
    pub fn end(&mut self, end: &TaskEnd) -> Option<Timeline> {
        let completed_at = Moment::from_epoch_ms(end.completed_at).unwrap_or_default();
        let ending = Ending { outcome: end.outcome, wall_ms: end.wall_ms.round() as Ms, completed_at };
        let task = self.running.take()?;
        lock(&self.follower.outlook).clone_from(&task.outlook);
        Some(task.finish(ending))
    }
}

/// The body of a Remote Export. `core_sets` are the sets of Core v1.
pub fn export_body(trace: &Trace, core_sets: &Selection) -> String {
    serde_json::to_string(&Envelope::new(TaskTrace::of(trace, core_sets), when::now()))
        .expect("a trace is plain data")
}
