//! All that a detector can see. No type here can hold a prompt, a path, a command or a result.

use std::ops::Deref;

use crate::classify::{ClassifiedCall, ClassifiedResult};
use crate::model::fingerprint::Digest;
use crate::model::time::Ms;
use crate::model::trace::Call;
use crate::model::vocabulary::Intent;

#[derive(Debug)]
pub struct TaskFacts<'a> {
    /// The stored calls that ran, by sequence.
    pub calls: &'a [CallFacts<'a>],
    pub intent: Option<Intent>,
    pub slow_call_ms: Ms,
}

/// A stored [`Call`], and facts about it that are never stored. A digest is absent when it isn't
/// known, and a detector that needs it then abstains.
#[derive(Debug)]
pub struct CallFacts<'a> {
    call: &'a Call,
    /// The tool and its whole input; absent if the input was cut short or unreadable.
    pub input: Option<Digest>,
    /// As `input`, but a command counts without its output filters, `2>&1`, `timeout` or a needless `cd`.
    pub work: Option<Digest>,
    /// The output filters that `work` leaves out; absent if there are none.
    pub filters: Option<Digest>,
    /// The bounded result; for a failure, without its durations and timestamps.
    pub result: Option<Digest>,
    pub timed_out: bool,
    /// It lasted as long as the `timeout` program in its command allowed.
    pub reached_time_limit: bool,
    pub aborted: bool,
    /// The result was empty, or grep's silent exit 1.
    pub found_nothing: bool,
    /// Time spent in `sleep` outside a polling loop.
    pub slept_ms: Ms,
    pub only_sleeps: bool,
    /// A test run with no file or name filter, even if it covers just one package.
    pub whole_suite: bool,
}

impl<'a> CallFacts<'a> {
    pub(crate) fn new(stored: &'a Call, call: &ClassifiedCall, result: &ClassifiedResult) -> Self {
        Self {
            call: stored,
            input: call.is_whole.then(|| call.fingerprint.digest()),
            work: call.work,
            filters: call.filters,
            result: result.digest,
            timed_out: result.timed_out,
            reached_time_limit: call.time_limit_ms.is_some_and(|limit| stored.duration_ms >= limit),
            aborted: result.aborted,
            found_nothing: result.found_nothing,
            slept_ms: call.slept_ms,
            only_sleeps: call.only_sleeps,
            whole_suite: call.whole_suite,
        }
    }

    pub fn same_input(&self, other: &Self) -> bool {
        self.input.is_some() && self.input == other.input
    }

    pub fn same_result(&self, other: &Self) -> bool {
        self.result.is_some() && self.result == other.result
    }
}

impl Deref for CallFacts<'_> {
    type Target = Call;

    fn deref(&self) -> &Call {
        self.call
    }
}
