//! How each of our own types is checked when it is a field of a stored record.

use std::borrow::Cow;

use super::Program;
use super::fingerprint::Fingerprint;
use super::names::{CaseId, Code, Id, ModelName, PolicyVersion, RuleId, SetId, ToolName};
use super::time::Moment;
use super::trace::MAX_SET_IDS;
use super::usage::Usd;
use super::vocabulary::*;
use crate::json::{Checked, Field, Raw};

/// A text that has to pass its type's `parse`. After the arrow stands its blank value.
macro_rules! text_fields {
    ($($type:ty => $blank:expr $(, or $fallback:expr)? $(, at_most $max:expr)?;)+) => {$(
        impl Field for $type {
            type Given = Self;

            $(const MAX_ITEMS: usize = $max;)?

            fn blank() -> Self {
                $blank
            }

            $(fn fallback() -> Option<Self> {
                Some($fallback)
            })?

            fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
                Checked::new(scalar.text().and_then(Self::parse))
            }
        }
    )+};
}

/// Words and names that have nothing to stand in for a wrong one.
macro_rules! plain_fields {
    (words: $($word:ty),+; names: $($name:ty),+) => {
        text_fields! { $($word => Self::ALL[0];)+ $($name => Self::BLANK;)+ }
    };
}

plain_fields! {
    words: Arm, Confidence, ContextSource, Failure, Family, Intent, MissCause, Mode, Operation, Outcome, ResultKind, Scope,
        ServiceTier, Source, ThinkingLevel;
    names: CaseId, Code, Id, ModelName, PolicyVersion, RuleId, ToolName
}

text_fields! {
    // A later release may know more of these words.
    Program => Self::Other, or Self::Other;
    StopReason => Self::Stop, or Self::Stop;
    SetId => Self::BLANK, at_most MAX_SET_IDS;
    Purpose => Self::Other, or Self::Other;
    Fingerprint => Self::placeholder(0);
    Moment => Self::default();
}

impl Field for Usd {
    type Given = Self;

    fn blank() -> Self {
        Self::default()
    }

    fn is_blank(&self) -> bool {
        *self == Self::default()
    }

    fn of_scalar(scalar: &Raw<'_>) -> Checked<Self> {
        let value = scalar.number().and_then(Self::from_dollars);
        Checked { value, is_changed: value.is_none() || value.map(Self::dollars) != scalar.number() }
    }
}

/// A rule's text is never read from a trace, but always taken from the catalog.
impl Field for Cow<'static, str> {
    type Given = Self;

    fn blank() -> Self {
        Self::default()
    }
}
