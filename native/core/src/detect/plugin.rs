//! What a plugin declares: detectors, their Guidance Rules, and the sets that hold them.

use std::fmt;

use super::{CallFacts, TaskFacts};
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

/// A detector's verdict on some calls. The engine works out their time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub confidence: Confidence,
    pub sequences: Vec<u64>,
}

impl Flag {
    /// One finding that names all of `calls`; none if there are none.
    pub fn together<'a, 'b: 'a>(
        confidence: Confidence,
        calls: impl IntoIterator<Item = &'a CallFacts<'b>>,
    ) -> Vec<Self> {
        let sequences: Vec<_> = calls.into_iter().map(|call| call.sequence).collect();
        if sequences.is_empty() { Vec::new() } else { vec![Self { confidence, sequences }] }
    }

    /// A finding for each of `calls`.
    pub fn each<'a, 'b: 'a>(
        confidence: Confidence,
        calls: impl IntoIterator<Item = &'a CallFacts<'b>>,
    ) -> Vec<Self> {
        calls.into_iter().map(|call| Self { confidence, sequences: vec![call.sequence] }).collect()
    }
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
    /// Whether it runs when the user selects nothing.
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
}

inventory::collect!(Registration);
