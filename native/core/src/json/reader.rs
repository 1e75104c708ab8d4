//! Steps through one JSON text. Each value is taken as the shape that its reader wants, or skipped.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, Peek};
use smallvec::SmallVec;

use super::{Fields, Item, Object, Raw, RawList, Shape, Unparsed};

/// Content can hold content, so a line could exhaust the stack. Whatever lies deeper than this is skipped.
const MAX_DEPTH: usize = 32;

/// The text is not JSON.
#[derive(Debug)]
pub struct NotJson;

/// What was read, unless the text turned out not to be JSON.
pub type Result<T> = std::result::Result<T, NotJson>;

impl From<JiterError> for NotJson {
    fn from(_: JiterError) -> Self {
        Self
    }
}

/// A place in a JSON text. Each method takes the value that comes next.
pub struct Reader<'de> {
    text: &'de str,
    parser: Jiter<'de>,
    depth: usize,
}

impl<'de> Reader<'de> {
    /// Reads a text that holds one value and nothing more.
    pub fn whole<T>(text: &'de str, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let mut reader = Self { text, parser: Jiter::new(text.as_bytes()), depth: 0 };
        read(&mut reader).ok().filter(|_| reader.parser.finish().is_ok())
    }

    /// It is inlined so that a scalar goes straight into its field. To copy one that has just been written stalls the
    /// processor for longer than it took to read.
    #[inline(always)]
    pub fn value<T: Shape<'de>>(&mut self) -> Result<T> {
        let scalar = match self.parser.peek()? {
            Peek::String => Raw::Text(borrowed_from(self.text, self.parser.known_str()?)),
            Peek::Object if self.depth < MAX_DEPTH => return T::from_object(self),
            Peek::Array if self.depth < MAX_DEPTH => return T::from_list(self),
            Peek::Object | Peek::Array | Peek::Null => return self.skip_as(),
            first @ (Peek::True | Peek::False) => Raw::Bool(self.parser.known_bool(first)?),
            first => Raw::Number(self.parser.known_float(first)?),
        };
        Ok(T::from_scalar(scalar))
    }

    pub fn fields<T: Fields<'de>>(&mut self) -> Result<T> {
        self.value().map(|Object(fields)| fields)
    }

    /// As [`Self::fields`], for an object that is too large to move about cheaply. Of a repeated key, the last
    /// value alone counts.
    pub fn fill<T: Fields<'de>>(&mut self, fields: &mut T) -> Result<()> {
        *fields = T::default();
        self.add_fields(fields)
    }

    pub(super) fn add_fields<T: Fields<'de>>(&mut self, fields: &mut T) -> Result<()> {
        self.each_entry(|key, reader| fields.read(&key, reader))
    }

    /// The first `cap` items of a list, each read as a `T` and kept as what it converts into.
    pub fn list<T: Item<'de>>(&mut self, cap: usize) -> Result<RawList<T::Kept>> {
        if self.parser.peek()? != Peek::Array {
            return self.skip().map(|()| RawList::NotAList);
        }
        self.first_items::<T>(cap).map(|(items, was_cut)| RawList::Items { items, was_cut })
    }

    /// At most `cap` items, and whether there were more.
    pub fn first_items<T: Item<'de>>(&mut self, cap: usize) -> Result<(Vec<T::Kept>, bool)> {
        let (mut items, mut was_cut) = (Vec::new(), false);
        self.each_item(|reader| {
            was_cut = items.len() == cap;
            if was_cut { reader.skip() } else { reader.value::<T>().map(|item| items.push(item.keep())) }
        })?;
        Ok((items, was_cut))
    }

    /// `read` must take each key's value. Anything but an object has no entries.
    pub fn each_entry(&mut self, mut read: impl FnMut(Cow<'de, str>, &mut Self) -> Result<()>) -> Result<()> {
        if self.parser.peek()? != Peek::Object {
            return self.skip();
        }
        self.depth += 1;
        let mut next = self.parser.next_object_bytes()?;
        while let Some(key) = next {
            read(key_in(self.text, key)?, self)?;
            next = self.parser.next_key_bytes()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// `read` must take each item. Anything but a list has no items.
    pub fn each_item(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.parser.peek()? != Peek::Array {
            return self.skip();
        }
        self.depth += 1;
        let mut next = self.parser.known_array()?;
        while next.is_some() {
            read(self)?;
            next = self.parser.array_step()?;
        }
        self.depth -= 1;
        Ok(())
    }

    pub fn is_at_text(&mut self) -> bool {
        self.parser.peek().is_ok_and(|first| first == Peek::String)
    }

    /// A value as it stands in the text.
    pub fn unparsed(&mut self) -> Result<Unparsed<'de>> {
        self.parser.peek()?;
        let start = self.parser.current_index();
        self.skip()?;
        Ok(Unparsed(&self.text[start..self.parser.current_index()]))
    }

    /// As [`Self::unparsed`], but null is absent.
    pub fn optional(&mut self) -> Result<Option<Unparsed<'de>>> {
        self.unparsed().map(|value| Some(value).filter(|value| value.as_str() != "null"))
    }

    pub(super) fn skip_as<T: Shape<'de>>(&mut self) -> Result<T> {
        self.skip().map(|()| T::from_scalar(Raw::Other))
    }

    /// The parser's own way of skipping stops at 200 levels, and `JSON.parse` doesn't.
    pub fn skip(&mut self) -> Result<()> {
        let parser = &mut self.parser;
        let mut is_in_object = SmallVec::<[bool; MAX_DEPTH]>::new();
        loop {
            let first = parser.peek()?;
            let has_opened = match first {
                Peek::Object => parser.next_object_bytes()?.is_some(),
                Peek::Array => parser.known_array()?.is_some(),
                _ => parser.known_skip(first).map(|()| false)?,
            };
            if has_opened {
                is_in_object.push(first == Peek::Object);
                continue;
            }
            while !match is_in_object.last() {
                Some(true) => parser.next_key_bytes()?.is_some(),
                Some(false) => parser.array_step()?.is_some(),
                None => return Ok(()),
            } {
                is_in_object.pop();
            }
        }
    }
}

/// The parser lends a string only until its next step, though one that had no escape still stands in the text.
#[inline(always)]
fn borrowed_from<'de>(text: &'de str, string: &str) -> Cow<'de, str> {
    let start = string.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    let in_text = text.get(start..start.saturating_add(string.len()));
    in_text.map_or_else(|| string.to_owned().into(), Cow::Borrowed)
}

/// A key hardly ever has an escape, and the parser is far quicker to find one than to decode it.
#[inline(always)]
fn key_in<'de>(text: &'de str, written: &[u8]) -> Result<Cow<'de, str>> {
    let start = written.as_ptr().addr() - text.as_ptr().addr();
    let end = start + written.len();
    if written.iter().all(|&byte| byte != b'\\') {
        return Ok(text[start..end].into());
    }
    unescaped(&text[start - 1..=end]).map(Cow::Owned)
}

#[cold]
fn unescaped(quoted: &str) -> Result<String> {
    Ok(Jiter::new(quoted.as_bytes()).next_str()?.to_owned())
}
