//! What a message says: text, thinking and tool calls. Every agent writes it in much the same form.

use std::borrow::Cow;

use tooltime_core::classify::excerpt::MAX_CONTENT_ITEMS;
use tooltime_core::classify::{ClassifiedResult, Classifier, ToolResult};
use tooltime_core::json::utf16::utf16_length;
use tooltime_core::json::{self, Fields, Object, Raw, Reader, Shape, Unparsed};
use tooltime_core::record::Size;

/// The most content blocks, or nested calls, that are read of one message.
pub const MAX_BLOCKS: usize = 10_000;

/// What a message says.
pub enum Content<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block<'a>>),
}

/// One piece of content: text, thinking, an image, a tool call or, in Claude Code, a result.
#[derive(Default)]
pub struct Block<'a> {
    pub kind: Raw<'a>,
    text: Raw<'a>,
    thinking: Option<Unparsed<'a>>,
    /// A call's id, also in the result that answers it.
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub arguments: Option<Unparsed<'a>>,
    pub is_error: Raw<'a>,
    pub content: Content<'a>,
}

impl<'a> Content<'a> {
    pub fn blocks(&self) -> &[Block<'a>] {
        if let Self::Blocks(blocks) = self { blocks } else { &[] }
    }

    /// Whether it holds anything but text, such as an image.
    fn has_data(&self) -> bool {
        self.blocks().iter().any(|block| block.text.text().is_none())
    }

    /// Reads it as what a tool gave back.
    pub fn as_result(&self, classifier: &Classifier, is_error: bool) -> ClassifiedResult {
        if !is_error && self.has_data() {
            return classifier.read_result(ToolResult::Data(None), false);
        }
        classifier.read_result(ToolResult::text(&self.text()), is_error)
    }

    pub fn thinking_chars(&self) -> u64 {
        self.blocks().iter().filter_map(|block| block.thinking).map(Unparsed::text_length).sum::<usize>()
            as u64
    }

    pub fn prose_chars(&self) -> u64 {
        match self {
            Self::Text(text) => utf16_length(text) as u64,
            Self::Blocks(blocks) => {
                blocks.iter().filter_map(|block| block.text.text()).map(utf16_length).sum::<usize>() as u64
            }
        }
    }

    /// How much of the context it takes, as a prompt.
    pub fn size(&self) -> Size {
        let images = self.blocks().iter().filter(|block| block.kind.text() == Some("image"));
        Size { chars: self.prose_chars(), image_count: images.count() as u64 }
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

    fn from_list(reader: &mut Reader<'de>) -> json::Result<Self> {
        reader.first_items::<Object<_>>(MAX_BLOCKS).map(|(blocks, _)| Self::Blocks(blocks))
    }
}

impl<'de> Fields<'de> for Block<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "type" => self.kind = reader.value()?,
            "text" => self.text = reader.value()?,
            "thinking" => self.thinking = reader.optional()?,
            "id" | "tool_use_id" => self.id = reader.value()?,
            "name" => self.name = reader.value()?,
            "arguments" | "input" => self.arguments = reader.optional()?,
            "is_error" => self.is_error = reader.value()?,
            "content" => self.content = reader.value()?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}
