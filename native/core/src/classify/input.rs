//! A tool's input, as the classifier takes it. It is the same whether it was JSON in a log or a value in
//! JavaScript, so that a call which Pi makes now can be compared with one from before it resumed.

use std::borrow::Cow;

use serde::Serialize;

use crate::json::Unparsed;
use crate::json::utf16::{split_at_utf16, utf16_length};

/// How much of an input is inspected.
#[derive(Clone, Copy, Debug, Serialize, ts_rs::TS)]
pub struct Budget {
    pub depth: usize,
    pub nodes: usize,
    pub characters: usize,
    pub keys: usize,
    pub items: usize,
}

pub const BUDGET: Budget = Budget { depth: 8, nodes: 2_048, characters: 32_768, keys: 200, items: 200 };

/// The top-level keys whose text decides a classification. They are read first, so that a large `content`
/// cannot use up the budget before `path` is reached.
pub const INSPECTED_KEYS: [&str; 8] =
    ["command", "path", "action", "query", "sql", "method", "cmd", "file_path"];

/// One value in an input.
#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Value<'a> {
    Text(Cow<'a, str>),
    /// The start of a text that was too long to be read.
    CutText(Cow<'a, str>),
    /// The bits of a float, which unlike the float can be hashed.
    Number(u64),
    /// Any other plain value, as it is written: `true`, `null` or `12n`.
    Literal(Cow<'a, str>),
    List(Vec<Value<'a>>),
    /// In order of key.
    Object(Vec<Entry<'a>>),
    Unreadable,
}

/// A key of an object, and its value.
pub type Entry<'a> = (Cow<'a, str>, Value<'a>);

/// What a key holds, for a caller who wants text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot<'a> {
    /// Nothing, or no text.
    Absent,
    Text(&'a str),
    Unreadable,
}

/// What a tool was called with.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolInput<'a> {
    pub value: Value<'a>,
    /// Nothing of it was unreadable or past the [`BUDGET`].
    pub is_whole: bool,
}

impl<'a> Slot<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::Literal(Cow::Borrowed("null"));

    pub fn number(number: f64) -> Self {
        // The sum makes a negative zero an ordinary one.
        Self::Number((number + 0.0).to_bits())
    }

    pub fn text_or_null(text: Option<&'a str>) -> Self {
        text.map_or(Self::NULL, |text| Self::Text(text.into()))
    }

    pub fn object(mut entries: Vec<Entry<'a>>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Self::Object(entries)
    }

    /// What this object has under a key. Of two such keys the last holds, as in JavaScript.
    pub fn field(&self, key: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter().rfind(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// About how long it is as JSON, in UTF-16 units.
    fn size(&self) -> usize {
        const PUNCTUATION: usize = 3;
        PUNCTUATION
            + match self {
                Self::Text(text) | Self::CutText(text) | Self::Literal(text) => utf16_length(text),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Object(entries) => {
                    entries.iter().map(|(key, it)| PUNCTUATION + key.len() + it.size()).sum()
                }
                Self::Number(_) | Self::Unreadable => 0,
            }
    }
}

impl<'a> ToolInput<'a> {
    /// An input that a log's reader has put together itself.
    pub fn of<const N: usize>(entries: [(&'static str, Value<'a>); N]) -> Self {
        let value = Value::object(entries.map(|(key, value)| (key.into(), value)).into());
        Self { is_whole: value.size() <= BUDGET.characters, value }
    }

    /// The text that a key holds.
    pub fn get(&self, key: &str) -> Slot<'_> {
        match self.value.field(key) {
            Some(Value::Text(text)) if split_at_utf16(text, BUDGET.characters).1.is_empty() => {
                Slot::Text(text)
            }
            Some(Value::Text(_) | Value::CutText(_) | Value::Unreadable) => Slot::Unreadable,
            _ => Slot::Absent,
        }
    }

    /// What the first of these keys that is there holds.
    pub fn first_of(&self, keys: &[&str]) -> Slot<'_> {
        keys.iter().map(|key| self.get(key)).find(|&slot| slot != Slot::Absent).unwrap_or(Slot::Absent)
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        let &Value::Number(bits) = self.value.field(key)? else { return None };
        crate::json::whole(f64::from_bits(bits))
    }

    /// The input that a key holds, as an object or as JSON in a string.
    pub fn nested(&self, key: &str) -> ToolInput<'_> {
        match self.value.field(key) {
            Some(value @ Value::Object(_)) => ToolInput { value: value.clone(), is_whole: self.is_whole },
            _ => ToolInput::from_json(self.get(key).text().and_then(Unparsed::of)),
        }
    }

    /// Its size, as far as a live call's is ever seen.
    pub fn chars(&self) -> u64 {
        self.value.size().min(BUDGET.characters) as u64
    }
}
