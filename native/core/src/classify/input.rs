//! A tool's input, packed into one bounded string by whoever could read it safely.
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
//! All else in the input follows with sorted keys: `{keyvalue…}`, `[value…]`, texts as above, `?`, and
//! any other value ended by `;`. The last character is `=` if
//! the string stands for the whole input, and `~` if something was cut short or unreadable.

use serde::Serialize;

/// The top-level keys whose text decides a classification. They are packed first, so that a large
/// `content` cannot use up the budget before `path` is reached.
pub const INSPECTED_KEYS: [&str; 8] =
    ["command", "path", "action", "query", "sql", "method", "cmd", "file_path"];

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

/// What an inspected key holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot<'a> {
    Absent,
    Text(&'a str),
    Unreadable,
}

impl<'a> Slot<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// A packed input, with its inspected keys at hand.
pub struct ToolInput<'a> {
    slots: [Slot<'a>; INSPECTED_KEYS.len()],
    /// The packed object that holds the other keys.
    others: &'a str,
    pub(super) canonical: &'a str,
    pub(super) is_whole: bool,
}

impl<'a> ToolInput<'a> {
    pub fn unpack(packed: &'a str) -> Self {
        let mut rest = packed;
        let slots = INSPECTED_KEYS.map(|_| take_slot(&mut rest).unwrap_or(Slot::Unreadable));
        Self { slots, others: rest, canonical: packed, is_whole: packed.ends_with('=') }
    }

    /// The text that a key holds. One that is not among [`INSPECTED_KEYS`] may have been past the budget.
    #[inline]
    pub fn get(&self, key: &str) -> Slot<'a> {
        match INSPECTED_KEYS.iter().position(|&inspected| inspected == key).map(|at| self.slots[at]) {
            Some(Slot::Absent) | None => {
                self.other(key).map_or(Slot::Absent, |mut value| match value.as_bytes().first() {
                    Some(b's' | b'c' | b'?') => take_slot(&mut value).unwrap_or(Slot::Unreadable),
                    _ => Slot::Absent,
                })
            }
            Some(slot) => slot,
        }
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.other(key)?.split_once(';')?.0.parse().ok()
    }

    /// The object that a key holds, as an input of its own.
    pub fn nested(&self, key: &str) -> Option<Self> {
        let others = self.other(key).filter(|value| value.starts_with('{'))?;
        Some(Self { slots: [Slot::Absent; INSPECTED_KEYS.len()], others, ..*self })
    }

    /// The packed text from the value of this key on.
    fn other(&self, key: &str) -> Option<&'a str> {
        let mut rest = self.others.strip_prefix('{')?;
        loop {
            let Slot::Text(found) = take_slot(&mut rest)? else { return None };
            if found == key {
                return Some(rest);
            }
            skip_value(&mut rest)?;
        }
    }

    /// What the first of these keys that is there holds.
    pub fn first_of(&self, keys: &[&str]) -> Slot<'a> {
        keys.iter().map(|key| self.get(key)).find(|&slot| slot != Slot::Absent).unwrap_or(Slot::Absent)
    }
}

fn skip_value(rest: &mut &str) -> Option<()> {
    let mut depth = 0_usize;
    loop {
        match rest.as_bytes().first()? {
            b'{' | b'[' => (depth, *rest) = (depth + 1, &rest[1..]),
            b'}' | b']' => (depth, *rest) = (depth.checked_sub(1)?, &rest[1..]),
            b's' | b'c' | b'?' => _ = take_slot(rest),
            _ => *rest = rest.split_once(';')?.1,
        }
        if depth == 0 {
            return Some(());
        }
    }
}

fn take_slot<'a>(rest: &mut &'a str) -> Option<Slot<'a>> {
    let (tag, after_tag) = rest.split_at_checked(1)?;
    *rest = after_tag;
    match tag {
        "-" => Some(Slot::Absent),
        "s" | "c" => {
            let (length, after_length) = rest.split_once(':')?;
            let (text, after_text) = split_at_utf16(after_length, length.parse().ok()?);
            *rest = after_text;
            (tag == "s").then_some(Slot::Text(text))
        }
        _ => None,
    }
}

/// Splits text after at most `units` UTF-16 code units, which is how JavaScript measures a string.
pub fn split_at_utf16(text: &str, units: usize) -> (&str, &str) {
    let limit = units.min(text.len());
    if text.as_bytes()[..limit].is_ascii() {
        return text.split_at(limit);
    }
    let mut seen = 0;
    let end = text.char_indices().find_map(|(index, character)| {
        seen += character.len_utf16();
        (seen > units).then_some(index)
    });
    text.split_at(end.unwrap_or(text.len()))
}

/// The length of a text as JavaScript measures it.
pub fn utf16_length(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // Each character has one byte that is no continuation, and those of four bytes take two units.
    text.bytes().map(|byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
}
