//! What came back from a call, in fixed words.

use std::hash::Hash;

use super::failure;
use crate::model::fingerprint::Digest;
use crate::model::vocabulary::ResultKind;

/// Of a longer text, this much of the start is read.
pub const HEAD_CHARS: usize = 3_072;
/// And this much of the end, where Pi puts its status line.
pub const TAIL_CHARS: usize = 1_024;
pub const MAX_CONTENT_ITEMS: usize = 256;

#[derive(Clone, Copy)]
pub enum ToolResult<'a> {
    /// All of a result's text; empty if it has no content.
    Text(&'a str),
    /// The head and tail of a text, joined, and the length of the whole.
    Excerpt(&'a str, usize),
    /// Content other than text, with its packed form if that stands for all of it.
    Data(Option<&'a str>),
    Unreadable,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassifiedResult {
    pub kind: ResultKind,
    pub digest: Option<Digest>,
    pub timed_out: bool,
    pub aborted: bool,
    pub found_nothing: bool,
}

impl ClassifiedResult {
    /// The result of a call that was never answered.
    pub const MISSING: Self = Self {
        kind: ResultKind::Error,
        digest: None,
        timed_out: false,
        aborted: false,
        found_nothing: false,
    };

    pub fn new(result: ToolResult<'_>, is_error: bool) -> Self {
        let (kind, text, length) = match result {
            ToolResult::Text(text) if says_nothing(text) => (ResultKind::Empty, Some(text), 0),
            ToolResult::Text(text) | ToolResult::Data(Some(text)) => (ResultKind::Nonempty, Some(text), 0),
            ToolResult::Excerpt(text, _) if text.trim().is_empty() => (ResultKind::Unknown, None, 0),
            ToolResult::Excerpt(text, length) => (ResultKind::Nonempty, Some(text), length),
            ToolResult::Data(None) => (ResultKind::Nonempty, None, 0),
            ToolResult::Unreadable => (ResultKind::Unknown, None, 0),
        };
        if !is_error {
            let digest = text.map(|text| Digest::of((text, length)));
            return Self { kind, digest, found_nothing: kind == ResultKind::Empty, ..Self::MISSING };
        }
        let digest = text.map(|text| Digest::of((failure::digest(text), length)));
        let text = text.unwrap_or_default().trim_end();
        let (output, status) = text.rsplit_once('\n').unwrap_or(("", text));
        Self {
            kind: ResultKind::Error,
            digest,
            timed_out: status.starts_with("Command timed out after "),
            aborted: matches!(status, "Command aborted" | "Operation aborted" | "This operation was aborted"),
            // How grep and its kin report no match.
            found_nothing: status == "Command exited with code 1" && says_nothing(output),
        }
    }

    /// A success with more visible characters than any way of saying nothing needs no decoding. `encoded` is
    /// its text in whatever form the reader has it; `visible` may leave characters out.
    pub fn at_a_glance(encoded: impl Hash, mut visible: impl Iterator, is_error: bool) -> Option<Self> {
        let is_plainly_nonempty = !is_error && visible.nth(NO_FILES.len()).is_some();
        is_plainly_nonempty.then(|| Self {
            kind: ResultKind::Nonempty,
            digest: Some(Digest::of(encoded)),
            ..Self::MISSING
        })
    }

    /// For a reader that has a result's whole text, and perhaps an image beside it.
    pub fn of_text(text: &str, has_other_content: bool, is_error: bool) -> Self {
        if has_other_content && !is_error {
            Self::new(ToolResult::Data(None), false)
        } else if text.len() <= HEAD_CHARS + TAIL_CHARS {
            Self::new(ToolResult::Text(text), is_error)
        } else {
            let head = &text[..text.floor_char_boundary(HEAD_CHARS)];
            let tail = &text[text.ceil_char_boundary(text.len() - TAIL_CHARS)..];
            Self::new(ToolResult::Excerpt(&[head, tail].concat(), text.len()), is_error)
        }
    }

    pub fn is_error(&self) -> bool {
        self.kind == ResultKind::Error
    }
}

/// The longest way of saying nothing.
const NO_FILES: &str = "No files found matching pattern";

fn says_nothing(text: &str) -> bool {
    matches!(
        text.trim(),
        "" | "[]" | "null" | "(no output)" | "(empty directory)" | "No matches found" | NO_FILES
    )
}
