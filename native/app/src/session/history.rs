//! A project's traces, on disk and in memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tooltime_core::analyze::Analysis;
use tooltime_core::coach::{Guidance, draw_arm};
use tooltime_core::detect::Catalog;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Arm, Mode};
use tooltime_core::wire::Decoder;
use tooltime_core::wire::stored::StoredTrace;
use tooltime_files::config::Config;
use tooltime_files::store::{MAX_LOAD_BYTES, Store, StoreError, Writer};

/// The traces of a session's project, and the guidance that comes of them. Its clones share the traces.
#[derive(Clone)]
pub struct History {
    pub(super) catalog: Catalog,
    pub(super) config: Arc<Config>,
    pub(super) session_id: Id,
    pub(super) store: Store,
    pub(super) guidance_in_use: Option<Guidance>,
    /// Until the user asks for fresh guidance, that of the session's last trace counts as in use.
    pub(super) may_be_resumed: bool,
    /// When this instance began its first task, which may not be in the store yet.
    pub(super) first_begun_at: Option<Moment>,
    /// Never locked on Pi's thread.
    writer: Arc<Mutex<Writer>>,
    /// Never held across I/O.
    memory: Arc<Mutex<Memory>>,
}

/// Loading passes over this instance's own file, so no trace is in both lists.
#[derive(Default)]
struct Memory {
    loaded: Vec<Arc<Trace>>,
    own: VecDeque<Arc<Trace>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn keep_newest<T: std::borrow::Borrow<Trace>>(traces: &mut Vec<T>, count: u64) {
    traces.sort_by_key(|trace| trace.borrow().completed_at);
    traces.drain(..traces.len().saturating_sub(count as usize));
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
            may_be_resumed: true,
            first_begun_at: None,
            writer,
            memory,
        }
    }

    /// The newest `maxTasks`, oldest first.
    pub(super) fn traces(&self) -> Vec<Arc<Trace>> {
        let memory = lock(&self.memory);
        let mut traces: Vec<_> = memory.loaded.iter().chain(&memory.own).cloned().collect();
        drop(memory);
        keep_newest(&mut traces, self.config.max_tasks);
        traces
    }

    pub(super) fn remember(&self, trace: &Arc<Trace>) {
        let own = &mut lock(&self.memory).own;
        own.push_back(Arc::clone(trace));
        own.drain(..own.len().saturating_sub(self.config.max_tasks as usize));
    }

    pub fn arm(&self, mode: Mode) -> Option<Arm> {
        draw_arm(&self.session_id, self.config.coach_holdout_percent).filter(|_| mode == Mode::Coach)
    }

    /// A changed prompt costs the provider's cache, so the text in use stays until a new rule is promoted.
    pub(super) fn next_guidance(&self, traces: &[Arc<Trace>]) -> Guidance {
        let evidence = Analysis::of_findings(traces.iter().map(Arc::as_ref));
        let fresh = Guidance::build(&evidence, &self.config.selection, &self.config.thresholds);
        let before_resuming = || {
            let last = traces.iter().rfind(|trace| trace.session_id == self.session_id);
            fresh.reordered_as(&last.filter(|_| self.may_be_resumed)?.injected_rule_ids)
        };
        let in_use = self.guidance_in_use.clone().or_else(before_resuming);
        in_use.filter(|in_use| !fresh.supersedes(in_use)).unwrap_or(fresh)
    }

    /// Reads what other instances have stored, and says what it had to pass over.
    pub fn load(&self) -> Vec<String> {
        let own_file = lock(&self.writer).path().to_owned();
        let (mut problems, mut loaded) = (Vec::new(), Vec::new());
        self.store.read(Decoder(self.catalog.everything()), MAX_LOAD_BYTES, &mut problems, |file, trace| {
            loaded.extend((file != own_file).then(|| Arc::new(trace)));
        });
        keep_newest(&mut loaded, self.config.max_tasks);
        std::mem::swap(&mut lock(&self.memory).loaded, &mut loaded);
        problems
    }

    pub fn save(&self, trace: &Trace) -> Result<(), StoreError> {
        lock(&self.writer).append([StoredTrace::of(trace, &self.catalog)], self.config.max_tasks)
    }

    pub fn expire(&self) {
        self.store.expire(self.config.expiry);
    }

    /// Forgets and deletes this project's traces, and says what stood in the way.
    pub fn erase(&self) -> Vec<String> {
        let forgotten = std::mem::take(&mut *lock(&self.memory));
        drop(forgotten);
        self.store.erase()
    }
}
