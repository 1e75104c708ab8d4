//! The detector sets: a folder per set version, a file per detector. See `docs/writing-detectors.md`.

pub mod failed_edits;
pub mod groups;
pub mod patterns;
pub mod rules;
pub mod tester;

use tooltime_core::detect::{Catalog, Clash};

/// Puts a detector into the set of the folder that this is called from.
macro_rules! register {
    ($detector:path) => {
        tooltime_core::inventory::submit!(tooltime_core::detect::Registration::Member(
            &super::SET,
            &$detector
        ));
    };
}

/// As `register!`, for a detector that finds overheads.
macro_rules! register_overhead {
    ($detector:path) => {
        tooltime_core::inventory::submit!(tooltime_core::detect::Registration::OverheadMember(
            &super::SET,
            &$detector
        ));
    };
}

/// Says that a set stands in for a version of itself that has been removed. It must have all of that version's
/// codes, with the same rules, so that stored traces keep their findings.
macro_rules! replaces {
    ($set:path, version $version:literal) => {
        tooltime_core::inventory::submit!(tooltime_core::detect::Registration::Replaces(&$set, $version));
    };
}

macro_rules! register_set {
    ($set:path) => {
        tooltime_core::inventory::submit!(tooltime_core::detect::Registration::Set(&$set));
    };
}

/// All that a detector's file needs.
pub mod prelude {
    pub use tooltime_core::classify::agents::ToolKind;
    pub use tooltime_core::detect::{
        CallFacts, Detector, DetectorSet, EarlierCall, Flag, Rule, Status, TaskFacts, TurnFacts,
    };
    pub use tooltime_core::model::Program;
    pub use tooltime_core::model::time::Ms;
    pub use tooltime_core::model::vocabulary::Confidence::{High, Medium};
    pub use tooltime_core::model::vocabulary::{
        Failure, Family, FileKind, Intent, Operation, ResultKind, Scope, StopReason,
    };
    pub use tooltime_core::record::TimedCall;

    #[cfg(test)]
    pub use crate::tester::{
        Tester, bash, compaction, edit, failed_turn, next_task, pause, read, tool, turn, write,
    };
    pub use crate::{groups, patterns, rules};
}

include!(concat!(env!("OUT_DIR"), "/sets.rs"));

/// The catalog with these sets in it. Asking here keeps the linker from dropping this crate.
pub fn catalog() -> Result<&'static Catalog, &'static Clash> {
    Catalog::linked()
}
