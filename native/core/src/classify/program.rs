//! The fixed names under which shell time is reported.

use crate::vocabulary::vocabulary;

vocabulary! {
    /// The part of a call likeliest to have taken its time. Traces store these words: add, never rename.
    Program {
        Sleep = "sleep",
        Script = "script",
        Subagent = "subagent",
        Other = "other",
    }
}
