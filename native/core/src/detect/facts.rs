//! All that a detector can see. No type here can hold a prompt, a path, a command or a result.

use std::ops::Deref;

use super::price::Pricer;
use super::{EarlierCall, Flag, TurnFacts};
use crate::model::interval::Interval;
use crate::model::time::Ms;
use crate::model::vocabulary::Intent;
use crate::record::TimedCall;

/// One task, as a detector sees it.
#[derive(Debug)]
pub struct TaskFacts<'a> {
    /// The calls that ran, by sequence. One that never ran is no first run, no repeat and no change.
    pub calls: &'a [CallFacts<'a>],
    /// Every call by sequence, with those that were refused, malformed or never answered.
    pub all_calls: &'a [CallFacts<'a>],
    /// The session's latest calls from earlier tasks that were still in the context when this one began, oldest first.
    pub earlier_calls: &'a [EarlierCall],
    /// By sequence, from 1. There are none if the task was recorded without turns.
    pub turns: &'a [TurnFacts],
    /// When the context was being compacted.
    pub compactions: &'a [Interval],
    pub intent: Option<Intent>,
    /// As `intent`, but a URL alone is none.
    pub worded_intent: Option<Intent>,
    pub task_wall_ms: Ms,
    pub slow_call_ms: Ms,
    /// The fixed cost of one of this task's turns.
    pub round_trip_ms: Ms,
    /// What each token of output adds to that. It is absent if the task has too few turns to tell.
    pub ms_per_token: Option<f64>,
    pub(super) pricer: &'a Pricer<'a>,
}

impl<'a> TaskFacts<'a> {
    pub fn turn(&self, sequence: u64) -> Option<&'a TurnFacts> {
        self.turns.get(sequence.checked_sub(1)? as usize)
    }

    /// Nobody wants to hear of a finding that cost less than this.
    pub fn worthwhile_ms(&self) -> Ms {
        self.slow_call_ms.min(1_000)
    }

    /// The time that the engine would charge a flag if no other overlapped it, in tools and in the model together.
    pub fn ms_of(&self, flag: &Flag) -> Ms {
        let price = self.pricer.price(flag);
        self.pricer.tool_ms(&price) + price.model_ms()
    }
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
