//! The task that is being read. Codex marks no responses, but it counts tokens once for each, so a response
//! is the items between one count and the next.

use std::collections::HashMap;

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::StopReason;
use tooltime_core::record::TimedTurn;

use super::output::Unanswered;
use crate::formats::draft::DraftTask;

/// What is known of the last task besides its draft.
#[derive(Default)]
pub struct Run {
    pub is_open: bool,
    /// An event began it, so an event will end it. Old versions write neither.
    pub is_marked: bool,
    pub has_prompt: bool,
    pub unanswered: HashMap<Digest, Unanswered>,
    /// The indexes of the calls that other calls can be nested in.
    pub scripts: Vec<usize>,
    uncounted: Option<Items>,
    /// The last count came with no items before it.
    is_counted_ahead: bool,
}

/// The items of a response whose tokens have yet to be counted.
pub struct Items {
    interval: Interval,
    first_call: usize,
    pub thinking_chars: u64,
    pub prose_chars: u64,
}

impl Run {
    pub fn new(is_marked: bool) -> Self {
        Self { is_open: true, is_marked, ..Self::default() }
    }

    /// Takes the time of a piece of thinking, prose or a call, before that call is added.
    pub fn add_item(&mut self, task: &mut DraftTask, at: Moment) -> &mut Items {
        let (interval, first_call) = (Interval::new(task.idle_from_ms, 0), task.calls.len());
        let items =
            self.uncounted.get_or_insert(Items { interval, first_call, thinking_chars: 0, prose_chars: 0 });
        items.interval.end = items.interval.end.max(task.reach(at));
        items
    }

    /// Takes a new count, as a turn that has yet to be placed.
    pub fn add_count(&mut self, task: &mut DraftTask, mut turn: TimedTurn, at: Moment) {
        let until_now = Interval::new(task.idle_from_ms, task.offset(at));
        let interval = self.uncounted.as_ref().map_or(until_now, |items| items.interval);
        task.idle_from_ms = task.idle_from_ms.max(interval.end);
        turn.place(interval);
        task.turns.push(turn);
        self.is_counted_ahead = self.uncounted.is_none();
        self.give_items_to_last_turn(task);
    }

    /// Old versions count a response first, and write its items once its calls have run. A count that only
    /// repeats the last, or the end of the task, shows that no new count is coming for those.
    pub fn settle_late_items(&mut self, task: &mut DraftTask) {
        if self.is_counted_ahead && !self.is_marked {
            self.give_items_to_last_turn(task);
        }
    }

    fn give_items_to_last_turn(&mut self, task: &mut DraftTask) {
        let sequence = task.turns.len() as u64;
        let Some((items, turn)) = self.uncounted.take().zip(task.turns.last_mut()) else { return };
        turn.thinking_chars += items.thinking_chars;
        turn.prose_chars += items.prose_chars;
        for call in &mut task.calls[items.first_call..] {
            (call.span.turn, turn.stop_reason) = (Some(sequence), StopReason::ToolUse);
        }
    }
}
