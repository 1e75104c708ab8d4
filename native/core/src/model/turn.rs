//! A turn: one response of the model, from the request until its last token.

use super::interval::Interval;
use super::ledger::ContextSize;
use super::names::ModelName;
use super::time::Ms;
use super::usage::{Usage, Usd};
use super::vocabulary::{StopReason, ThinkingLevel};
use crate::json::record;

record! {
    /// One response, whether or not it succeeded.
    Turn {
        required {
            /// Start order, from 1.
            sequence: u64 = "sequence",
            start_offset_ms: Ms = "startOffsetMs",
            duration_ms: Ms = "durationMs",
            stop_reason: StopReason = "stopReason",
        }
        optional {
            model: Option<ModelName> = "model",
            thinking_level: Option<ThinkingLevel> = "thinkingLevel",
            usage: Option<Usage> = "usage",
            /// This and the next three are the sizes of its output, by kind. They only serve to share out its time.
            thinking_chars: u64 = "thinkingChars",
            /// The inputs of its edits and writes.
            edit_chars: u64 = "editChars",
            other_call_chars: u64 = "otherCallChars",
            prose_chars: u64 = "proseChars",
            /// The index of the row of its task's ledger that it is counted in.
            ledger_row: u64 = "ledgerRow",
            /// What it was sent, by source.
            context: Option<ContextSize> = "context",
            /// The context was compacted since the turn before.
            follows_compaction: bool = "followsCompaction",
        }
    }
}

impl Turn {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// Whether the provider or the user cut it off.
    pub fn has_failed(&self) -> bool {
        matches!(self.stop_reason, StopReason::Error | StopReason::Aborted)
    }

    /// The size of all its output.
    pub fn output_chars(&self) -> u64 {
        [self.thinking_chars, self.edit_chars, self.other_call_chars, self.prose_chars].iter().sum()
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }

    pub fn output_tokens(&self) -> Option<u64> {
        self.usage?.output_tokens.filter(|&tokens| tokens > 0)
    }
}
