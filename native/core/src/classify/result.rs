//! What came back from a call, in fixed words.

use super::agents::{Agent, Pattern};
use super::{Excerpt, ToolResult, edit_error, failure};
use crate::model::fingerprint::Digest;
use crate::model::vocabulary::{Failure, ResultKind};

/// The exit code by which a shell says that it has no such program.
const COMMAND_NOT_FOUND: i32 = 127;

/// The facts about a result.
#[derive(Clone, Copy, Debug)]
pub struct ClassifiedResult {
    pub kind: ResultKind,
    pub digest: Option<Digest>,
    /// The length of its text.
    pub chars: Option<u64>,
    /// The cause that a failure's text gives, if it gives one.
    pub failure: Option<Failure>,
    /// The cause that holds in place of that, if the call was to change a file.
    pub edit_failure: Option<Failure>,
    pub exit_code: Option<i32>,
    /// It ran into the shell tool's own time limit.
    pub timed_out: bool,
    pub aborted: bool,
    pub found_nothing: bool,
    /// The tool stopped short of what was asked for.
    pub truncated: bool,
    /// A change succeeded, but a check of it has found something to correct.
    pub has_complaints: bool,
    /// The agent answered that it has no such tool.
    pub is_unknown_tool: bool,
}

impl ClassifiedResult {
    /// The result of a call that was never answered.
    pub const MISSING: Self = Self { failure: Some(Failure::Aborted), ..Self::BARE_FAILURE };

    const BARE_FAILURE: Self = Self {
        kind: ResultKind::Error,
        digest: None,
        chars: None,
        failure: None,
        edit_failure: None,
        exit_code: None,
        timed_out: false,
        aborted: false,
        found_nothing: false,
        truncated: false,
        has_complaints: false,
        is_unknown_tool: false,
    };

    /// The one function that reads a result, whichever front end it came through.
    pub fn read(agent: &Agent, result: ToolResult<'_>, is_error: bool) -> Self {
        let (kind, excerpt) = match result {
            ToolResult::Text(text) if text.is_whole && says_nothing(agent, text.head) => {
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
        let chars = excerpt.filter(|_| matches!(result, ToolResult::Text(_))).map(|text| text.length as u64);
        match (is_error, excerpt) {
            (false, _) => Self {
                kind,
                chars,
                digest: excerpt.map(Digest::of),
                found_nothing: kind == ResultKind::Empty,
                timed_out: excerpt.is_some_and(|text| says(agent.moved_to_background, text.end())),
                has_complaints: excerpt.is_some_and(|text| edit_error::has_complaints(text.head)),
                truncated: excerpt.is_some_and(|text| says(agent.truncated, text.end())),
                ..Self::BARE_FAILURE
            },
            (true, None) => Self::BARE_FAILURE,
            (true, Some(excerpt)) => Self { chars, ..Self::of_failure(agent, excerpt, None) },
        }
    }

    pub(super) fn of_exit(agent: &Agent, output: &str, exit_code: i32) -> Self {
        let excerpt = Excerpt::of(output);
        match exit_code {
            0 => Self::read(agent, ToolResult::Text(excerpt), false),
            _ => Self {
                chars: Some(excerpt.length as u64),
                ..Self::of_failure(agent, excerpt, Some(exit_code))
            },
        }
    }

    fn of_failure(agent: &Agent, excerpt: Excerpt<'_>, exit_code: Option<i32>) -> Self {
        let ends = [excerpt.head, excerpt.tail].concat();
        let text = ends.trim_end();
        let status = exit_code.map(|code| (code, text)).or_else(|| (agent.exit_status)(text));
        let stated =
            agent.failures.iter().find(|(pattern, _)| pattern.matches(text)).map(|&(_, cause)| cause);
        let failure = match (stated, status) {
            (Some(Failure::Timeout | Failure::Aborted), _) | (_, None) => stated,
            // A command that ran can print any of the other messages.
            (_, Some((COMMAND_NOT_FOUND, _))) => Some(Failure::ProgramMissing),
            (_, Some(_)) => Some(Failure::Exit),
        };
        let edit_failure = match failure {
            // A guard that refuses an edit for its text has only foreseen the tool's own error.
            Some(Failure::Refused) => edit_error::cause(text),
            None if !text.is_empty() => {
                edit_error::cause(text).or(agent.has_known_errors.then_some(Failure::Refused))
            }
            _ => None,
        };
        let cut_from = (!excerpt.is_whole).then_some(excerpt.length);
        Self {
            digest: Some(Digest::of((
                failure::digest(&ends, agent.saved_output_prefix),
                cut_from,
                exit_code,
            ))),
            failure,
            edit_failure,
            exit_code: status.map(|(code, _)| code),
            timed_out: says(agent.command_timed_out, text),
            aborted: failure == Some(Failure::Aborted),
            // This is how grep and its kin report that nothing matched.
            found_nothing: matches!(status, Some((1, output)) if says_nothing(agent, output)),
            is_unknown_tool: says(agent.unknown_tool, text),
            ..Self::BARE_FAILURE
        }
    }

    /// For an edit that is known to have been made. If it is an error all the same, a later check has made it one.
    pub fn of_applied_edit(self) -> Self {
        Self { edit_failure: Some(Failure::Other), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.kind == ResultKind::Error
    }
}

fn says(patterns: &[Pattern], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(text))
}

fn says_nothing(agent: &Agent, text: &str) -> bool {
    let text = text.trim();
    matches!(text, "" | "[]" | "null") || agent.empty_results.contains(&text)
}
