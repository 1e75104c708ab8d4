//! All that the Pi extension keeps for one session. A [`Tracker`] is quick enough for Pi's own thread;
//! its [`Archive`] does whatever may block, on any other.

mod archive;
mod import;
mod views;

use std::sync::Arc;

pub use archive::Archive;
use tooltime_core::analyze::Analysis;
use tooltime_core::classify::infer_intent;
use tooltime_core::coach::{Guidance, draw_arm};
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Id, Trace};
use tooltime_core::model::vocabulary::{Arm, Mode};
use tooltime_core::record::{Ending, LiveTask, Task, TaskHeader};
use tooltime_core::registry::Registry;
pub use views::Question;

use crate::config::Config;

pub struct Tracker {
    archive: Archive,
    running: Option<LiveTask>,
}

impl Tracker {
    pub fn new(config: Arc<Config>, session_id: &str, registry: &'static Registry) -> Self {
        Self {
            archive: Archive::new(config, Id::normalize(session_id, Id::LEGACY_SESSION), registry),
            running: None,
        }
    }

    /// As things stand now, to take to another thread.
    pub fn archive(&self) -> Archive {
        self.archive.clone()
    }

    /// Also lets the next task have whatever guidance the evidence then gives.
    pub fn configure(&mut self, config: Arc<Config>) {
        self.archive.config = config;
        self.archive.guidance_in_use = None;
        self.archive.may_be_resumed = false;
    }

    /// Settles the guidance for the next run, be that recorded or not. It is empty unless the run is coached.
    pub fn settle_guidance(&mut self, mode: Mode) -> &str {
        let archive = &mut self.archive;
        let is_coached = mode == Mode::Coach && archive.arm(mode) != Some(Arm::Holdout);
        archive.guidance_in_use = is_coached.then(|| archive.next_guidance(&archive.traces()).0);
        archive.guidance_in_use.as_ref().map_or("", |guidance| &guidance.text)
    }

    /// Begins a task under the guidance last settled. One that is still running is dropped.
    pub fn begin(&mut self, mode: Mode, prompt: Option<&str>, started_at: Moment) {
        let Archive { config, session_id, guidance_in_use, .. } = &self.archive;
        let header = TaskHeader {
            task_id: Id::random(),
            session_id: session_id.clone(),
            started_at,
            mode: if guidance_in_use.is_some() { Mode::Coach } else { Mode::Analytics },
            intent: prompt.and_then(infer_intent),
            policy: guidance_in_use.as_ref().and_then(Guidance::policy),
            source: None,
            arm: self.archive.arm(mode),
        };
        let classifier = config.customs.classifier(&config.surroundings.cwd.to_string_lossy());
        self.running = Some(LiveTask::new(Task::new(header, config.judging.clone()), classifier));
        self.archive.first_begun_at.get_or_insert(started_at);
    }

    pub fn running(&mut self) -> Option<&mut LiveTask> {
        self.running.as_mut()
    }

    /// The trace is evidence at once; saving it is up to the caller.
    pub fn end(&mut self, ending: Ending) -> Option<Arc<Trace>> {
        let trace = Arc::new(self.running.take()?.finish(ending));
        self.archive.remember(&trace);
        Some(trace)
    }
}

impl Archive {
    pub fn arm(&self, mode: Mode) -> Option<Arm> {
        draw_arm(&self.session_id, self.config.coach_holdout_percent).filter(|_| mode == Mode::Coach)
    }

    /// A changed prompt costs the provider's cache, so the text in use stays until a new rule is promoted.
    /// It comes with the evidence.
    fn next_guidance(&self, traces: &[Arc<Trace>]) -> (Guidance, Analysis) {
        let evidence = Analysis::of_findings(traces.iter().map(Arc::as_ref));
        let fresh = Guidance::build(&evidence, &self.config.judging.selection, &self.config.thresholds);
        let before_resuming = || {
            let last = traces.iter().rfind(|trace| trace.session_id == self.session_id);
            fresh.reordered_as(&last.filter(|_| self.may_be_resumed)?.injected_rule_ids)
        };
        let in_use = self.guidance_in_use.clone().or_else(before_resuming);
        (in_use.filter(|in_use| !fresh.supersedes(in_use)).unwrap_or(fresh), evidence)
    }
}
