//! A task's calls in the groups that they were made or timed in. Each grouping takes one pass.
//!
//! Stable sets rest on these: to change what one means, write another.

use std::ops::Deref;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use tooltime_core::model::vocabulary::Confidence;

use crate::prelude::*;

/// The calls of a group. Every detector groups anew, and nearly all groups are small, so those need no allocation.
pub type Calls<'a> = SmallVec<[&'a CallFacts<'a>; 2]>;

/// A turn with the calls that it asked for, whether or not they ran.
pub struct TurnCalls<'a> {
    turn: &'a TurnFacts,
    pub calls: Calls<'a>,
}

impl<'a> TurnCalls<'a> {
    pub fn only_call(&self) -> Option<&'a CallFacts<'a>> {
        if let [call] = self.calls[..] { Some(call) } else { None }
    }

    /// Whether it made calls, and all of them pass the test.
    pub fn made_only(&self, test: impl Fn(&CallFacts) -> bool) -> bool {
        !self.calls.is_empty() && self.calls.iter().all(|call| test(call))
    }

    /// Charges the whole turn, and its calls.
    pub fn lost(&self, confidence: Confidence) -> Flag {
        Flag::new(confidence).calls(self.calls.iter().map(|call| call.sequence)).turns([self.sequence])
    }
}

impl Deref for TurnCalls<'_> {
    type Target = TurnFacts;

    fn deref(&self) -> &TurnFacts {
        self.turn
    }
}

/// The turns that the model completed, in order. One that failed or was aborted is not the agent's doing.
pub fn by_turn<'a>(task: &TaskFacts<'a>) -> Vec<TurnCalls<'a>> {
    turns_with(task, |call| call.parent.is_none())
}

/// As [`by_turn`], but the calls that a script made stand in its place.
pub fn by_turn_within_scripts<'a>(task: &TaskFacts<'a>) -> Vec<TurnCalls<'a>> {
    let scripts: HashSet<_> = task.all_calls.iter().filter_map(|call| call.parent).collect();
    turns_with(task, |call| !scripts.contains(&call.sequence))
}

fn turns_with<'a>(task: &TaskFacts<'a>, counts: impl Fn(&CallFacts) -> bool) -> Vec<TurnCalls<'a>> {
    let mut turns: Vec<_> = task.turns.iter().map(|turn| TurnCalls { turn, calls: Calls::new() }).collect();
    for call in task.all_calls.iter().filter(|call| counts(call)) {
        if let Some(turn) = call.turn {
            turns[turn as usize - 1].calls.push(call);
        }
    }
    turns.retain(|turn| !turn.has_failed());
    turns
}

/// A file tool takes milliseconds, so one that takes this long was held up by a hook.
pub const HOOK_MS: Ms = 1_000;

/// A finding for each run of three or more turns that made one successful call each, all of which `belong`.
/// All but the first cost a round trip. A call that `needs` the run so far starts a new one, as does a message.
pub fn one_at_a_time(
    task: &TaskFacts,
    confidence: Confidence,
    belongs: impl Fn(&CallFacts) -> bool,
    needs: impl Fn(&CallFacts, &[&CallFacts]) -> bool,
) -> Vec<Flag> {
    let (mut streaks, mut streak) = (Vec::new(), Vec::new());
    for turn in by_turn(task) {
        let call = turn.only_call().filter(|call| !call.is_error && belongs(call));
        let goes_on = !turn.follows_message && call.is_some_and(|call| !needs(call, &streak));
        if !goes_on && !streak.is_empty() {
            streaks.push(std::mem::take(&mut streak));
        }
        streak.extend(call);
    }
    let flags = streaks.into_iter().chain([streak]).filter(|streak| streak.len() >= 3).map(|streak| {
        let later = || streak[1..].iter();
        Flag::new(confidence)
            .calls(later().map(|call| call.sequence))
            // The hook would have run just as long had the calls been made together.
            .sparing(later().filter(|call| call.duration_ms >= HOOK_MS).map(|call| call.sequence))
            .round_trips(later().filter_map(|call| call.turn))
            .related([streak[0].sequence])
    });
    patterns::worthwhile(task, flags)
}

/// Calls whose length was measured as one: a single call, or a batch of which a log gives only the total.
pub struct Measured<'a> {
    pub calls: Calls<'a>,
}

impl Measured<'_> {
    pub fn duration_ms(&self) -> Ms {
        self.calls.iter().map(|call| call.duration_ms).sum()
    }

    pub fn any(&self, test: impl Fn(&CallFacts) -> bool) -> bool {
        self.calls.iter().any(|call| test(call))
    }

    pub fn all(&self, test: impl Fn(&CallFacts) -> bool) -> bool {
        self.calls.iter().all(|call| test(call))
    }

    /// Names all the calls, since only their total is known.
    pub fn flag(&self, confidence: Confidence) -> Flag {
        Flag::new(confidence).calls(self.calls.iter().map(|call| call.sequence))
    }
}

/// The calls that ran, in order, with those of each batch together.
pub fn as_measured<'a>(task: &TaskFacts<'a>) -> Vec<Measured<'a>> {
    let (mut groups, mut place_of_batch) = (Vec::new(), HashMap::default());
    for call in task.calls {
        let next = groups.len();
        let place = call.batch.map_or(next, |batch| *place_of_batch.entry(batch).or_insert(next));
        if place == next {
            groups.push(Measured { calls: Calls::new() });
        }
        groups[place].calls.push(call);
    }
    groups
}
