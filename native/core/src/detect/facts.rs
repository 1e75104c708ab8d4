//! All that a detector can see. No type here can hold a prompt, a path, a command or a result.

use std::ops::Deref;

use crate::model::time::Ms;
use crate::model::vocabulary::Intent;
use crate::record::TimedCall;

/// One task, as a detector sees it.
#[derive(Debug)]
pub struct TaskFacts<'a> {
    /// The calls that ran, by sequence. One that never ran is no first run, no repeat and no change.
    pub calls: &'a [CallFacts<'a>],
    pub intent: Option<Intent>,
    pub slow_call_ms: Ms,
}

/// One call, with the fields of a [`TimedCall`] and of the stored call within that.
#[derive(Clone, Copy, Debug)]
pub struct CallFacts<'a>(pub(super) &'a TimedCall);

impl Deref for CallFacts<'_> {
    type Target = TimedCall;

    fn deref(&self) -> &TimedCall {
        self.0
    }
}
