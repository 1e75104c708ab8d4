//! A value that has been checked, and is read further only if somebody needs it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::utf16::utf16_length;
use super::{Fields, Raw, Reader};

/// One JSON value, as it is written.
#[derive(Clone, Copy, Debug)]
pub struct Unparsed<'a>(pub(super) &'a str);

impl<'a> Unparsed<'a> {
    /// `None` if it is not JSON.
    pub fn of(json: &'a str) -> Option<Self> {
        Reader::whole(json, Reader::unparsed)
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Its text, if it is a string.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let string = Some(self.0).filter(|json| json.starts_with('"'))?;
        if let Raw::Text(text) = Reader::whole(string, Reader::value)? { Some(text) } else { None }
    }

    /// The length of its text as JavaScript measures it, without the cost of unescaping that.
    pub fn text_length(self) -> usize {
        let Some(text) = self.0.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else { return 0 };
        let (mut length, mut rest) = (utf16_length(text), text.as_bytes());
        while let Some(at) = memchr::memchr(b'\\', rest) {
            let escape_length = if rest[at + 1] == b'u' { r"\u0000".len() } else { r"\n".len() };
            length -= escape_length - 1;
            rest = &rest[at + escape_length..];
        }
        length
    }

    pub fn fields<T: Fields<'a>>(self) -> T {
        super::parse(self.0).unwrap_or_default()
    }

    /// Anything but a list has none.
    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        Reader::whole(self.0, |list| list.each_item(|item| item.unparsed().map(|item| items.push(item))));
        items
    }

    /// Anything but an object has none.
    pub fn entries(self) -> BTreeMap<Cow<'a, str>, Self> {
        let mut entries = BTreeMap::new();
        Reader::whole(self.0, |object| {
            object.each_entry(|key, value| value.unparsed().map(|value| _ = entries.insert(key, value)))
        });
        entries
    }
}
