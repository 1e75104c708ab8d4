//! Puts a response together from its rows, which hold a block each.

use tooltime_core::classify::input::utf16_length;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::{Purpose, StopReason, ThinkingLevel};
use tooltime_core::record::TimedTurn;

use super::row::Row;
use crate::formats::draft::DraftTask;

/// Responses without thinking come to about this many characters a token, and this many more tokens a call.
const CHARS_PER_TOKEN: f64 = 2.7;
const TOKENS_PER_CALL: f64 = 50.0;

/// What is known of a response besides its turn.
pub struct Response {
    /// The indexes of its task, and of its turn there.
    pub task: usize,
    pub turn: usize,
    pub call_count: u64,
    call_chars: u64,
    has_thinking: bool,
    /// A row has given a stop reason, so the output tokens are the final count.
    is_counted: bool,
}

impl Response {
    /// The request was sent when the prompt or the last result was in, which the log does not say itself.
    pub fn begin(row: &Row<'_>, task_index: usize, task: &mut DraftTask) -> Self {
        let mut turn = TimedTurn::new(Interval::new(task.idle_from_ms, 0), StopReason::Stop);
        turn.model = row.message.model.text().and_then(ModelName::of);
        turn.thinking_level = row.effort.text().and_then(ThinkingLevel::parse);
        task.turns.push(turn);
        let turn = task.turns.len() - 1;
        Self { task: task_index, turn, call_count: 0, call_chars: 0, has_thinking: false, is_counted: false }
    }

    pub fn add_row(&mut self, row: &Row<'_>, turn: &mut TimedTurn) {
        let (message, usage) = (&row.message, row.message.usage.usage());
        if turn.usage.is_none_or(|earlier| usage.output_tokens >= earlier.output_tokens) {
            (turn.usage, turn.long_write_tokens) = (Some(usage), message.usage.long_write_tokens());
        }
        turn.service_tier = message.usage.service_tier().or(turn.service_tier);
        turn.thinking_chars += message.content.thinking_chars();
        turn.prose_chars += message.content.prose_chars();
        for block in message.content.blocks() {
            self.has_thinking |= matches!(block.kind.text(), Some("thinking" | "redacted_thinking"));
            if block.kind.text() == Some("tool_use") {
                self.call_count += 1;
                self.call_chars += block.arguments.map_or(0, |input| utf16_length(input.get())) as u64;
                turn.stop_reason = StopReason::ToolUse;
            }
        }
        self.is_counted |= message.stop_reason.text().is_some();
        if message.stop_reason.text() == Some("max_tokens") {
            turn.stop_reason = StopReason::Length;
        }
    }

    pub fn finish(&self, task: &mut DraftTask) {
        let TimedTurn { stored: ref mut turn, service_tier, .. } = task.turns[self.turn];
        let Some(usage) = &mut turn.usage else { return };
        if !self.is_counted {
            // The count dates from the start of the stream, and is often 1. Beside the turn's time it would
            // make every response look stalled.
            let output = Usage { output_tokens: usage.output_tokens.take(), ..Usage::default() };
            let row = LedgerRow::outside_turns(Purpose::Other, turn.model.clone(), output);
            task.other_usage.push(LedgerRow { service_tier, ..row });
        } else if self.has_thinking && turn.thinking_chars == 0 {
            // The thinking was withheld, so its size is the part of the output that nothing else explains.
            let shown_chars = (turn.prose_chars + self.call_chars) as f64;
            let shown_tokens = shown_chars / CHARS_PER_TOKEN + self.call_count as f64 * TOKENS_PER_CALL;
            let hidden_tokens = usage.output_tokens.unwrap_or(0) as f64 - shown_tokens;
            turn.thinking_chars = (hidden_tokens * shown_chars / shown_tokens.max(1.0)) as u64;
        }
    }
}
