//! The task that is being read. Codex marks no responses, but it counts tokens once for each, so a response
//! is the items between one count and the next.

use foldhash::HashMap;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Outcome, Purpose, StopReason};
use tooltime_core::record::TimedTurn;

use super::fork::Fork;
use super::nested::place_in_scripts;
use super::output::Unanswered;
use crate::formats::draft::{DraftTask, is_steering};

/// The context is replaced this soon after its summary has been written.
const LONGEST_REPLACING_MS: Ms = 1_000;
/// The model takes no longer than this for one item, so a longer wait for it was something else.
const LONGEST_UNCOUNTED_ITEM_MS: Ms = 900_000;

/// What is known of the last task besides its draft.
#[derive(Default)]
pub struct Run {
    /// The last draft is this run's, and not that of an earlier session or of none.
    pub has_task: bool,
    pub is_open: bool,
    /// The model's last item was a message to the user.
    pub has_answer: bool,
    /// The fork whose copy it may yet turn out to be part of.
    pub fork: Option<Fork>,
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
    pub fn new(is_marked: bool, fork: Option<Fork>) -> Self {
        Self { has_task: true, is_open: true, is_marked, fork, ..Self::default() }
    }

    /// Takes the time of a piece of thinking, prose or a call, before that call is added.
    pub fn add_item(&mut self, task: &mut DraftTask, at: Moment) -> &mut Items {
        let (interval, first_call) = (Interval::new(task.next_turn_start(at), 0), task.calls.len());
        let items =
            self.uncounted.get_or_insert(Items { interval, first_call, thinking_chars: 0, prose_chars: 0 });
        let latest = Interval::new(task.next_turn_start(at), task.reach(at));
        items.interval.end = items.interval.end.max(latest.end);
        // It is work even if no count makes a turn of it.
        task.other_work.extend((latest.length() <= LONGEST_UNCOUNTED_ITEM_MS).then_some(latest));
        items
    }

    /// Takes a new count, as a turn that has yet to be placed.
    pub fn add_count(&mut self, task: &mut DraftTask, mut turn: TimedTurn, at: Moment) {
        let until_now = Interval::new(task.next_turn_start(at), task.offset(at));
        let interval = self.uncounted.as_ref().map_or(until_now, |items| items.interval);
        task.idle_from_ms = task.idle_from_ms.max(interval.end);
        turn.place(interval);
        task.turns.push(turn);
        self.is_counted_ahead = self.uncounted.is_none();
        self.give_items_to_last_turn(task);
    }

    /// Takes a response that has only a record. `purpose` is what it was for, unless it wrote the last items.
    pub fn add_uncounted(&mut self, task: &mut DraftTask, turn: TimedTurn, purpose: Purpose) {
        match &self.uncounted {
            Some(_) if purpose == Purpose::Other => self.add_count(task, turn, task.ended_at),
            _ => task.other_usage.push(outside_turns(turn, purpose)),
        }
    }

    /// The context was compacted at this time, so the response that has just ended was the summary, and no turn.
    pub fn take_back_summary(&mut self, task: &mut DraftTask, at: Moment) {
        let at_ms = task.offset(at);
        let is_summary = |turn: &mut TimedTurn| {
            turn.stop_reason == StopReason::Stop && at_ms <= turn.interval().end + LONGEST_REPLACING_MS
        };
        if let Some(summary) = task.turns.pop_if(is_summary) {
            (task.idle_from_ms, self.has_answer) = (summary.start_offset_ms, false);
            task.other_usage.push(outside_turns(summary, Purpose::Compaction));
        }
    }

    /// No more rows belong to it. `next_at` is when the session's next task begins.
    pub fn end(&mut self, task: &mut DraftTask, next_at: Option<Moment>) {
        self.settle_late_items(task);
        place_in_scripts(&mut task.calls);
        let goes_on = !self.is_marked && next_at.is_some_and(|at| is_steering(task.ended_at, at));
        if self.is_open && !self.has_answer && !goes_on && task.outcome == Outcome::Completed {
            task.outcome = Outcome::Aborted;
        }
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

/// The usage of a response that is no turn of its task.
pub fn outside_turns(response: TimedTurn, purpose: Purpose) -> LedgerRow {
    let row =
        LedgerRow::outside_turns(purpose, response.stored.model, response.stored.usage.unwrap_or_default());
    LedgerRow { service_tier: response.service_tier, ..row }
}
