//! Packs a tool input that is JSON text, as `lib/pack.js` packs one that is a JavaScript value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::input::{BUDGET, INSPECTED_KEYS, split_at_utf16, utf16_length};

type Entries<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// Gives the packed form that [`super::ToolInput::unpack`] reads. No input at all is `None`.
pub fn pack_json(input: Option<&RawValue>) -> String {
    let mut packer = Packer::new(input.map_or(0, |input| input.get().len()));
    let entries = input.filter(|input| input.get().starts_with('{')).map(|input| packer.entries(input));
    if let Some(mut entries) = entries {
        for key in INSPECTED_KEYS {
            match entries.get(key).copied().and_then(json_string) {
                Some(text) => {
                    entries.remove(key);
                    packer.text(&text);
                }
                None => packer.packed.push('-'),
            }
        }
        packer.object(entries, 0);
    } else {
        packer.packed.push_str(&"-".repeat(INSPECTED_KEYS.len()));
        match input {
            Some(input) => packer.value(input, 0),
            None => packer.packed.push_str("undefined;"),
        }
    }
    packer.finish()
}

/// A value in an input that a log's reader has put together itself.
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    Text(Option<&'a str>),
    Number(Option<u64>),
    Flag(bool),
}

impl<'a> Scalar<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { text } else { None }
    }
}

/// As [`pack_json`] for a flat object, without the cost of writing and reading it. The keys must be in order.
pub fn pack_scalars(entries: &[(&str, Scalar<'_>)]) -> String {
    debug_assert!(entries.is_sorted_by_key(|&(key, _)| key));
    let mut packer =
        Packer::new(entries.iter().map(|(key, value)| key.len() + value.text().map_or(0, str::len)).sum());
    for inspected in INSPECTED_KEYS {
        match entries.iter().find(|(key, _)| *key == inspected).and_then(|(_, value)| value.text()) {
            Some(text) => packer.text(text),
            None => packer.packed.push('-'),
        }
    }
    packer.packed.push('{');
    for (key, value) in
        entries.iter().filter(|(key, value)| value.text().is_none() || !INSPECTED_KEYS.contains(key))
    {
        packer.text(key);
        match *value {
            Scalar::Text(Some(text)) => packer.text(text),
            Scalar::Number(Some(number)) => packer.packed.extend([itoa::Buffer::new().format(number), ";"]),
            Scalar::Flag(flag) => packer.packed.push_str(if flag { "true;" } else { "false;" }),
            Scalar::Text(None) | Scalar::Number(None) => packer.packed.push_str("null;"),
        }
    }
    packer.packed.push('}');
    packer.finish()
}

/// The text of a value that is a string. Serde would copy each one, and would word an error for any other value.
pub fn json_string(value: &RawValue) -> Option<Cow<'_, str>> {
    let text = value.get().strip_prefix('"')?.strip_suffix('"')?;
    if !text.contains('\\') {
        return Some(text.into());
    }
    serde_json::from_str(value.get()).ok().map(Cow::Owned)
}

struct Packer {
    packed: String,
    nodes: usize,
    characters: usize,
    is_whole: bool,
}

impl Packer {
    /// `size` is about how long the input is.
    fn new(size: usize) -> Self {
        let packed = String::with_capacity(size.min(BUDGET.characters) + 8 * INSPECTED_KEYS.len());
        Self { packed, nodes: BUDGET.nodes, characters: BUDGET.characters, is_whole: true }
    }

    fn finish(mut self) -> String {
        self.packed.push(if self.is_whole { '=' } else { '~' });
        self.packed
    }

    fn value(&mut self, value: &RawValue, depth: usize) {
        let json = value.get();
        let is_container = json.starts_with(['{', '[']);
        if self.nodes == 0 || (is_container && depth >= BUDGET.depth) {
            return self.give_up();
        }
        self.nodes -= 1;
        if json.starts_with('{') {
            let entries = self.entries(value);
            self.object(entries, depth);
        } else if json.starts_with('[') {
            let (items, is_whole) = value.deserialize_seq(FirstItems).unwrap_or_default();
            self.is_whole &= is_whole;
            self.packed.push('[');
            items.into_iter().for_each(|item| self.value(item, depth + 1));
            self.packed.push(']');
        } else if let Some(text) = json_string(value) {
            self.text(&text);
        } else if let Ok(number) = json.parse::<f64>() {
            let _ = write!(self.packed, "{number};");
        } else {
            let _ = write!(self.packed, "{json};");
        }
    }

    fn entries<'a>(&mut self, object: &'a RawValue) -> Entries<'a> {
        let (entries, is_whole) = object.deserialize_map(FirstEntries).unwrap_or_default();
        self.is_whole &= is_whole;
        entries
    }

    fn object(&mut self, entries: Entries<'_>, depth: usize) {
        self.packed.push('{');
        for (key, value) in entries {
            self.text(&key);
            self.value(value, depth + 1);
        }
        self.packed.push('}');
    }

    fn text(&mut self, text: &str) {
        let (kept, rest) = split_at_utf16(text, self.characters);
        let units = utf16_length(kept);
        self.characters -= units;
        self.is_whole &= rest.is_empty();
        self.packed.extend([
            if rest.is_empty() { "s" } else { "c" },
            itoa::Buffer::new().format(units),
            ":",
            kept,
        ]);
    }

    fn give_up(&mut self) {
        self.is_whole = false;
        self.packed.push('?');
    }
}

/// A key, which is copied only if it has an escape.
#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// The entries within budget, and whether those are all.
struct FirstEntries;

impl<'de> Visitor<'de> for FirstEntries {
    type Value = (Entries<'de>, bool);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut is_whole) = (Entries::new(), true);
        while let Some((Key(key), value)) = map.next_entry()? {
            is_whole &= entries.len() < BUDGET.keys;
            if is_whole || INSPECTED_KEYS.contains(&&*key) {
                entries.insert(key, value);
            }
        }
        Ok((entries, is_whole))
    }
}

/// The items within budget, and whether those are all.
struct FirstItems;

impl<'de> Visitor<'de> for FirstItems {
    type Value = (Vec<&'de RawValue>, bool);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let (mut items, mut is_whole) = (Vec::new(), true);
        while items.len() < BUDGET.items
            && let Some(item) = list.next_element()?
        {
            items.push(item);
        }
        while list.next_element::<IgnoredAny>()?.is_some() {
            is_whole = false;
        }
        Ok((items, is_whole))
    }
}

#[test]
fn scalars_are_packed_as_their_json_would_be() {
    let long = "é\n".repeat(BUDGET.characters);
    for command in [None, Some(""), Some("echo \"😀\""), Some(&long)] {
        for (timeout, workdir) in [(None, Some("/a b")), (Some(1_000), None)] {
            let is_apart = timeout.is_some();
            let json = serde_json::json!({"command": command, "is_apart": is_apart, "timeout": timeout, "workdir": workdir});
            let entries = [
                ("command", Scalar::Text(command)),
                ("is_apart", Scalar::Flag(is_apart)),
                ("timeout", Scalar::Number(timeout)),
                ("workdir", Scalar::Text(workdir)),
            ];
            assert_eq!(
                pack_scalars(&entries),
                pack_json(Some(&serde_json::value::to_raw_value(&json).unwrap()))
            );
        }
    }
}
