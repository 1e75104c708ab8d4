//! The Task Trace, schema version 1: all that is ever kept of a task.

use std::ops::Not;

use compact_str::CompactString;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::model::Program;
use crate::model::fingerprint::Fingerprint;
use crate::model::interval::{Interval, Union};
use crate::model::time::{Moment, Ms};
use crate::model::vocabulary::{
    Arm, Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};
use crate::registry::Detector;

pub const SCHEMA_VERSION: u8 = 1;
pub const MAX_CALLS: usize = 5_000;
pub const MAX_FINDINGS: usize = 1_000;
pub const MAX_RULE_IDS: usize = 100;
pub const MAX_SET_IDS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub schema_version: u8,
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub completed_at: Moment,
    pub outcome: Outcome,
    pub mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_version: Option<CompactString>,
    pub injected_rule_ids: Vec<&'static str>,
    pub task_wall_ms: Ms,
    pub tool_wall_ms: Ms,
    pub tool_call_ms: Ms,
    pub suspected_waste_ms: Ms,
    pub calls: Vec<Call>,
    pub findings: Vec<Finding>,
    pub dropped_call_count: u64,

    // The additions, which Core v1 does not show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detector_sets: Option<Vec<CompactString>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_wait_ms: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm: Option<Arm>,
}

impl Trace {
    pub fn call(&self, sequence: u64) -> Option<&Call> {
        find_call(&self.calls, sequence)
    }

    /// The time of all findings together: a call that two of them name counts once.
    pub(crate) fn time_of_findings(&self) -> Ms {
        let flagged = self.findings.iter().flat_map(|finding| &finding.call_sequences);
        time_of(&self.calls, flagged).min(self.tool_wall_ms)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub tool_name: ToolName,
    pub fingerprint: Fingerprint,
    pub family: Family,
    pub operation: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub sequence: u64,
    pub start_offset_ms: Ms,
    /// The time billed to the call: none for waiting on the user, and for a parent what its children leave.
    pub duration_ms: Ms,
    pub is_error: bool,
    pub result_kind: ResultKind,

    // The additions, which Core v1 does not show.
    #[serde(skip_serializing_if = "Not::not")]
    pub estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
}

impl Call {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// What a reader would call it: its program if it has one, else its tool.
    pub fn label(&self) -> &str {
        match self.program {
            Some(program) if program != Program::Other => program.as_str(),
            _ => self.tool_name.as_str(),
        }
    }
}

pub(crate) fn find_call(calls: &[Call], sequence: u64) -> Option<&Call> {
    calls.binary_search_by_key(&sequence, |call| call.sequence).ok().map(|index| &calls[index])
}

/// The time during which at least one of the named calls ran.
pub(crate) fn time_of<'a>(calls: &[Call], sequences: impl IntoIterator<Item = &'a u64>) -> Ms {
    let named = sequences.into_iter().filter_map(|&sequence| find_call(calls, sequence));
    named.map(Call::interval).collect::<Union>().length()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub detector: &'static Detector,
    pub confidence: Confidence,
    pub call_sequences: Vec<u64>,
    pub suspected_waste_ms: Ms,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut finding = serializer.serialize_struct("Finding", 7)?;
        finding.serialize_field("code", self.detector.code)?;
        finding.serialize_field("signature", self.detector.code)?;
        finding.serialize_field("confidence", &self.confidence)?;
        finding.serialize_field("callSequences", &self.call_sequences)?;
        finding.serialize_field("suspectedWasteMs", &self.suspected_waste_ms)?;
        finding.serialize_field("guidanceId", self.detector.rule.id)?;
        finding.serialize_field("guidance", self.detector.rule.text)?;
        finding.end()
    }
}

/// A task or session id: 1 to 128 letters, digits, underscores or hyphens.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Id(CompactString);

impl Id {
    const MAX_LENGTH: usize = 128;
    pub const LEGACY_TASK: &str = "legacy-task";
    pub const LEGACY_SESSION: &str = "legacy-session";

    fn allows(byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
    }

    pub fn parse(text: &str) -> Option<Self> {
        ((1..=Self::MAX_LENGTH).contains(&text.len()) && text.bytes().all(Self::allows))
            .then(|| Self(text.into()))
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

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A tool's name if it is a plain identifier, `[a-z][a-z0-9_-]{0,63}`; else a fixed label.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct ToolName(CompactString);

impl ToolName {
    pub const BUILT_IN: &[&str] = &["bash", "powershell", "read", "ls", "grep", "find", "edit", "write"];

    pub fn parse(name: &str) -> Option<Self> {
        let is_plain = name.len() <= 64
            && name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
        is_plain.then(|| Self(name.into()))
    }

    pub fn coarse(family: Family) -> Self {
        Self(CompactString::const_new(family.coarse_tool_name()))
    }

    pub fn is_built_in(&self) -> bool {
        Self::BUILT_IN.contains(&self.as_str())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
