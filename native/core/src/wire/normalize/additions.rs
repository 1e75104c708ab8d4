//! Reads the optional parts of a trace, which Core v1 lacks. What is wrong there is left out, and is never a
//! reason to refuse the trace.

use super::Normalizer;
use crate::detect::DetectorKind;
use crate::model::Program;
use crate::model::names::{ModelName, ToolName};
use crate::model::time::Ms;
use crate::model::trace::{DroppedCalls, MAX_SCORE, Overhead};
use crate::model::turn::{OutputSizes, Turn};
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{Family, StopReason, ThinkingLevel};
use crate::wire::raw::{
    DroppedField, OverheadField, Raw, RawDroppedCalls, RawList, RawOverhead, RawTurn, RawUsage, TurnField,
    UsageField,
};

impl Normalizer<'_> {
    /// Those that lie within the task, with rising sequences.
    pub(super) fn turns(&mut self, raw: &RawList<RawTurn<'_>>, task_wall_ms: Ms) -> Vec<Turn> {
        let mut last_sequence = 0;
        self.optional_list(raw, |it, raw| {
            let turn = it
                .turn(raw)
                .filter(|turn| turn.sequence > last_sequence && turn.interval().end <= task_wall_ms)?;
            last_sequence = turn.sequence;
            Some(turn)
        })
    }

    fn turn(&mut self, raw: &RawTurn<'_>) -> Option<Turn> {
        use TurnField as F;
        let fields = &raw.fields;
        self.changed |= fields.has_unknown;
        let [thinking, edits, other_calls, prose] =
            [F::ThinkingChars, F::EditChars, F::OtherCallChars, F::ProseChars]
                .map(|field| self.number(&fields[field]).unwrap_or(0));
        Some(Turn {
            sequence: fields[F::Sequence].whole()?,
            start_offset_ms: fields[F::StartOffsetMs].whole()?,
            duration_ms: fields[F::DurationMs].whole()?,
            stop_reason: self.word(&fields[F::StopReason], StopReason::parse, || StopReason::Stop),
            model: self.optional(&fields[F::Model], ModelName::parse),
            thinking_level: self.optional(&fields[F::ThinkingLevel], ThinkingLevel::parse),
            usage: self.usage(raw.usage.as_ref()),
            sizes: OutputSizes { thinking, edits, other_calls, prose },
        })
    }

    pub(super) fn usage(&mut self, raw: Option<&RawUsage<'_>>) -> Option<Usage> {
        use UsageField as F;
        let raw = raw?;
        let usage = Usage {
            input_tokens: self.number(&raw[F::InputTokens]),
            output_tokens: self.number(&raw[F::OutputTokens]),
            reasoning_tokens: self.number(&raw[F::ReasoningTokens]),
            cache_read_tokens: self.number(&raw[F::CacheReadTokens]),
            cache_write_tokens: self.number(&raw[F::CacheWriteTokens]),
            cost: self.money(&raw[F::CostUsd]),
        };
        self.changed |= raw.has_unknown || !usage.is_known();
        Some(usage).filter(Usage::is_known)
    }

    pub(super) fn overhead(&mut self, raw: &RawOverhead<'_>, task_wall_ms: Ms) -> Option<Overhead> {
        let fields = &raw.fields;
        let detector = self.known.detector(fields[OverheadField::Code].text()?);
        self.changed |= fields.has_unknown;
        Some(Overhead {
            code: detector.filter(|it| it.kind == DetectorKind::Overhead)?.code.clone(),
            call_sequences: self.list(&raw.call_sequences, |_, call| call.whole()),
            turn_sequences: self.list(&raw.turn_sequences, |_, turn| turn.whole()),
            ms: self.at_most(&fields[OverheadField::Ms], task_wall_ms)?,
            usd: self.money(&fields[OverheadField::Usd]),
        })
    }

    /// The rows can't hold more calls than were dropped.
    pub(super) fn dropped_calls(
        &mut self,
        raw: &RawList<RawDroppedCalls<'_>>,
        mut dropped_count: u64,
    ) -> Vec<DroppedCalls> {
        use DroppedField as F;
        self.optional_list(raw, |it, raw| {
            let call_count = raw[F::CallCount].whole()?;
            dropped_count = dropped_count.checked_sub(call_count)?;
            it.changed |= raw.has_unknown;
            Some(DroppedCalls {
                tool_name: ToolName::parse(raw[F::ToolName].text()?)?,
                family: Family::parse(raw[F::Family].text()?)?,
                program: it.optional(&raw[F::Program], Program::parse),
                call_count,
                failure_count: it.at_most(&raw[F::FailureCount], call_count)?,
                call_ms: raw[F::CallMs].whole()?,
            })
        })
    }

    pub(super) fn optional_list<R, T>(
        &mut self,
        raw: &RawList<R>,
        read: impl FnMut(&mut Self, &R) -> Option<T>,
    ) -> Vec<T> {
        if matches!(raw, RawList::Absent) { Vec::new() } else { self.list(raw, read) }
    }

    pub(super) fn number(&mut self, raw: &Raw<'_>) -> Option<u64> {
        self.at_most(raw, u64::MAX)
    }

    pub(super) fn at_most(&mut self, raw: &Raw<'_>, limit: u64) -> Option<u64> {
        let number = raw.whole();
        self.changed |= !raw.is_absent() && number.is_none_or(|number| number > limit);
        number.map(|number| number.min(limit))
    }

    pub(super) fn money(&mut self, raw: &Raw<'_>) -> Option<Usd> {
        let amount = raw.number().and_then(Usd::from_dollars);
        self.changed |=
            !raw.is_absent() && amount.is_none_or(|amount| Some(amount.dollars()) != raw.number());
        amount
    }

    pub(super) fn score(&mut self, raw: &Raw<'_>) -> Option<f64> {
        let score = raw.number().filter(|score| score.abs() <= MAX_SCORE);
        self.changed |= !raw.is_absent() && score.is_none();
        score
    }

    /// A field that is either `true` or absent.
    pub(super) fn mark(&mut self, raw: &Raw<'_>) -> bool {
        let is_set = raw.boolean() == Some(true);
        self.changed |= !is_set && !raw.is_absent();
        is_set
    }
}
