//! Packs a tool input that is JSON text, as `lib/pack.js` packs one that is a JavaScript value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::input::{BUDGET, INSPECTED_KEYS, split_at_utf16, utf16_length};
use crate::wire::json;

type Entries<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// Gives the packed form that [`super::ToolInput::unpack`] reads. No input at all is `None`.
pub fn pack_json(input: Option<&RawValue>) -> String {
    let size = input.map_or(0, |input| input.get().len()).min(BUDGET.characters);
    let packed = String::with_capacity(size + 4 * INSPECTED_KEYS.len());
    let mut packer = Packer { packed, nodes: BUDGET.nodes, characters: BUDGET.characters, is_whole: true };
    let entries = input.filter(|input| input.get().starts_with('{')).map(|input| packer.entries(input));
    if let Some(mut entries) = entries {
        for key in INSPECTED_KEYS {
            match entries.get(key).copied().and_then(json::string) {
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
    packer.packed.push(if packer.is_whole { '=' } else { '~' });
    packer.packed
}

struct Packer {
    packed: String,
    nodes: usize,
    characters: usize,
    is_whole: bool,
}

impl Packer {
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
        } else if let Some(text) = json::string(value) {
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
