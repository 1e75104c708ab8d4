//! Reads JSON as leniently as `JSON.parse`, in one pass and without copying. Derived serde types would
//! refuse a repeated key, `1.0` for an integer, or a field of another type, and lose the whole line.
//! The parser is `jiter`, which steps through logs faster than `serde_json` does.

mod reader;
mod record;
mod unparsed;
pub mod utf16;
mod value;

pub use reader::{NotJson, Reader, Result};
pub(crate) use record::record;
pub use record::{Checked, Field, Partial, Record};
pub use unparsed::Unparsed;
pub use value::{MAX_SAFE_INTEGER, Raw, RawList, whole};

/// Something that can be made of any JSON value. What it has no use for is skipped without recursion.
pub trait Shape<'de>: Sized {
    fn from_scalar(scalar: Raw<'de>) -> Self;

    fn from_object(reader: &mut Reader<'de>) -> Result<Self> {
        reader.skip_as()
    }

    fn from_list(reader: &mut Reader<'de>) -> Result<Self> {
        reader.skip_as()
    }
}

/// An object of which some fields matter. Any other value reads as an object with no fields.
pub trait Fields<'de>: Default {
    /// Must take the key's value from `reader`, if only by skipping it.
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> Result<()>;
}

/// `None` if `JSON.parse` would throw.
pub fn parse<'de, T: Fields<'de>>(line: &'de str) -> Option<T> {
    let mut fields = T::default();
    Reader::whole(line, |reader| reader.add_fields(&mut fields))?;
    Some(fields)
}

/// What a list can hold.
pub trait Item<'de>: Shape<'de> {
    type Kept;

    fn keep(self) -> Self::Kept;
}

impl<'de> Shape<'de> for Raw<'de> {
    fn from_scalar(scalar: Self) -> Self {
        scalar
    }
}

impl<'de> Item<'de> for Raw<'de> {
    type Kept = Self;

    fn keep(self) -> Self {
        self
    }
}

/// Reads a value as an object with these [`Fields`].
pub struct Object<T>(T);

impl<'de, T: Fields<'de>> Shape<'de> for Object<T> {
    fn from_scalar(_: Raw<'de>) -> Self {
        Self(T::default())
    }

    fn from_object(reader: &mut Reader<'de>) -> Result<Self> {
        let mut fields = T::default();
        reader.add_fields(&mut fields)?;
        Ok(Self(fields))
    }
}

impl<'de, T: Fields<'de>> Item<'de> for Object<T> {
    type Kept = T;

    fn keep(self) -> T {
        self.0
    }
}

/// JavaScript writes half an emoji as `\ud83d`, which no Rust string can hold. Each such escape is moved
/// into the private use area, `\ue83d`, so that its line is read and different texts stay different.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    let surrogate_at = |json: &[u8], at: usize| match json.get(at..at + 4)? {
        [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B'] => Some(Half::High),
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F'] => Some(Half::Low),
        _ => None,
    };
    let escapes = memchr::memmem::Finder::new(br"\u");
    let mut from = 0;
    while let Some(at) = escapes.find(&json[from..]).map(|offset| from + offset) {
        from = at + 2;
        let is_escaped = || json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        match surrogate_at(json, at).filter(|_| !is_escaped()) {
            Some(Half::High) if surrogate_at(json, at + 6) == Some(Half::Low) => from = at + 8,
            Some(_) => json[at + 2] = b'e',
            None => {}
        }
    }
}

#[derive(PartialEq)]
enum Half {
    High,
    Low,
}
