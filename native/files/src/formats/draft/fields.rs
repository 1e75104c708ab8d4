//! Declares the parts of a log's row that are read. All else is skipped unseen, so no other text is taken.

use serde::de::MapAccess;
use serde_json::value::RawValue;
use tooltime_core::json::{self, Shape};

pub use tooltime_core::json::fill as fields;

/// Declares a struct, and the key that each field is read from: by `value`, by `fields` if it is such a
/// struct itself, or as `unparsed` JSON.
macro_rules! row_part {
    ($(#[$meta:meta])* $name:ident<$life:lifetime> {
        $($(#[$doc:meta])* $field:ident: $type:ty = $read:ident($key:pat)),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Default)]
        pub struct $name<$life> { $($(#[$doc])* pub $field: $type),+ }

        impl<$life> tooltime_core::json::Fields<$life> for $name<$life> {
            fn read<A: serde::de::MapAccess<$life>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
                match key {
                    $($key => $crate::formats::draft::fields::$read(&mut self.$field, object)?,)+
                    _ => tooltime_core::json::skip(object)?,
                }
                Ok(())
            }
        }
    };
}
pub(crate) use row_part;

pub fn value<'de, T: Shape<'de>, A: MapAccess<'de>>(field: &mut T, object: &mut A) -> Result<(), A::Error> {
    json::value(object).map(|value| *field = value)
}

/// A value as it stands in the line. Null is absent.
pub fn unparsed<'de, A: MapAccess<'de>>(
    field: &mut Option<&'de RawValue>,
    object: &mut A,
) -> Result<(), A::Error> {
    object.next_value().map(|value| *field = value)
}
