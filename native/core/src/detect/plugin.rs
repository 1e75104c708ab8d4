//! What a plugin declares: detectors, their guidance rules, and the sets that hold them.

use std::fmt;

use super::{Flag, TaskFacts};
use crate::model::vocabulary::{Confidence, vocabulary};

/// One fixed line of advice for the model.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub text: &'static str,
    /// Its place in the Baseline Guidance, which fills the slots that no evidence claims.
    pub baseline: Option<u8>,
}

/// A pure function from one task's facts to the calls that look avoidable, with its own manual page.
#[derive(Debug)]
pub struct Detector {
    pub code: &'static str,
    /// A few plain words for a report's row.
    pub title: &'static str,
    pub confidences: &'static [Confidence],
    pub rule: &'static Rule,
    pub finds: &'static str,
    pub why: &'static str,
    pub example: &'static str,
    pub quiet_on: &'static str,
    pub check: fn(&TaskFacts<'_>) -> Vec<Flag>,
}

vocabulary! {
    /// Whether a set may still change. A stable version keeps its codes, rules and triggers for good.
    Status { Stable = "stable", Experimental = "experimental" }
}

/// One version of a group of detectors, which are selected together.
#[derive(Debug)]
pub struct DetectorSet {
    pub name: &'static str,
    pub version: u32,
    pub status: Status,
    /// Whether it is part of the selection `recommended`, which runs when nothing is selected.
    pub default: bool,
    pub summary: &'static str,
}

impl DetectorSet {
    pub(super) fn is(&self, other: &Self) -> bool {
        (self.name, self.version) == (other.name, other.version)
    }
}

impl fmt::Display for DetectorSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}", self.name, self.version)
    }
}

/// What a plugin submits to `inventory`.
#[derive(Clone, Copy)]
pub enum Registration {
    Set(&'static DetectorSet),
    Member(&'static DetectorSet, &'static Detector),
    /// A detector that finds overheads. Its rule is advice for the user, and never reaches the model.
    OverheadMember(&'static DetectorSet, &'static Detector),
    /// A set that stands in for this version of itself, which has been removed.
    Replaces(&'static DetectorSet, u32),
    /// A set whose findings are each charged in full, whatever other findings name the same calls.
    ChargedInFull(&'static DetectorSet),
}

inventory::collect!(Registration);
