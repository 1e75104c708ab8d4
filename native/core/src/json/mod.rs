//! Reads JSON as leniently as `JSON.parse`, in one pass and without copying. Derived serde types would
//! refuse a repeated key, `1.0` for an integer, or a field of another type, and lose the whole line.

mod record;
mod value;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub(crate) use record::record;
pub use record::{Checked, Field, Partial, Record};
pub use value::{MAX_SAFE_INTEGER, Raw, RawList, whole};

/// Something that can be made of any JSON value. What it has no use for is skipped without recursion.
pub trait Shape<'de>: Sized {
    fn from_scalar(scalar: Raw<'de>) -> Self;

    fn from_object<A: MapAccess<'de>>(object: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(object).map(|_| Self::from_scalar(Raw::Other))
    }

    fn from_list<A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| Self::from_scalar(Raw::Other))
    }
}

/// An object of which some fields matter. Any other value reads as an object with no fields.
pub trait Fields<'de>: Default {
    /// Must take the value from `object`, by [`value`], [`list`] or [`skip`].
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error>;
}

/// `None` if `JSON.parse` would throw.
pub fn parse<'de, T: Fields<'de>>(line: &'de str) -> Option<T> {
    let (mut fields, mut json) = (T::default(), serde_json::Deserializer::from_str(line));
    InPlace(&mut fields).deserialize(&mut json).and_then(|()| json.end()).ok()?;
    Some(fields)
}

pub fn value<'de, T: Shape<'de>, A: MapAccess<'de>>(object: &mut A) -> Result<T, A::Error> {
    object.next_value().map(|Loose(value)| value)
}

pub fn fields<'de, T: Fields<'de>, A: MapAccess<'de>>(object: &mut A) -> Result<T, A::Error> {
    value(object).map(|Object(fields)| fields)
}

/// The fields of an object that is already being visited.
pub fn fields_of<'de, T: Fields<'de>, A: MapAccess<'de>>(object: A) -> Result<T, A::Error> {
    Object::from_object(object).map(|Object(fields)| fields)
}

/// As [`fields`], for an object that is too large to move about cheaply.
pub fn fill<'de, T: Fields<'de>, A: MapAccess<'de>>(fields: &mut T, object: &mut A) -> Result<(), A::Error> {
    // Of a repeated key, the last value alone counts.
    *fields = T::default();
    object.next_value_seed(InPlace(fields))
}

pub fn skip<'de, A: MapAccess<'de>>(object: &mut A) -> Result<(), A::Error> {
    object.next_value::<IgnoredAny>().map(drop)
}

/// The first `CAP` items of a list, each read as a `T` and kept as what it converts into.
pub fn list<'de, T: Item<'de>, const CAP: usize, A: MapAccess<'de>>(
    object: &mut A,
) -> Result<RawList<T::Kept>, A::Error> {
    value::<Capped<T, CAP>, A>(object).map(|Capped(list)| list)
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

    fn from_object<A: MapAccess<'de>>(object: A) -> Result<Self, A::Error> {
        let mut fields = T::default();
        InPlace(&mut fields).visit_map(object)?;
        Ok(Self(fields))
    }
}

impl<'de, T: Fields<'de>> Item<'de> for Object<T> {
    type Kept = T;

    fn keep(self) -> T {
        self.0
    }
}

struct Capped<'de, T: Item<'de>, const CAP: usize>(RawList<T::Kept>);

impl<'de, T: Item<'de>, const CAP: usize> Shape<'de> for Capped<'de, T, CAP> {
    fn from_scalar(_: Raw<'de>) -> Self {
        Self(RawList::NotAList)
    }

    fn from_list<A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        first_items::<T, A>(list, CAP).map(|(items, was_cut)| Self(RawList::Items { items, was_cut }))
    }
}

/// At most `cap` items, and whether there were more.
pub fn first_items<'de, T: Item<'de>, A: SeqAccess<'de>>(
    mut list: A,
    cap: usize,
) -> Result<(Vec<T::Kept>, bool), A::Error> {
    let (mut items, mut was_cut) = (Vec::new(), false);
    while items.len() < cap {
        let Some(Loose::<T>(item)) = list.next_element()? else { return Ok((items, was_cut)) };
        items.push(item.keep());
    }
    while list.next_element::<IgnoredAny>()?.is_some() {
        was_cut = true;
    }
    Ok((items, was_cut))
}

/// Reads an object's fields into a value that is there already. Any other JSON leaves that as it is.
struct InPlace<'a, T>(&'a mut T);

impl<'de, T: Fields<'de>> DeserializeSeed<'de> for InPlace<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: Fields<'de>> Visitor<'de> for InPlace<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(Loose::<Raw<'de>>(key)) = object.next_key()? {
            self.0.read(key.text().unwrap_or_default(), &mut object)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(list).map(drop)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}

struct Loose<T>(T);

impl<'de, T: Shape<'de>> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue(PhantomData)).map(Self)
    }
}

struct AnyValue<T>(PhantomData<T>);

impl<'de, T: Shape<'de>> Visitor<'de> for AnyValue<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Other))
    }

    fn visit_bool<E>(self, value: bool) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Bool(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Number(value as f64)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Number(value as f64)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Number(value)))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Text(Cow::Borrowed(text))))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::from_scalar(Raw::Text(Cow::Owned(text.to_owned()))))
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<T, A::Error> {
        T::from_object(object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::from_list(list)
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
