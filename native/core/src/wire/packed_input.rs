//! Unpacks a tool's input from the one bounded string that `pack.js` makes of a JavaScript value.
//!
//! The string opens with one slot for each of [`INSPECTED_KEYS`], in order:
//!
//! | Slot | The key holds |
//! | --- | --- |
//! | `s12:text` | this string, 12 UTF-16 units long |
//! | `c12:text` | a longer string, cut short |
//! | `?` | something unreadable |
//! | `-` | nothing, or no string |
//!
//! All else in the input follows: `{keyvalue…}`, `[value…]`, texts as above, `?`, and any other value ended by
//! `;`. The last character is `=` if the string stands for the whole input, and `~` if something was cut short or
//! unreadable.

use serde::{Deserialize, Deserializer};

use crate::classify::input::{BUDGET, INSPECTED_KEYS, ToolInput, Value};
use crate::json::utf16::split_at_utf16;

pub fn unpack(packed: &str) -> ToolInput<'static> {
    let mut rest = packed;
    let mut entries = Vec::new();
    for key in INSPECTED_KEYS {
        match rest.strip_prefix('-') {
            Some(after) => rest = after,
            None => entries.push((key.into(), take_value(&mut rest, 0))),
        }
    }
    let value = match take_value(&mut rest, 0) {
        Value::Object(others) => {
            entries.extend(others);
            Value::object(entries)
        }
        other if entries.is_empty() => other,
        _ => Value::object(entries),
    };
    // What follows spells out lone surrogates, which keeps apart two inputs that differ only in those.
    let value = match (value, rest.len() > 1) {
        (Value::Object(entries), true) => {
            Value::object([entries, vec![("".into(), Value::Literal(rest.to_owned().into()))]].concat())
        }
        (_, true) => Value::Literal(rest.to_owned().into()),
        (value, false) => value,
    };
    ToolInput { value, is_whole: packed.ends_with('=') }
}

impl<'de> Deserialize<'de> for ToolInput<'static> {
    fn deserialize<D: Deserializer<'de>>(packed: D) -> Result<Self, D::Error> {
        Ok(unpack(&String::deserialize(packed)?))
    }
}

/// Takes at least one character, unless there is none.
fn take_value(rest: &mut &str, depth: usize) -> Value<'static> {
    let whole = *rest;
    let mut characters = rest.chars();
    let tag = characters.next();
    *rest = characters.as_str();
    match tag {
        Some('[') if depth <= BUDGET.depth => {
            Value::List(take_items(rest, ']', |rest| take_value(rest, depth + 1)))
        }
        Some('{') if depth <= BUDGET.depth => {
            Value::object(take_items(rest, '}', |rest| match take_value(rest, depth + 1) {
                Value::Text(key) | Value::CutText(key) => (key, take_value(rest, depth + 1)),
                _ => ("".into(), Value::Unreadable),
            }))
        }
        Some('s') => take_text(rest).map_or(Value::Unreadable, |text| Value::Text(text.into())),
        Some('c') => take_text(rest).map_or(Value::Unreadable, |text| Value::CutText(text.into())),
        Some('?' | '[' | '{') | None => Value::Unreadable,
        Some(_) => {
            let (word, after) = whole.split_once(';').unwrap_or((whole, ""));
            *rest = after;
            word.parse().map_or_else(|_| Value::Literal(word.to_owned().into()), Value::number)
        }
    }
}

fn take_items<T>(rest: &mut &str, end: char, mut take: impl FnMut(&mut &str) -> T) -> Vec<T> {
    let mut items = Vec::new();
    while !rest.is_empty() && !rest.starts_with(end) {
        items.push(take(rest));
    }
    *rest = rest.strip_prefix(end).unwrap_or(rest);
    items
}

fn take_text(rest: &mut &str) -> Option<String> {
    let (length, after_length) = rest.split_once(':')?;
    let (text, after_text) = split_at_utf16(after_length, length.parse().ok()?);
    *rest = after_text;
    Some(text.to_owned())
}

#[test]
fn a_packed_input_is_the_same_as_its_json() {
    let json = r#"{"timeout": 5.0, "command": "echo é😀", "env": {"b": [true, null], "a": -0}, "path": 1}"#;
    let packed = "s8:echo é😀-------{s3:env{s1:a0;s1:b[true;null;]}s4:path1;s7:timeout5;}=";
    assert_eq!(unpack(packed), ToolInput::from_json(crate::json::Unparsed::of(json)));
    assert_eq!(unpack("--------undefined;="), ToolInput::from_json(None));
}
