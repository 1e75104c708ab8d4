//! Parses a tool input that is JSON text, within the budget that `pack.js` keeps for a JavaScript value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::input::{BUDGET, INSPECTED_KEYS, ToolInput, Value, utf16_length};

type Entries<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

impl<'a> ToolInput<'a> {
    /// No input at all is `None`.
    pub fn from_json(input: Option<&'a RawValue>) -> Self {
        let mut parser = Parser { node_count: 0, characters: 0, is_whole: true };
        let value = input.map_or(Value::Literal("undefined".into()), |input| parser.value(input, 0));
        Self { value, is_whole: parser.is_whole && parser.characters <= BUDGET.characters }
    }
}

/// The text of a value that is a string. Serde would copy each one, and would word an error for any other value.
pub fn json_string(value: &RawValue) -> Option<Cow<'_, str>> {
    let text = value.get().strip_prefix('"')?.strip_suffix('"')?;
    if !text.contains('\\') {
        return Some(text.into());
    }
    serde_json::from_str(value.get()).ok().map(Cow::Owned)
}

struct Parser {
    node_count: usize,
    characters: usize,
    is_whole: bool,
}

impl Parser {
    fn value<'a>(&mut self, value: &'a RawValue, depth: usize) -> Value<'a> {
        let json = value.get();
        self.node_count += 1;
        // A text at the top may decide the classification, however much comes before it.
        let is_spared = depth <= 1 && json.starts_with('"');
        if (self.node_count > BUDGET.nodes && !is_spared)
            || (json.starts_with(['{', '[']) && depth >= BUDGET.depth)
        {
            self.is_whole = false;
            Value::Unreadable
        } else if json.starts_with('{') {
            let (entries, is_whole) = value.deserialize_map(FirstEntries).unwrap_or_default();
            self.is_whole &= is_whole;
            Value::Object(
                entries.into_iter().map(|(key, it)| (self.count(key), self.value(it, depth + 1))).collect(),
            )
        } else if json.starts_with('[') {
            let (items, is_whole) = value.deserialize_seq(FirstItems).unwrap_or_default();
            self.is_whole &= is_whole;
            Value::List(items.into_iter().map(|item| self.value(item, depth + 1)).collect())
        } else if let Some(text) = json_string(value) {
            Value::Text(self.count(text))
        } else {
            json.parse().map_or_else(|_| Value::Literal(self.count(json.into())), Value::number)
        }
    }

    fn count<'a>(&mut self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.characters += utf16_length(&text);
        text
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
