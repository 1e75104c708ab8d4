//! Puts a response together from its rows, which hold a block each.

use tooltime_core::json::utf16::utf16_length;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::time::Moment;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::{Purpose, StopReason, ThinkingLevel};
use tooltime_core::record::TimedTurn;

use super::row::{Row, Tokens};

/// Responses without thinking come to about this many characters a token, and this many more tokens a call.
const CHARS_PER_TOKEN: f64 = 2.7;
const TOKENS_PER_CALL: f64 = 50.0;

/// What is known of a response besides its turn.
#[derive(Default)]
pub struct Response {
    /// What its rows have in common. A request that failed has no rows.
    pub key: Option<Digest>,
    /// It has the key of the one before, whose calls had all been answered. Unless the log turns out to reuse
    /// that key, the two are one response.
    pub may_go_on_last: bool,
    /// The index of the stretch of the session's totals that it is in.
    pub stretch: usize,
    pub last_row_at: Moment,
    /// The index of the first call that its calls can queue behind.
    pub first_call: usize,
    pub call_count: u64,
    pub unanswered_count: u64,
    call_chars: u64,
    has_thinking: bool,
    /// Once a row has given one, the output tokens are the final count.
    stop_reason: Option<Digest>,
    /// What its own count leaves out.
    side_usage: Vec<LedgerRow>,
}

/// The turn that a row begins, yet to be placed.
pub fn new_turn(row: &Row<'_>) -> TimedTurn {
    let mut turn = TimedTurn::new(Interval::default(), StopReason::Stop);
    turn.model = row.message.model.text().and_then(ModelName::of);
    turn.thinking_level = row.effort.text().and_then(ThinkingLevel::parse);
    turn
}

impl Response {
    pub fn new(key: Digest, stretch: usize, first_call: usize, may_go_on_last: bool) -> Self {
        Self { key: Some(key), stretch, first_call, may_go_on_last, ..Self::default() }
    }

    /// Whether a row says something that no row of this response could.
    pub fn is_contradicted_by(&self, row: &Row<'_>, turn: &TimedTurn) -> bool {
        let contexts =
            [turn.usage.unwrap_or_default(), row.message.usage.usage()].map(|it| it.context_tokens());
        let reasons = self.stop_reason.zip(row.message.stop_reason.text());
        reasons.is_some_and(|(own, other)| own != Digest::of(other))
            || (contexts[0] != contexts[1] && !contexts.contains(&0))
    }

    pub fn add_row(&mut self, row: &Row<'_>, at: Moment, turn: &mut TimedTurn) {
        let (message, usage) = (&row.message, row.message.usage.usage());
        if turn.usage.is_none_or(|earlier| usage.output_tokens >= earlier.output_tokens) {
            (turn.usage, turn.long_write_tokens) = (Some(usage), message.usage.long_write_tokens());
            self.take_side_usage(side_usage(&message.usage, turn.model.as_ref()));
        }
        turn.service_tier = message.usage.service_tier().or(turn.service_tier);
        turn.cache.miss_cause = message.diagnostics.cache_miss.cause().or(turn.cache.miss_cause);
        turn.thinking_chars += message.content.thinking_chars();
        turn.prose_chars += message.content.prose_chars();
        for block in message.content.blocks() {
            self.has_thinking |= matches!(block.kind.text(), Some("thinking" | "redacted_thinking"));
            if block.kind.text() == Some("tool_use") {
                self.call_count += 1;
                self.call_chars += block.arguments.map_or(0, |input| utf16_length(input.as_str())) as u64;
                turn.stop_reason = StopReason::ToolUse;
            }
        }
        self.last_row_at = self.last_row_at.max(at);
        self.stop_reason = message.stop_reason.text().map(Digest::of).or(self.stop_reason);
        if message.stop_reason.text() == Some("max_tokens") {
            turn.stop_reason = StopReason::Length;
        }
    }

    /// Takes in a later part of itself.
    pub fn join(&mut self, turn: &mut TimedTurn, rest: Self, rest_turn: &TimedTurn) {
        if rest_turn.output_tokens() >= turn.output_tokens() {
            (turn.usage, turn.long_write_tokens) = (rest_turn.usage, rest_turn.long_write_tokens);
            self.take_side_usage(rest.side_usage);
        }
        turn.extend_to(rest_turn.interval().end);
        turn.thinking_chars += rest_turn.thinking_chars;
        turn.prose_chars += rest_turn.prose_chars;
        if rest_turn.stop_reason != StopReason::Stop {
            turn.stop_reason = rest_turn.stop_reason;
        }
        self.call_count += rest.call_count;
        self.call_chars += rest.call_chars;
        self.has_thinking |= rest.has_thinking;
        self.stop_reason = rest.stop_reason.or(self.stop_reason);
    }

    fn take_side_usage(&mut self, rows: Vec<LedgerRow>) {
        if !rows.is_empty() {
            self.side_usage = rows;
        }
    }

    /// Gives what it used that is not its turn's own.
    pub fn finish(mut self, turn: &mut TimedTurn) -> Vec<LedgerRow> {
        let TimedTurn { stored: ref mut turn, service_tier, .. } = *turn;
        let Some(usage) = &mut turn.usage else { return self.side_usage };
        if self.stop_reason.is_none() {
            // The count dates from the start of the stream, and is often 1. Beside the turn's time it would
            // make every response look stalled.
            let output = Usage { output_tokens: usage.output_tokens.take(), ..Usage::default() };
            let row = LedgerRow::outside_turns(Purpose::Other, turn.model.clone(), output);
            self.side_usage.push(LedgerRow { service_tier, ..row });
        } else if self.has_thinking && turn.thinking_chars == 0 {
            // The thinking was withheld, so its size is the part of the output that nothing else explains.
            let shown_chars = (turn.prose_chars + self.call_chars) as f64;
            let shown_tokens = shown_chars / CHARS_PER_TOKEN + self.call_count as f64 * TOKENS_PER_CALL;
            let hidden_tokens = usage.output_tokens.unwrap_or(0) as f64 - shown_tokens;
            turn.thinking_chars = (hidden_tokens * shown_chars / shown_tokens.max(1.0)) as u64;
        }
        self.side_usage
    }
}

/// An advisor's requests, and those of a compaction by the provider, are not in a response's own count.
fn side_usage(tokens: &Tokens<'_>, model: Option<&ModelName>) -> Vec<LedgerRow> {
    let rows = tokens.iterations.iter().filter_map(|part| {
        let named = part.model.text().and_then(ModelName::of);
        let (purpose, model) = match part.kind.text()? {
            "advisor_message" => (Purpose::Tool, named),
            "compaction" => (Purpose::Compaction, named.or(model.cloned())),
            _ => return None,
        };
        let row = LedgerRow::outside_turns(purpose, model, part.usage());
        Some(LedgerRow { long_write_tokens: part.long_write_tokens(), ..row })
    });
    rows.collect()
}
