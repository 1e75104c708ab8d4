//! A project's traces, on disk and in memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tooltime_core::coach::Guidance;
use tooltime_core::decode::View;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Id, Trace};
use tooltime_core::registry::Registry;

use crate::config::Config;
use crate::store::{MAX_LOAD_BYTES, Store, StoreError, Writer};

#[derive(Clone)]
pub struct Archive {
    pub(super) registry: &'static Registry,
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

impl Archive {
    pub(super) fn new(config: Arc<Config>, session_id: Id, registry: &'static Registry) -> Self {
        let store = Store::new(&config.surroundings);
        let writer = Arc::new(Mutex::new(Writer::new(&store, &session_id)));
        let memory = Arc::default();
        Self {
            registry,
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

    /// Reads what other instances have stored, and says what it had to pass over.
    pub fn load(&self) -> Vec<String> {
        let own_file = lock(&self.writer).path().to_owned();
        let (mut problems, mut loaded) = (Vec::new(), Vec::new());
        let view = View::full(self.registry);
        self.store.read(&view, MAX_LOAD_BYTES, &mut problems, |file, trace| {
            loaded.extend((file != own_file).then(|| Arc::new(trace)));
        });
        keep_newest(&mut loaded, self.config.max_tasks);
        std::mem::swap(&mut lock(&self.memory).loaded, &mut loaded);
        problems
    }

    pub fn save(&self, trace: &Trace) -> Result<(), StoreError> {
        lock(&self.writer).append([trace], self.config.max_tasks)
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
