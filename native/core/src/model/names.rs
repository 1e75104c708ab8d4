//! The only free text in a trace: names, checked to be too plain to carry anything else.

use std::fmt;
use std::ops::Deref;

use compact_str::CompactString;
use serde::Serialize;
use ts_rs::TS;

use super::vocabulary::Family;

/// Declares a text that can only be made by passing its check.
macro_rules! checked_name {
    ($(#[$doc:meta])* $name:ident, $is_valid:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, TS)]
        #[ts(type = "string")]
        pub struct $name(CompactString);

        impl $name {
            /// The place of a name that has yet to be set.
            pub(super) const BLANK: Self = Self(CompactString::const_new(""));

            pub fn parse(text: &str) -> Option<Self> {
                let is_valid: fn(&str) -> bool = $is_valid;
                is_valid(text).then(|| Self(text.into()))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, text: &str) -> bool {
                self.0 == text
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, text: &&str) -> bool {
                self.0 == *text
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    };
}

checked_name! {
    /// A task or session id: 1 to 128 letters, digits, underscores or hyphens.
    Id, |text| (1..=Id::MAX_LENGTH).contains(&text.len()) && text.bytes().all(Id::allows)
}

checked_name! {
    /// A tool's name if it is a plain identifier, `[a-z][a-z0-9_-]{0,63}`; else a fixed label.
    ToolName, |text| is_word(text, b"_-")
}

checked_name! {
    /// What a finding is a case of, such as `call.timeout`: names joined by dots.
    Code, |text| text.split('.').all(is_name)
}

checked_name! {
    /// The name of a Guidance Rule, such as `avoid-repeat`.
    RuleId, is_name
}

checked_name! {
    /// One version of a detector set, as `name@version`. The set need not be in this build.
    SetId, |text| text.split_once('@').is_some_and(|(name, version)| {
        is_name(name) && (1..=10).contains(&version.len()) && version.bytes().all(|byte| byte.is_ascii_digit())
    })
}

checked_name! {
    /// Stands for the exact text of some guidance: 6 to 64 hex digits.
    PolicyVersion, |text| (6..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

checked_name! {
    /// A model's name without its provider or path: at most 80 of `[A-Za-z0-9._:@+-]`.
    ModelName, |text| (1..=80).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:@+-".contains(&byte))
}

checked_name! {
    /// A harness's own name for a case, such as `HumanEval/12`. It is the one text in a trace that may be
    /// anything, so it never reaches a detector or a model.
    CaseId, |text| (1..=200).contains(&text.chars().count())
}

fn is_name(text: &str) -> bool {
    is_word(text, b"-")
}

fn is_word(text: &str, marks: &[u8]) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9') || marks.contains(&byte))
}

impl Id {
    const MAX_LENGTH: usize = 128;
    pub const LEGACY_TASK: &str = "legacy-task";
    pub const LEGACY_SESSION: &str = "legacy-session";

    fn allows(byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
    }

    /// Makes an id of any text: other characters become `-`, and empty text becomes `fallback`.
    pub fn normalize(text: &str, fallback: &'static str) -> Self {
        if text.is_empty() {
            return Self(CompactString::const_new(fallback));
        }
        let replaced = |character| u8::try_from(character).ok().filter(|&byte| Self::allows(byte));
        Self(text.chars().take(Self::MAX_LENGTH).map(|c| replaced(c).map_or('-', char::from)).collect())
    }

    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string().into())
    }
}

impl ToolName {
    /// The label for a tool whose own name may not be stored.
    pub fn coarse(family: Family) -> Self {
        Self(CompactString::const_new(family.coarse_tool_name()))
    }
}

impl ModelName {
    /// Keeps only what follows the last slash, since some names are file paths or hold an account number.
    pub fn of(full_name: &str) -> Option<Self> {
        Self::parse(full_name.rsplit(['/', '\\']).next()?)
    }
}

impl SetId {
    pub fn name(&self) -> &str {
        self.split_once('@').map_or("", |(name, _)| name)
    }
}
