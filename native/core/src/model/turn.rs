//! A turn: one response of the model, from the request until its last token.

use super::interval::Interval;
use super::names::ModelName;
use super::time::Ms;
use super::usage::Usage;
use super::vocabulary::{StopReason, ThinkingLevel};

/// One response, whether or not it succeeded.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// Start order, from 1.
    pub sequence: u64,
    pub start_offset_ms: Ms,
    pub duration_ms: Ms,
    pub stop_reason: StopReason,
    pub model: Option<ModelName>,
    pub thinking_level: Option<ThinkingLevel>,
    pub usage: Option<Usage>,
    pub sizes: OutputSizes,
}

/// How many characters of each kind a response held. They only serve to share out its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutputSizes {
    pub thinking: u64,
    /// The inputs of its edits and writes.
    pub edits: u64,
    /// The inputs of its other calls.
    pub other_calls: u64,
    pub prose: u64,
}

impl Turn {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// Whether the provider or the user cut it off.
    pub fn has_failed(&self) -> bool {
        matches!(self.stop_reason, StopReason::Error | StopReason::Aborted)
    }

    pub fn output_tokens(&self) -> Option<u64> {
        self.usage?.output_tokens.filter(|&tokens| tokens > 0)
    }
}
