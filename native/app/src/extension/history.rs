//! A project's traces, on disk and in memory.

use std::borrow::Borrow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tooltime_core::analyze::Analysis;
use tooltime_core::coach::{Guidance, draw_arm};
use tooltime_core::detect::Catalog;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Arm, Mode};
use tooltime_core::wire::Decoder;
use tooltime_files::config::Config;
use tooltime_files::scan::{SeenTasks, TaskIdentity};
use tooltime_files::store::{Claim, Store, StoreError, Writer};

use super::PromptCache;
use crate::filter::TaskFilter;
use crate::gaps;

/// How much of the store is read for Coach Mode's evidence, newest first.
const MAX_EVIDENCE_BYTES: u64 = 32 << 20;
/// How much is read for a report, which holds it in Pi's memory for a moment.
const MAX_REPORT_BYTES: u64 = 256 << 20;

/// The traces of a session's project, and the guidance that comes of them. Its clones share the traces.
#[derive(Clone)]
pub struct History {
    pub(super) catalog: Catalog,
    pub(super) config: Arc<Config>,
    pub(super) session_id: Id,
    pub(super) store: Store,
    pub(super) guidance_in_use: Option<Guidance>,
    /// The user has changed the mode or the config since the last task began.
    pub(super) wants_fresh_guidance: bool,
    /// Never locked on Pi's thread.
    writer: Arc<Mutex<Writer>>,
    /// Held from the start of a task until it is stored. Never locked on Pi's thread.
    claim: Arc<Mutex<Option<Claim>>>,
    /// Never held across I/O.
    memory: Arc<Mutex<Memory>>,
}

/// The newest traces. None is in both lists.
#[derive(Default)]
struct Memory {
    loaded: Vec<Arc<Trace>>,
    own: Vec<Arc<Trace>>,
    /// Whether the store had more than was loaded.
    is_partial: bool,
    was_erased: bool,
}

/// The project's traces of some period, oldest first.
pub(super) struct Period {
    pub traces: Vec<Arc<Trace>>,
    /// What the user must be told is missing from them.
    pub gaps: Vec<String>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sorts the traces, and takes out all but the newest `count` tasks and what was spent between those.
pub(super) fn keep_newest<T: Borrow<Trace>>(traces: &mut Vec<T>, count: u64) -> Vec<T> {
    traces.sort_by_key(|trace| trace.borrow().completed_at);
    let tasks = (0..traces.len()).rev().filter(|&index| !traces[index].borrow().between_tasks);
    let end = { tasks }.nth(count as usize).map_or(0, |index| index + 1);
    traces.drain(..end).collect()
}

/// Drops the copies among stored traces: two imports may race, or an import and the task's own Pi.
fn drop_copies(stored: &mut Vec<Arc<Trace>>, own: &[Arc<Trace>]) {
    let mut seen = SeenTasks::default();
    own.iter().chain(&*stored).for_each(|trace| seen.announce(TaskIdentity::of(trace)));
    own.iter().for_each(|trace| _ = seen.insert(TaskIdentity::of(trace)));
    stored.retain(|trace| seen.insert(TaskIdentity::of(trace)));
}

impl History {
    pub(super) fn new(config: Arc<Config>, session_id: Id, catalog: Catalog) -> Self {
        let store = Store::new(&config.environment);
        let writer = Arc::new(Mutex::new(Writer::new(&store, &session_id)));
        let memory = Arc::default();
        Self {
            catalog,
            config,
            session_id,
            store,
            guidance_in_use: None,
            wants_fresh_guidance: false,
            writer,
            claim: Arc::default(),
            memory,
        }
    }

    /// Coach Mode's evidence: the newest tasks, oldest first.
    pub(super) fn traces(&self) -> Vec<Arc<Trace>> {
        let memory = lock(&self.memory);
        let mut traces: Vec<_> = memory.loaded.iter().chain(&memory.own).cloned().collect();
        drop(memory);
        traces.retain(|trace| !trace.between_tasks);
        keep_newest(&mut traces, self.config.evidence_limit());
        traces
    }

    fn own_traces(&self) -> Vec<Arc<Trace>> {
        lock(&self.memory).own.clone()
    }

    pub(super) fn remember(&self, trace: &Arc<Trace>) {
        let mut memory = lock(&self.memory);
        memory.own.push(Arc::clone(trace));
        memory.is_partial |= !keep_newest(&mut memory.own, self.config.evidence_limit()).is_empty();
    }

    pub fn arm(&self, mode: Mode) -> Option<Arm> {
        draw_arm(&self.session_id, self.config.coach_holdout_percent).filter(|_| mode == Mode::Coach)
    }

