//! A trace as it was found, before any rule has judged it. The Node binding and the file readers both
//! fill these, so that one decoder serves both.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::model::time::whole;
use crate::model::vocabulary::vocabulary;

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

/// The scalar fields of an object, in the order of their `Field` enum.
#[derive(Clone, Debug)]
pub struct RawFields<'a, Field, const N: usize> {
    pub values: [Raw<'a>; N],
    pub has_unknown: bool,
    field: PhantomData<Field>,
}

impl<Field, const N: usize> Default for RawFields<'_, Field, N> {
    fn default() -> Self {
        Self { values: std::array::from_fn(|_| Raw::Absent), has_unknown: false, field: PhantomData }
    }
}

macro_rules! fields {
    ($(#[$meta:meta])* $alias:ident: $field:ident { $($body:tt)* }) => {
        vocabulary! {
            /// The keys that hold one value each.
            $field { $($body)* } }

        $(#[$meta])*
        pub type $alias<'a> = RawFields<'a, $field, { $field::ALL.len() }>;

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
    };
}

fields! {
    /// The fields of a trace, other than its lists.
    RawHeader: TraceField {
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
        UserWaitMs = "userWaitMs",
        Source = "source",
        Arm = "arm",
        Subagent = "subagent",
        CaseId = "caseId",
        Score = "score",
        TurnCount = "turnCount",
        ModelWallMs = "modelWallMs",
        ModelWasteMs = "modelWasteMs",
    }
}

fields! {
    /// The fields of a call. An item that is no object has every field absent.
    RawCall: CallField {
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
        Estimated = "estimated",
        Program = "program",
        Turn = "turn",
        Parent = "parent",
        Failure = "failure",
    }
}

fields! {
    /// The fields of a finding, other than its lists.
    RawFindingFields: FindingField {
        Code = "code",
        Signature = "signature",
        Confidence = "confidence",
        SuspectedWasteMs = "suspectedWasteMs",
        GuidanceId = "guidanceId",
        Guidance = "guidance",
        ModelWasteMs = "modelWasteMs",
        WasteUsd = "wasteUsd",
    }
}

fields! {
    /// The fields of a turn, other than its usage.
    RawTurnFields: TurnField {
        Sequence = "sequence",
        StartOffsetMs = "startOffsetMs",
        DurationMs = "durationMs",
        StopReason = "stopReason",
        Model = "model",
        ThinkingLevel = "thinkingLevel",
        ThinkingChars = "thinkingChars",
        EditChars = "editChars",
        OtherCallChars = "otherCallChars",
        ProseChars = "proseChars",
    }
}

fields! {
    /// The fields of a usage.
    RawUsage: UsageField {
        InputTokens = "inputTokens",
        OutputTokens = "outputTokens",
        ReasoningTokens = "reasoningTokens",
        CacheReadTokens = "cacheReadTokens",
        CacheWriteTokens = "cacheWriteTokens",
        CostUsd = "costUsd",
    }
}

fields! {
    /// The fields of an overhead, other than its lists.
    RawOverheadFields: OverheadField {
        Code = "code",
        Ms = "ms",
        Usd = "usd",
    }
}

fields! {
    /// The fields of a row of dropped calls.
    RawDroppedCalls: DroppedField {
        ToolName = "toolName",
        Family = "family",
        Program = "program",
        CallCount = "callCount",
        FailureCount = "failureCount",
        CallMs = "callMs",
    }
}

/// A turn as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawTurn<'a> {
    pub fields: RawTurnFields<'a>,
    pub usage: Option<RawUsage<'a>>,
}

/// An overhead as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawOverhead<'a> {
    pub fields: RawOverheadFields<'a>,
    pub call_sequences: RawList<Raw<'a>>,
    pub turn_sequences: RawList<Raw<'a>>,
}

/// A finding as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawFinding<'a> {
    pub fields: RawFindingFields<'a>,
    pub turn_sequences: RawList<Raw<'a>>,
    pub related_sequences: RawList<Raw<'a>>,
    pub call_sequences: RawList<Raw<'a>>,
}

/// A trace as it was found.
#[derive(Clone, Debug, Default)]
pub struct RawTrace<'a> {
    pub header: RawHeader<'a>,
    pub injected_rule_ids: RawList<Raw<'a>>,
    pub detector_sets: RawList<Raw<'a>>,
    pub calls: RawList<RawCall<'a>>,
    pub findings: RawList<RawFinding<'a>>,
    pub usage: Option<RawUsage<'a>>,
    pub turns: RawList<RawTurn<'a>>,
    pub overheads: RawList<RawOverhead<'a>>,
    pub dropped_calls: RawList<RawDroppedCalls<'a>>,
}
