//! Declares a stored object once: its fields' names, how they are written, and how they are checked on reading.
//!
//! A field's type is its check. A value that fails it is left out, and only costs the whole object if the field
//! is required.

use super::{Fields, Item, Raw, Reader, Result, Shape};

/// What was read, if it passed its check.
pub struct Checked<T> {
    pub value: Option<T>,
    /// Something was left out or replaced.
    pub is_changed: bool,
}

impl<T> Checked<T> {
    pub fn new(value: Option<T>) -> Self {
        Self { is_changed: value.is_none(), value }
    }

    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Checked<U> {
        Checked { value: self.value.map(convert), is_changed: self.is_changed }
    }
}

/// A type that a field of a [`record!`] can have. It takes one kind of JSON value, and refuses the others.
pub trait Field: Sized {
    /// Its type in TypeScript, where the field is there.
    type Given;

    /// The most items that a list of it may have.
    const MAX_ITEMS: usize = 5_000;

    /// The value of a field that has not been set.
    fn blank() -> Self;

    /// An optional field is not written while it is blank.
    fn is_blank(&self) -> bool {
        false
    }

    /// Even a required field is not written when it has no value at all.
    fn is_absent(&self) -> bool {
        false
    }

    /// What stands in for a value that is refused, or that is required and missing.
    fn fallback() -> Option<Self> {
        None
    }

    fn of_scalar(_: &Raw<'_>) -> Checked<Self> {
        Checked::new(None)
    }

    fn of_object(reader: &mut Reader<'_>) -> Result<Checked<Self>> {
        reader.skip().map(|()| Checked::new(None))
    }

    fn of_list(reader: &mut Reader<'_>) -> Result<Checked<Self>> {
        reader.skip().map(|()| Checked::new(None))
    }

    /// Adds the keys of every object that it can hold.
    fn add_keys(_: &mut Vec<&'static str>) {}
}

impl<'de, T: Field> Shape<'de> for Checked<T> {
    fn from_scalar(scalar: Raw<'de>) -> Self {
        T::of_scalar(&scalar)
    }

    fn from_object(reader: &mut Reader<'de>) -> Result<Self> {
        T::of_object(reader)
    }

    fn from_list(reader: &mut Reader<'de>) -> Result<Self> {
        T::of_list(reader)
    }
}

impl<'de, T: Field> Item<'de> for Checked<T> {
    type Kept = Self;

    fn keep(self) -> Self {
        self
    }
}

/// An object that [`record!`] has declared.
pub trait Record: Field {
    /// The keys that it can't do without.
    const REQUIRED: &[&str];

    /// Takes the value of one key from `reader`.
    fn read(into: &mut Partial<Self>, key: &str, reader: &mut Reader<'_>) -> Result<()>;

    /// Whether the fields make sense together.
    fn is_sound(&self) -> bool;
}

/// A record while it is being read.
#[derive(Clone, Debug)]
pub struct Partial<T> {
    pub value: T,
    /// Something was left out or replaced.
    pub is_changed: bool,
    /// A bit for each required field that has a value.
    found: u64,
}

impl<T: Field> Default for Partial<T> {
    fn default() -> Self {
        Self { value: T::blank(), is_changed: false, found: 0 }
    }
}

impl<T: Record> Partial<T> {
    /// Reads the value of `key` into the field that `field` picks.
    pub fn set<F: Field>(
        &mut self,
        key: &str,
        reader: &mut Reader<'_>,
        field: fn(&mut T) -> &mut F,
    ) -> Result<()> {
        let Checked { value, is_changed } = reader.value::<Checked<F>>()?;
        let value = value.or_else(F::fallback);
        let bit = T::REQUIRED.iter().position(|&required| required == key).map_or(0, |place| 1 << place);
        self.found = if value.is_some() { self.found | bit } else { self.found & !bit };
        self.is_changed |= is_changed;
        *field(&mut self.value) = value.unwrap_or_else(F::blank);
        Ok(())
    }