    /// The text in use stays until a new rule is promoted, and then for as long as a change would cost the cache.
    pub(super) fn next_guidance(&self, traces: &[Arc<Trace>], cache: Option<&PromptCache>) -> Guidance {
        let (evidence, selection) =
            (Analysis::of_findings(traces.iter().map(Arc::as_ref)), &self.config.selection);
        let fresh = Guidance::build(&evidence, selection, &self.config.thresholds);
        if self.wants_fresh_guidance {
            return fresh;
        }
        let last = traces.iter().rfind(|trace| trace.session_id == self.session_id);
        let last_ids = last.filter(|trace| trace.mode == Mode::Coach).map(|trace| &trace.injected_rule_ids);
        let kept = match cache.filter(|cache| cache.is_at_stake()) {
            // Pi's own record holds after a fork or a move in the tree too, but has none of a replaced prompt.
            Some(cache) => {
                (cache.section.as_deref().and_then(|section| fresh.as_written(section, selection)))
                    .or_else(|| self.guidance_in_use.clone())
                    .or_else(|| fresh.with_rules(last_ids?, selection))
            }
            None => (self.guidance_in_use.clone().or_else(|| fresh.reordered_as(last_ids?)))
                .filter(|in_use| !fresh.supersedes(in_use)),
        };
        kept.unwrap_or(fresh)
    }

    pub(super) fn was_erased(&self) -> bool {
        lock(&self.memory).was_erased
    }

    /// Whether the store holds more than the evidence does.
    pub(super) fn is_evidence_partial(&self) -> bool {
        let memory = lock(&self.memory);
        let tasks = memory.loaded.iter().chain(&memory.own).filter(|trace| !trace.between_tasks);
        memory.is_partial || tasks.count() as u64 > self.config.evidence_limit()
    }

    /// Reads the evidence that is stored, and says what it had to pass over.
    pub fn load(&self) -> Vec<String> {
        let (mut problems, mut loaded) = (Vec::new(), Vec::new());
        let decoder = Decoder(self.catalog.everything());
        let is_whole =
            self.store.read(decoder, Moment::EARLIEST, MAX_EVIDENCE_BYTES, &mut problems, |trace| {
                loaded.extend((!trace.between_tasks).then(|| Arc::new(trace)));
            });
        drop_copies(&mut loaded, &self.own_traces());
        let is_partial = !keep_newest(&mut loaded, self.config.evidence_limit()).is_empty() || !is_whole;
        let mut memory = lock(&self.memory);
        memory.is_partial = is_partial;
        std::mem::swap(&mut memory.loaded, &mut loaded);
        drop(memory);
        problems
    }

    /// Reads every task since the filter's start, however many that is. Those of this instance are there even
    /// if they could not be stored.
    pub(super) fn period(&self, filter: &TaskFilter<'_>) -> Period {
        let (since, decoder) = (filter.since.unwrap_or(Moment::EARLIEST), Decoder(self.catalog.everything()));
        let (mut traces, mut gaps) = (Vec::new(), Vec::new());
        let is_whole = self
            .store
            .read(decoder, since, MAX_REPORT_BYTES, &mut Vec::new(), |trace| traces.push(Arc::new(trace)));
        let mut own = self.own_traces();
        own.retain(|trace| trace.completed_at >= since);
        drop_copies(&mut traces, &own);
        traces.append(&mut own);
        traces.sort_by_key(|trace| trace.completed_at);

        if !is_whole {
            let mebibytes = MAX_REPORT_BYTES >> 20;
            gaps.push(format!(
                "Only the newest {mebibytes} MiB of the store were read. pi-tooltime report --stored reads it all."
            ));
        }
        let missing: Vec<_> = self.store.gaps(false).into_iter().filter(|gap| filter.meets(gap)).collect();
        gaps.extend(gaps::in_words(&missing));
        Period { traces, gaps }
    }

    /// Tells other instances whether a task of this one is running, so that they don't import half of it. If
    /// that fails, so will saving the task, which is reported.
    pub fn set_claim(&self, is_running: bool) {
        *lock(&self.claim) = is_running.then(|| self.store.claim(&self.session_id).ok()).flatten();
    }

    pub fn save(&self, trace: &Trace) -> Result<(), StoreError> {
        let mut writer = lock(&self.writer);
        writer.append(trace)?;
        self.config.max_tasks.map_or(Ok(()), |max_tasks| writer.keep_newest(max_tasks))?;
        self.note_retention()
    }

    pub(super) fn note_retention(&self) -> Result<(), StoreError> {
        self.store.note_retention(self.config.expiry.project)
    }

    /// Applies `retentionDays`, and tells of the crashes that nobody has been told of.
    pub fn tidy(&self) -> Option<String> {
        self.store.expire(self.config.expiry);
        gaps::crashes_in_words(&self.store.note_crashes())
    }

    /// Forgets and deletes this project's traces, and says what stood in the way.
    pub fn erase(&self) -> Vec<String> {
        let forgotten =
            std::mem::replace(&mut *lock(&self.memory), Memory { was_erased: true, ..Memory::default() });
        drop(forgotten);
        self.store.erase()
    }
}
