//! A task as the figures take it: its trace, its words, and its place in its family.
use std::ops::Deref;

use super::ledger::LedgerRow;
use super::text::TaskText;
use super::trace::{Call, Trace, WallTimes};
use super::usage::Usage;

/// One task that has been read or recorded. Only its trace is ever stored.
#[derive(Clone, Debug)]
pub struct Task {
    pub trace: Trace,
    pub text: TaskText,
    /// The calls past `maxCallsPerTask`, which the trace only adds up. Only a log still has them.
    pub unstored_calls: Vec<Call>,
    /// It is a subagent's, and its parent was read too.
    pub is_beside_parent: bool,
    /// Its parent's usage already holds its own.
    pub is_usage_in_parent: bool,
}

impl From<Trace> for Task {
    fn from(trace: Trace) -> Self {
        let (text, unstored_calls) = Default::default();
        Self { trace, text, unstored_calls, is_beside_parent: false, is_usage_in_parent: false }
    }
}

impl Deref for Task {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        &self.trace
    }
}

impl Task {
    /// Makes it ready to be added up. Its trace is then no longer as it was stored.
    pub fn with_ledger(mut self) -> Self {
        super::migrate::add_ledger(&mut self.trace);
        self
    }

    /// What it adds to the number of tasks.
    pub fn count(&self) -> u64 {
        u64::from(!self.between_tasks)
    }

    /// What it adds to a total of time. A subagent beside its parent adds none: the parent's call holds its time.
    pub fn counted_wall(&self) -> WallTimes {
        if self.is_beside_parent { WallTimes::default() } else { self.wall() }
    }

    /// What it adds to a total of tokens and money.
    pub fn counted_usage(&self) -> Option<Usage> {
        self.usage.filter(|_| !self.is_usage_in_parent)
    }

    /// The same as the rows of a ledger.
    pub fn counted_rows(&self) -> &[LedgerRow] {
        if self.is_usage_in_parent { &[] } else { &self.ledger }
    }

    /// Every call whose details are known, stored or not.
    pub fn known_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().chain(&self.unstored_calls)
    }
}
