//! Declares the parts of a log's row that are read. All else is skipped unseen, so no other text is taken.

use serde::de::MapAccess;
use serde_json::value::RawValue;
pub use tooltime_core::wire::json::{fields, value};

/// Declares a struct, and the key that each field is read from: by `value`, by `fields` if it is such a
/// struct itself, or as `unparsed` JSON.
macro_rules! row_part {
    ($(#[$meta:meta])* $name:ident<$life:lifetime> {
        $($(#[$doc:meta])* $field:ident: $type:ty = $read:ident($key:pat)),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Default)]
        pub struct $name<$life> { $($(#[$doc])* pub $field: $type),+ }

        impl<$life> tooltime_core::wire::json::Fields<$life> for $name<$life> {
            fn read<A: serde::de::MapAccess<$life>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
                match key {
                    $($key => self.$field = $crate::formats::draft::fields::$read(object)?,)+
                    _ => tooltime_core::wire::json::skip(object)?,
                }
                Ok(())
            }
        }
    };
}
pub(crate) use row_part;

/// A value as it stands in the line. Null is absent.
pub fn unparsed<'de, A: MapAccess<'de>>(object: &mut A) -> Result<Option<&'de RawValue>, A::Error> {
    object.next_value()
}
