//! A trace as it was found. The Node binding and the file readers both fill these, so that one decoder serves both.
//!
//! Core v1's fields are listed here, since its decoder has fixed rules for each. Any other key is read as `model`
//! declares it.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::json::{self, Field, Fields, Object, Partial, Raw, RawList, Reader};
use crate::model::trace::{Call, Finding, MAX_CALLS, MAX_FINDINGS, MAX_RULE_IDS, Trace};
use crate::model::vocabulary::vocabulary;

/// One object: Core v1's scalar fields in the order of their `Key` enum, and the optional fields of its `Record`.
#[derive(Clone, Debug)]
pub struct RawFields<'a, Key, Record, const N: usize> {
    pub values: [Raw<'a>; N],
    pub others: Partial<Record>,
    key: PhantomData<Key>,
}

impl<Key, Record: Field, const N: usize> Default for RawFields<'_, Key, Record, N> {
    fn default() -> Self {
        Self { values: std::array::from_fn(|_| Raw::Absent), others: Partial::default(), key: PhantomData }
    }
}

macro_rules! fields {
    ($(#[$meta:meta])* $alias:ident of $record:ident: $field:ident { $($body:tt)* }) => {
        vocabulary! {
            /// Core v1's keys that hold one value each.
            $field { $($body)* } }

        $(#[$meta])*
        pub type $alias<'a> = RawFields<'a, $field, $record, { $field::ALL.len() }>;

        impl<'a> Index<$field> for $alias<'a> {
            type Output = Raw<'a>;

            fn index(&self, field: $field) -> &Raw<'a> {
                &self.values[field as usize]
            }
        }

        impl IndexMut<$field> for $alias<'_> {
            fn index_mut(&mut self, field: $field) -> &mut Self::Output {
                &mut self.values[field as usize]
            }
        }

        impl<'de> Fields<'de> for $alias<'de> {
            fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
                match $field::parse(key) {
                    Some(field) => reader.value().map(|value| self[field] = value),
                    None => self.others.read(key, reader),
                }
            }
        }
    };
}

fields! {
    /// The fields of a trace, other than its lists.
    RawHeader of Trace: TraceField {
        SchemaVersion = "schemaVersion",
        TaskId = "taskId",
        SessionId = "sessionId",
        StartedAt = "startedAt",
        CompletedAt = "completedAt",
        Outcome = "outcome",
        Mode = "mode",
        Intent = "intent",
        PolicyVersion = "policyVersion",
        TaskWallMs = "taskWallMs",
        ToolWallMs = "toolWallMs",
        ToolCallMs = "toolCallMs",
        SuspectedWasteMs = "suspectedWasteMs",
        DroppedCallCount = "droppedCallCount",

    }
}

fields! {
    /// The fields of a call. An item that is no object has every field absent.
    RawCall of Call: CallField {
        ToolName = "toolName",
        Fingerprint = "fingerprint",
        Family = "family",
        Operation = "operation",
        Scope = "scope",
        Mutates = "mutates",
        Sequence = "sequence",
        StartOffsetMs = "startOffsetMs",
        DurationMs = "durationMs",
        IsError = "isError",
        ResultKind = "resultKind",

    }
}

fields! {
    /// The fields of a finding, other than its lists.
    RawFindingFields of Finding: FindingField {
        Code = "code",
        Signature = "signature",
        Confidence = "confidence",
        SuspectedWasteMs = "suspectedWasteMs",
        GuidanceId = "guidanceId",
        Guidance = "guidance",

    }
}

/// A finding as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawFinding<'a> {
    pub fields: RawFindingFields<'a>,
    pub call_sequences: RawList<Raw<'a>>,
}

/// A trace as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawTrace<'a> {
    pub header: RawHeader<'a>,
    pub injected_rule_ids: RawList<Raw<'a>>,
    pub calls: RawList<RawCall<'a>>,
    pub findings: RawList<RawFinding<'a>>,
}

impl<'de> Fields<'de> for RawTrace<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "calls" => self.calls = reader.list::<Object<_>>(MAX_CALLS)?,
            "findings" => self.findings = reader.list::<Object<_>>(MAX_FINDINGS)?,
            "injectedRuleIds" => self.injected_rule_ids = reader.list::<Raw>(MAX_RULE_IDS)?,
            _ => self.header.read(key, reader)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawFinding<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "callSequences" => self.call_sequences = reader.list::<Raw>(MAX_CALLS)?,
            _ => self.fields.read(key, reader)?,
        }
        Ok(())
    }
}
