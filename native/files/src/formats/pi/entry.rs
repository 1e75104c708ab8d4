//! One line of a Pi session file, versions 1 to 3, with only the fields that tell time or kind.

use std::borrow::Cow;

use serde::de::{MapAccess, SeqAccess};
use serde_json::value::RawValue;
use tooltime_core::classify::excerpt::MAX_CONTENT_ITEMS;
use tooltime_core::classify::{ClassifiedResult, Classifier, ToolResult};
use tooltime_core::model::time::{Moment, Ms, whole};
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::wire::json::{self, Fields, Object, Shape};
use tooltime_core::wire::raw::{Raw, RawList};

/// The most content blocks, or nested calls, that are read of one message.
pub const MAX_BLOCKS: usize = 10_000;

/// One line of the file.
#[derive(Default)]
pub struct Entry<'a> {
    pub kind: Raw<'a>,
    pub id: Raw<'a>,
    pub parent_id: Raw<'a>,
    custom_type: Raw<'a>,
    data: CustomData<'a>,
    timestamp: Raw<'a>,
    pub cwd: Raw<'a>,
    pub message: Message<'a>,
    /// Only traces and envelopes have one.
    pub schema_version: Raw<'a>,
}

/// What an extension keeps in a custom entry.
#[derive(Default)]
struct CustomData<'a> {
    mode: Raw<'a>,
}

/// A prompt, a response or a result.
#[derive(Default)]
pub struct Message<'a> {
    pub role: Raw<'a>,
    timestamp: Raw<'a>,
    pub content: Content<'a>,
    pub stop_reason: Raw<'a>,
    pub tool_call_id: Raw<'a>,
    pub is_error: Raw<'a>,
    duration_ms: Raw<'a>,
    pub nested_calls: Vec<NestedCall<'a>>,
}

/// What a message says.
pub enum Content<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block<'a>>),
}

/// One piece of content: text, thinking, an image or a tool call.
#[derive(Default)]
pub struct Block<'a> {
    pub kind: Raw<'a>,
    text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub arguments: Option<&'a RawValue>,
}

/// A call that another call made.
#[derive(Default)]
pub struct NestedCall<'a> {
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub arguments: Option<&'a RawValue>,
    pub status: Raw<'a>,
    duration_ms: Raw<'a>,
    pub error: Raw<'a>,
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        json::parse(line)
    }

    /// Whether its parent is null, as that of a tree's first entry is.
    pub fn is_root(&self) -> bool {
        self.parent_id == Raw::Other
    }

    /// The mode, if this is the entry that `/tooltime mode` writes.
    pub fn chosen_mode(&self) -> Option<Mode> {
        let is_ours =
            self.kind.text() == Some("custom") && self.custom_type.text() == Some("pi-tooltime-mode");
        Mode::parse(self.data.mode.text().filter(|_| is_ours)?)
    }

    /// When Pi wrote the entry.
    pub fn written_at(&self) -> Option<Moment> {
        moment(&self.timestamp).or_else(|| moment(&self.message.timestamp))
    }

    /// When its message began: a prompt was submitted, or the model was asked.
    pub fn begun_at(&self) -> Option<Moment> {
        moment(&self.message.timestamp).or_else(|| moment(&self.timestamp))
    }
}

fn moment(raw: &Raw<'_>) -> Option<Moment> {
    raw.text().map_or_else(|| Moment::from_epoch_ms(raw.number()?), Moment::parse)
}

fn duration(raw: &Raw<'_>) -> Option<Ms> {
    whole(raw.number()?.round())
}

impl Message<'_> {
    pub fn duration_ms(&self) -> Option<Ms> {
        duration(&self.duration_ms)
    }

    pub fn result(&self, classifier: &Classifier) -> ClassifiedResult {
        let is_error = self.is_error.boolean() == Some(true);
        if !is_error && self.content.blocks().iter().any(|block| block.text.text().is_none()) {
            return classifier.read_result(ToolResult::Data(None), false);
        }
        classifier.read_result(ToolResult::text(&self.content.text()), is_error)
    }
}

impl NestedCall<'_> {
    pub fn duration_ms(&self) -> Option<Ms> {
        duration(&self.duration_ms)
    }
}

impl<'a> Content<'a> {
    pub fn blocks(&self) -> &[Block<'a>] {
        if let Self::Blocks(blocks) = self { blocks } else { &[] }
    }

    pub fn text(&self) -> Cow<'_, str> {
        if let Self::Text(text) = self {
            return text.as_ref().into();
        }
        let texts = self.blocks().iter().take(MAX_CONTENT_ITEMS).filter_map(|block| block.text.text());
        texts.map(Cow::Borrowed).reduce(|all, next| all + "\n" + next).unwrap_or_default()
    }
}

impl Default for Content<'_> {
    fn default() -> Self {
        Self::Blocks(Vec::new())
    }
}

impl<'de> Shape<'de> for Content<'de> {
    fn from_scalar(scalar: Raw<'de>) -> Self {
        if let Raw::Text(text) = scalar { Self::Text(text) } else { Self::default() }
    }

    fn from_list<A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        json::first_items::<Object<_>, A>(list, MAX_BLOCKS).map(|(blocks, _)| Self::Blocks(blocks))
    }
}

impl<'de> Fields<'de> for Entry<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "type" => self.kind = json::value(object)?,
            "id" => self.id = json::value(object)?,
            "timestamp" => self.timestamp = json::value(object)?,
            "parentId" => self.parent_id = json::value(object)?,
            "customType" => self.custom_type = json::value(object)?,
            "data" => self.data = json::fields(object)?,
            "cwd" => self.cwd = json::value(object)?,
            "message" => self.message = json::fields(object)?,
            "schemaVersion" => self.schema_version = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for CustomData<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "mode" => self.mode = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Message<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "role" => self.role = json::value(object)?,
            "timestamp" => self.timestamp = json::value(object)?,
            "content" => self.content = json::value(object)?,
            "stopReason" => self.stop_reason = json::value(object)?,
            "toolCallId" => self.tool_call_id = json::value(object)?,
            "isError" => self.is_error = json::value(object)?,
            "durationMs" => self.duration_ms = json::value(object)?,
            "nestedCalls" => self.nested_calls = json::fields::<NestedCalls, A>(object)?.0,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Block<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "type" => self.kind = json::value(object)?,
            "text" => self.text = json::value(object)?,
            "id" => self.id = json::value(object)?,
            "name" => self.name = json::value(object)?,
            "arguments" => self.arguments = object.next_value()?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

#[derive(Default)]
struct NestedCalls<'a>(Vec<NestedCall<'a>>);

impl<'de> Fields<'de> for NestedCalls<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        if key != "calls" {
            return json::skip(object);
        }
        if let RawList::Items { items, .. } = json::list::<Object<_>, MAX_BLOCKS, A>(object)? {
            self.0 = items;
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for NestedCall<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "id" => self.id = json::value(object)?,
            "name" => self.name = json::value(object)?,
            "arguments" => self.arguments = object.next_value()?,
            "status" => self.status = json::value(object)?,
            "durationMs" => self.duration_ms = json::value(object)?,
            "error" => self.error = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}
