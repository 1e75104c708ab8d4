//! Cuts a command into tokens, in one pass and with bounded nesting.

mod lexer;
mod words;

use std::borrow::Cow;

pub use self::lexer::tokenize;

/// Stands in a word's text for an expansion whose value is not known.
pub const UNKNOWN: char = '\u{1}';
/// Encloses a variable's name in a word's text, until the walk gives it a value.
pub const VARIABLE: char = '\u{2}';
/// The variable that `$(git rev-parse --show-toplevel)` is read as. No real one can have this name.
pub const PROJECT_ROOT: &str = "project root";

/// The text is not valid shell, or nests or grows past our limits.
#[derive(Clone, Copy, Debug)]
pub struct Unreadable;

#[derive(Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(Word<'a>),
    /// An operator as written, with its descriptor. The next word is its target.
    Redirect(Redirect, &'a str),
    Heredoc(&'a str),
    /// `((…))` as a command or in a `for`.
    Arithmetic(&'a str),
    Operator(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Pipe,
    Semicolon,
    Newline,
    Background,
    Open,
    Close,
    EndOfCase,
    /// A substitution's tokens come before the word that holds it.
    OpenSubstitution,
    CloseSubstitution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redirect {
    Input,
    Output,
    /// `>&`, which writes a file unless its target is a descriptor.
    Duplicate,
    HereString,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub source: &'a str,
    /// Without quotes and escapes.
    pub text: Cow<'a, str>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Only such a word can be a keyword.
    Plain,
    Quoted,
    /// Its text holds `UNKNOWN` or `VARIABLE` marks.
    Expanding,
}

/// The name and value of `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, rest) = word.split_at(name_length(word));
    let value = rest.strip_prefix('=').or_else(|| rest.strip_prefix("+="))?;
    (!name.is_empty()).then_some((name, value))
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}
