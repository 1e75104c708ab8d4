//! A value as JavaScript would hold it, before any rule has judged it.

use std::borrow::Cow;

/// JavaScript's `Number.MAX_SAFE_INTEGER`. Every number that we hand over stays within it.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The number as a safe, non-negative integer, if it is one.
pub fn whole(number: f64) -> Option<u64> {
    let integer = number as u64;
    (integer as f64 == number && integer <= MAX_SAFE_INTEGER).then_some(integer)
}

/// One value, of whatever type it was found to be.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Raw<'a> {
    #[default]
    Absent,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    /// Null, or an object or a list where none belongs.
    Other,
}

impl Raw<'_> {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    pub fn whole(&self) -> Option<u64> {
        whole(self.number()?)
    }

    pub fn boolean(&self) -> Option<bool> {
        if let Self::Bool(value) = *self { Some(value) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// A list, cut off at its cap.
#[derive(Clone, Debug, Default)]
pub enum RawList<T> {
    #[default]
    Absent,
    NotAList,
    Items {
        items: Vec<T>,
        was_cut: bool,
    },
}
