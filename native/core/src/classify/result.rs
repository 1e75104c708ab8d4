//! What came back from a call, in fixed words.

use super::agents::{Agent, Pattern};
use super::{Excerpt, ToolResult, failure};
use crate::model::fingerprint::Digest;
use crate::model::vocabulary::ResultKind;

/// The facts about a result.
#[derive(Clone, Copy, Debug)]
pub struct ClassifiedResult {
    pub kind: ResultKind,
    pub digest: Option<Digest>,
    pub timed_out: bool,
    pub aborted: bool,
    pub found_nothing: bool,
    /// The agent answered that it has no such tool.
    pub is_unknown_tool: bool,
}

impl ClassifiedResult {
    /// The result of a call that was never answered.
    pub const MISSING: Self = Self {
        kind: ResultKind::Error,
        digest: None,
        timed_out: false,
        aborted: false,
        found_nothing: false,
        is_unknown_tool: false,
    };

    /// The one function that reads a result, whichever front end it came through.
    pub fn read(agent: &Agent, result: ToolResult<'_>, is_error: bool) -> Self {
        let (kind, excerpt) = match result {
            ToolResult::Text(text) if text.cut_from.is_none() && says_nothing(agent, text.head) => {
                (ResultKind::Empty, Some(text))
            }
            // The part that was left out may or may not be blank as well.
            ToolResult::Text(text) if text.head.trim().is_empty() && text.tail.trim().is_empty() => {
                (ResultKind::Unknown, None)
            }
            ToolResult::Text(text) => (ResultKind::Nonempty, Some(text)),
            ToolResult::Data(packed) => (ResultKind::Nonempty, packed.map(Excerpt::of)),
            ToolResult::Unreadable => (ResultKind::Unknown, None),
        };
        match (is_error, excerpt) {
            (false, _) => {
                let found_nothing = kind == ResultKind::Empty;
                Self { kind, digest: excerpt.map(Digest::of), found_nothing, ..Self::MISSING }
            }
            (true, None) => Self::MISSING,
            (true, Some(excerpt)) => Self::of_failure(agent, excerpt),
        }
    }

    fn of_failure(agent: &Agent, excerpt: Excerpt<'_>) -> Self {
        let ends = [excerpt.head, excerpt.tail].concat();
        let text = ends.trim_end();
        let says = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(text));
        Self {
            kind: ResultKind::Error,
            digest: Some(Digest::of((failure::digest(&ends, agent.saved_output_prefix), excerpt.cut_from))),
            timed_out: says(agent.timed_out),
            aborted: says(agent.aborted),
            // This is how grep and its kin report that nothing matched.
            found_nothing: matches!((agent.exit_status)(text), Some((1, output)) if says_nothing(agent, output)),
            is_unknown_tool: says(agent.unknown_tool),
        }
    }

    pub fn is_error(&self) -> bool {
        self.kind == ResultKind::Error
    }
}

fn says_nothing(agent: &Agent, text: &str) -> bool {
    let text = text.trim();
    matches!(text, "" | "[]" | "null") || agent.empty_results.contains(&text)
}
