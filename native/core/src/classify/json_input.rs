//! Parses a tool input that is JSON text, within the budget that `pack.js` keeps for a JavaScript value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::input::{BUDGET, INSPECTED_KEYS, ToolInput, Value};
use crate::json::utf16::utf16_length;
use crate::json::{self, Raw, Reader, Unparsed};

impl<'a> ToolInput<'a> {
    /// No input at all is `None`.
    pub fn from_json(input: Option<Unparsed<'a>>) -> Self {
        let mut parser = Parser { node_count: 0, characters: 0, is_whole: true };
        let part = input.map(|input| input.text().map_or(Part::Other(input), Part::Text));
        let value = part.map_or(Value::Literal("undefined".into()), |part| parser.value(part, 0));
        Self { value, is_whole: parser.is_whole && parser.characters <= BUDGET.characters }
    }
}

/// A value that waits for its turn, since the budget is spent in order of key. Most of an input is strings, so
/// those are read as they are met, and not gone through a second time.
enum Part<'a> {
    Text(Cow<'a, str>),
    Other(Unparsed<'a>),
}

impl<'a> Part<'a> {
    fn read(reader: &mut Reader<'a>) -> json::Result<Self> {
        if !reader.is_at_text() {
            return reader.unparsed().map(Self::Other);
        }
        if let Raw::Text(text) = reader.value()? { Ok(Self::Text(text)) } else { Err(json::NotJson) }
    }
}

struct Parser {
    node_count: usize,
    characters: usize,
    is_whole: bool,
}

impl Parser {
    fn value<'a>(&mut self, part: Part<'a>, depth: usize) -> Value<'a> {
        self.node_count += 1;
        let is_within_budget = self.node_count <= BUDGET.nodes;
        match part {
            // A text at the top may decide the classification, however much comes before it.
            Part::Text(text) if is_within_budget || depth <= 1 => return Value::Text(self.count(text)),
            Part::Other(value) if is_within_budget => match value.as_str() {
                json if !json.starts_with(['{', '[']) => {
                    return json
                        .parse()
                        .map_or_else(|_| Value::Literal(self.count(json.into())), Value::number);
                }
                _ if depth >= BUDGET.depth => {}
                json if json.starts_with('{') => return self.object(json, depth),
                json => return self.list(json, depth),
            },
            _ => {}
        }
        self.is_whole = false;
        Value::Unreadable
    }

    fn object<'a>(&mut self, json: &'a str, depth: usize) -> Value<'a> {
        let (mut entries, mut is_whole) = (BTreeMap::new(), true);
        Reader::whole(json, |object| {
            object.each_entry(|key, reader| {
                is_whole &= entries.len() < BUDGET.keys;
                if !is_whole && !INSPECTED_KEYS.contains(&&*key) {
                    return reader.skip();
                }
                Part::read(reader).map(|part| _ = entries.insert(key, part))
            })
        });
        self.is_whole &= is_whole;
        Value::Object(
            entries.into_iter().map(|(key, it)| (self.count(key), self.value(it, depth + 1))).collect(),
        )
    }

    fn list<'a>(&mut self, json: &'a str, depth: usize) -> Value<'a> {
        let mut items = Vec::new();
        Reader::whole(json, |list| {
            list.each_item(|reader| {
                if items.len() == BUDGET.items {
                    self.is_whole = false;
                    return reader.skip();
                }
                Part::read(reader).map(|part| items.push(part))
            })
        });
        Value::List(items.into_iter().map(|item| self.value(item, depth + 1)).collect())
    }

    fn count<'a>(&mut self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.characters += utf16_length(&text);
        text
    }
}
