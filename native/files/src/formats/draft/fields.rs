//! Declares the parts of a log's row that are read. All else is skipped unseen, so no other text is taken.

use tooltime_core::json::{self, Fields, Object, Reader, Shape, Unparsed};

use crate::formats::content::MAX_BLOCKS;

/// Declares a struct, and the key that each field is read from: by `value`, by `fields` if it is such a
/// struct itself, as the `items` of a list of them, or as `unparsed` JSON.
macro_rules! row_part {
    ($(#[$meta:meta])* $name:ident<$life:lifetime> {
        $($(#[$doc:meta])* $field:ident: $type:ty = $read:ident($key:pat)),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Default)]
        pub struct $name<$life> { $($(#[$doc])* pub $field: $type),+ }

        impl<$life> tooltime_core::json::Fields<$life> for $name<$life> {
            fn read(&mut self, key: &str, reader: &mut tooltime_core::json::Reader<$life>) -> tooltime_core::json::Result<()> {
                match key {
                    $($key => $crate::formats::draft::fields::$read(&mut self.$field, reader)?,)+
                    _ => reader.skip()?,
                }
                Ok(())
            }
        }
    };
}
pub(crate) use row_part;

pub fn value<'de, T: Shape<'de>>(field: &mut T, reader: &mut Reader<'de>) -> json::Result<()> {
    reader.value().map(|value| *field = value)
}

pub fn fields<'de, T: Fields<'de>>(field: &mut T, reader: &mut Reader<'de>) -> json::Result<()> {
    reader.fill(field)
}

pub fn items<'de, T: Fields<'de>>(field: &mut Vec<T>, reader: &mut Reader<'de>) -> json::Result<()> {
    reader.first_items::<Object<T>>(MAX_BLOCKS).map(|(items, _)| *field = items)
}

/// A value as it stands in the line. Null is absent.
pub fn unparsed<'de>(field: &mut Option<Unparsed<'de>>, reader: &mut Reader<'de>) -> json::Result<()> {
    reader.optional().map(|value| *field = value)
}