    /// `has_fallback` says of each required field whether it may be missing.
    pub fn finish(self, has_fallback: &[bool]) -> Checked<T> {
        let is_found = |place: usize| self.found & (1 << place) != 0;
        let is_whole = has_fallback.iter().enumerate().all(|(place, &may_lack)| may_lack || is_found(place));
        let is_kept = is_whole && self.value.is_sound();
        let is_changed = self.is_changed || !is_kept || !(0..has_fallback.len()).all(is_found);
        Checked { value: is_kept.then_some(self.value), is_changed }
    }
}

impl<'de, T: Record> Fields<'de> for Partial<T> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> Result<()> {
        T::read(self, key, reader)
    }
}

/// Declares a struct, its JSON, its TypeScript type and its reading.
macro_rules! record {
    (
        $(#[$meta:meta])* $name:ident {
            required { $($(#[$doc:meta])* $field:ident: $type:ty = $key:literal,)* }
            optional { $($(#[$more_doc:meta])* $more:ident: $more_type:ty = $more_key:literal,)* }
            $(sound_if $is_sound:expr)?
        }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, ts_rs::TS)]
        #[ts(optional_fields)]
        $(#[$meta])*
        pub struct $name {
            $(
                $(#[$doc])*
                #[serde(rename = $key, skip_serializing_if = "crate::json::Field::is_absent")]
                pub $field: $type,
            )*
            $(
                $(#[$more_doc])*
                #[serde(rename = $more_key, skip_serializing_if = "crate::json::Field::is_blank")]
                #[ts(as = "Option<<_ as crate::json::Field>::Given>")]
                pub $more: $more_type,
            )*
        }

        impl $crate::json::Field for $name {
            type Given = Self;

            fn blank() -> Self {
                Self { $($field: $crate::json::Field::blank(),)* $($more: $crate::json::Field::blank(),)* }
            }

            fn of_object(reader: &mut $crate::json::Reader<'_>) -> $crate::json::Result<$crate::json::Checked<Self>> {
                let partial: $crate::json::Partial<Self> = reader.fields()?;
                Ok(partial.finish(&[$(<$type as $crate::json::Field>::fallback().is_some()),*]))
            }

            fn add_keys(keys: &mut Vec<&'static str>) {
                keys.extend([$($key,)* $($more_key,)*]);
                $(<$type as $crate::json::Field>::add_keys(keys);)*
                $(<$more_type as $crate::json::Field>::add_keys(keys);)*
            }
        }

        impl $crate::json::Record for $name {
            const REQUIRED: &[&str] = &[$($key),*];

            fn read(
                into: &mut $crate::json::Partial<Self>,
                key: &str,
                reader: &mut $crate::json::Reader<'_>,
            ) -> $crate::json::Result<()> {
                match key {
                    $($key => into.set(key, reader, |record| &mut record.$field),)*
                    $($more_key => into.set(key, reader, |record| &mut record.$more),)*
                    _ => reader.skip().map(|()| into.is_changed = true),
                }
            }

            fn is_sound(&self) -> bool {
                true $(&& $is_sound(self))?
            }
        }
    };
}
pub(crate) use record;

impl<T: Field> Field for Option<T> {
    type Given = T::Given;

    fn blank() -> Self {
        None
    }

    fn is_blank(&self) -> bool {
        self.is_none()
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }

    fn fallback() -> Option<Self> {
        Some(T::fallback())
    }

    fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
        T::of_scalar(scalar).map(Some)
    }

    fn of_object(reader: &mut Reader<'_>) -> Result<Checked<Self>> {
        Ok(T::of_object(reader)?.map(Some))
    }

    fn of_list(reader: &mut Reader<'_>) -> Result<Checked<Self>> {
        Ok(T::of_list(reader)?.map(Some))
    }

    fn add_keys(keys: &mut Vec<&'static str>) {
        T::add_keys(keys);
    }
}

impl<T: Field> Field for Vec<T> {
    type Given = Self;

    fn blank() -> Self {
        Self::new()
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }

    fn fallback() -> Option<Self> {
        Some(Self::new())
    }

    fn of_list(reader: &mut Reader<'_>) -> Result<Checked<Self>> {
        let (items, was_cut) = reader.first_items::<Checked<T>>(T::MAX_ITEMS)?;
        let is_changed = was_cut || items.iter().any(|item| item.is_changed);
        Ok(Checked { value: Some(items.into_iter().filter_map(|item| item.value).collect()), is_changed })
    }

    fn add_keys(keys: &mut Vec<&'static str>) {
        T::add_keys(keys);
    }
}

/// A safe, non-negative integer.
impl Field for u64 {
    type Given = Self;

    fn blank() -> Self {
        0
    }

    fn is_blank(&self) -> bool {
        *self == 0
    }

    fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
        Checked::new(scalar.whole())
    }
}

impl Field for f64 {
    type Given = Self;

    fn blank() -> Self {
        0.0
    }

    fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
        Checked::new(scalar.number())
    }
}

/// An optional one is either `true` or absent.
impl Field for bool {
    type Given = Self;

    fn blank() -> Self {
        false
    }

    fn is_blank(&self) -> bool {
        !self
    }

    fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
        Checked::new(scalar.boolean().filter(|&is_set| is_set))
    }
}
