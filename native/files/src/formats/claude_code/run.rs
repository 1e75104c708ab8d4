//! What is known of one task besides its draft, and how the draft is completed from that.

use foldhash::HashSet;
use tooltime_core::json::Field;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::vocabulary::{Outcome, StopReason};

use tooltime_core::record::draining;

use super::call::Timing;
use super::response::Response;
use super::totals::Totals;
use crate::formats::draft::DraftTask;

/// One run of Claude Code's agent.
#[derive(Default)]
pub struct Run {
    /// One for each of the draft's turns.
    pub responses: Vec<Response>,
    /// One for each of its calls.
    pub timings: Vec<Timing>,
    /// A row has shown that it was not killed, though the model may not have had the last word.
    pub was_left: bool,
}

impl Run {
    /// `reused_keys` are those that have stood for more than one response.
    pub fn complete(self, task: &mut DraftTask, reused_keys: &HashSet<Digest>, totals: &mut Totals) {
        let is_part =
            |it: &Response| it.may_go_on_last && !it.key.is_some_and(|key| reused_keys.contains(&key));
        let is_joined: Vec<_> = self.responses.iter().map(is_part).collect();
        let mut responses: Vec<(usize, Response)> = Vec::new();
        for (index, response) in draining(self.responses).enumerate() {
            match responses.last_mut().filter(|_| is_joined[index]) {
                Some((first, whole)) => {
                    let (earlier, later) = task.turns.split_at_mut(index);
                    whole.join(&mut earlier[*first], response, &later[0]);
                }
                None => responses.push((index, response)),
            }
        }
        task.join_turns(&is_joined);

        for ((_, response), turn) in responses.into_iter().zip(&mut task.turns) {
            let (stretch, others) = (response.stretch, response.finish(turn));
            let (model, usage, long_write_tokens) = (turn.model.clone(), turn.usage, turn.long_write_tokens);
            let own = usage.map(|_| LedgerRow { model, usage, long_write_tokens, ..LedgerRow::blank() });
            others.iter().chain(&own).for_each(|row| totals.add_usage(stretch, row));
            task.other_usage.extend(others);
        }
        let calls = task.calls.iter_mut().zip(&self.timings);
        calls.filter(|(call, _)| call.is_answered).for_each(|(call, timing)| timing.place(call));

        if task.outcome == Outcome::Completed && !self.was_left && awaits_model(task) {
            task.outcome = Outcome::Aborted;
        }
    }
}

fn awaits_model(task: &DraftTask) -> bool {
    let mut last_calls =
        task.calls.iter().rev().take_while(|call| call.span.turn == Some(task.turns.len() as u64));
    match task.turns.last().map(|turn| turn.stop_reason) {
        Some(StopReason::ToolUse) => !last_calls.all(|call| call.request.hands_in_the_result()),
        reason => reason == Some(StopReason::Error),
    }
}
