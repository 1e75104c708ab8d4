//! The part of a result that is read. Every front end cuts a result in the same way, so that two results
//! which are the same to one of them are the same to all.

use serde::Deserialize;
use ts_rs::TS;

use crate::json::utf16::{split_at_utf16, utf16_length};

/// Of a longer text, this much of the start is read. Lengths are in UTF-16 units, as JavaScript counts.
pub const HEAD_CHARS: usize = 3_072;
/// This much of the end is read too, since that is where Pi puts a command's status.
pub const TAIL_CHARS: usize = 1_024;
/// The most items that are read of a result that is a list.
pub const MAX_CONTENT_ITEMS: usize = 256;

/// The head and the tail of a text, and its length. A short text is all head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt<'a> {
    pub(super) head: &'a str,
    pub(super) tail: &'a str,
    /// The length of the whole text.
    pub(super) length: usize,
    pub(super) is_whole: bool,
}

impl<'a> Excerpt<'a> {
    pub fn of(text: &'a str) -> Self {
        let length = utf16_length(text);
        Self::cut(text, length, length)
    }

    /// `ends` is a text of this `length`, or its head and tail joined.
    pub fn of_ends(ends: &'a str, length: usize) -> Self {
        Self::cut(ends, utf16_length(ends), length)
    }

    /// `kept` is the length of `ends`.
    fn cut(ends: &'a str, kept: usize, length: usize) -> Self {
        if length <= kept.min(HEAD_CHARS + TAIL_CHARS) {
            return Self { head: ends, tail: "", length, is_whole: true };
        }
        let (head, rest) = split_at_utf16(ends, HEAD_CHARS);
        let middle = (kept - utf16_length(head)).saturating_sub(TAIL_CHARS);
        Self { head, tail: split_at_utf16(rest, middle).1, length, is_whole: false }
    }

    /// The part that holds the last line.
    pub(super) fn end(&self) -> &'a str {
        (if self.is_whole { self.head } else { self.tail }).trim_end()
    }
}

/// What a tool gave back.
#[derive(Clone, Copy, Debug)]
pub enum ToolResult<'a> {
    Text(Excerpt<'a>),
    /// Content other than text, with its packed form if that stands for all of it.
    Data(Option<&'a str>),
    Unreadable,
}

impl<'a> ToolResult<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Text(Excerpt::of(text))
    }

    /// From what `lib/crossing/excerpt.js` takes of a JavaScript value.
    pub fn of_form(form: ResultForm, text: &'a str, length: usize) -> Self {
        match form {
            ResultForm::Text => Self::Text(Excerpt::of_ends(text, length)),
            ResultForm::Data => Self::Data(Some(text).filter(|packed| !packed.is_empty())),
            ResultForm::Unreadable => Self::Unreadable,
        }
    }
}

crate::vocabulary! {
    /// What kind of JavaScript value a tool gave back.
    ResultForm { Text = "text", Data = "data", Unreadable = "unreadable" }
}

/// A result as it arrives from JavaScript.
#[derive(Deserialize, TS)]
pub struct ResultExcerpt {
    pub form: ResultForm,
    /// A text's head and tail, joined; or data in packed form, which is empty if the data was too large.
    pub text: String,
    /// The length of the whole text.
    pub length: usize,
}

impl ResultExcerpt {
    pub fn as_result(&self) -> ToolResult<'_> {
        ToolResult::of_form(self.form, &self.text, self.length)
    }
}
