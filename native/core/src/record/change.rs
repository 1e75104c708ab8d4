//! What can happen to a session's context and cache, besides a turn and the results of its calls.

use crate::model::fingerprint::Digest;
use crate::model::names::ToolName;
use crate::model::time::Moment;

/// The size of an image, or of anything else that is no text, as a rough number of tokens.
const DATA_TOKENS: f64 = 1_500.0;
const CHARS_PER_TOKEN: f64 = 4.0;
/// What a provider wraps around each message.
const FRAME_TOKENS: f64 = 10.0;

/// One such event. A front end passes it on, and the session acts on it before the next turn.
#[derive(Clone, Debug)]
pub enum Change {
    /// The user or an extension has said something.
    Prompt(Size),
    /// A summary has been added, as of a branch that was left.
    Summary(Size),
    /// A summary has replaced the conversation, or all but its newest part.
    Compaction { summary: Size, keeps_newest: bool },
    /// Some pieces of the system prompt and its tools have been set, for the first time or anew.
    SystemPrompt(Vec<PromptPiece>),
    /// A request has kept the cache from running out.
    CacheWarmed(Moment),
    /// The conversation goes on from the turn with this [id](super::TimedTurn::id), or from its very start.
    Branch(Option<u64>),
}

/// How large a message is. It only serves to share out what the provider counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub chars: u64,
    pub image_count: u64,
}

/// A section of the system prompt, or the declaration of one tool.
#[derive(Clone, Debug)]
pub struct PromptPiece {
    /// It is the same for a later piece that takes this one's place.
    pub key: Digest,
    /// What it is reported under, unless that is the rest of the start.
    pub name: Option<ToolName>,
    /// A piece that has been removed has none.
    pub chars: u64,
}

impl Size {
    pub fn of_text(chars: u64) -> Self {
        Self { chars, image_count: 0 }
    }

    pub fn guess_tokens(self) -> f64 {
        FRAME_TOKENS + guess_tokens(self.chars) + self.image_count as f64 * DATA_TOKENS
    }
}

/// The tokens in so many characters, roughly.
pub fn guess_tokens(chars: u64) -> f64 {
    chars as f64 / CHARS_PER_TOKEN
}
