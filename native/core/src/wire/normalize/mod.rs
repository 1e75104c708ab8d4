//! Reads each field of a raw trace, putting a safe value in place of any that isn't allowed.

mod additions;

use super::Issue;
use super::raw::{CallField, FindingField, Raw, RawCall, RawFinding, RawList, RawTrace, TraceField};
use crate::detect::{DetectorKind, Selection};
use crate::model::Program;
use crate::model::fingerprint::Fingerprint;
use crate::model::names::{CaseId, Id, PolicyVersion, SetId, ToolName};
use crate::model::time::Moment;
use crate::model::trace::{Call, Finding, SCHEMA_VERSION, Trace};
use crate::model::vocabulary::{
    Arm, Confidence, Failure, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};

pub(super) struct Normalizer<'a> {
    known: &'a Selection,
    pub changed: bool,
    pub lost_findings: bool,
}

impl<'a> Normalizer<'a> {
    pub fn new(known: &'a Selection) -> Self {
        Self { known, changed: false, lost_findings: false }
    }

    pub fn trace(&mut self, raw: &RawTrace<'_>) -> Result<Trace, Issue> {
        use TraceField as F;
        let header = &raw.header;
        if header[F::SchemaVersion].whole() != Some(SCHEMA_VERSION.into()) {
            return Err(Issue::UnsupportedSchema);
        }
        let total = |field| header[field].whole().ok_or(Issue::Invalid);
        let (task_wall_ms, tool_wall_ms) = (total(F::TaskWallMs)?, total(F::ToolWallMs)?);
        let known = self.known;
        self.changed |= header.has_unknown;

        let findings = self.list(&raw.findings, Self::finding);
        self.lost_findings = match &raw.findings {
            RawList::Items { items, was_cut } => *was_cut || items.len() != findings.len(),
            RawList::Absent | RawList::NotAList => true,
        };
        let beside_tools = task_wall_ms.saturating_sub(tool_wall_ms);
        let model_wall_ms = self.at_most(&header[F::ModelWallMs], beside_tools);
        let user_wait_ms = self.at_most(&header[F::UserWaitMs], beside_tools - model_wall_ms.unwrap_or(0));
        let turns = self.turns(&raw.turns, task_wall_ms);
        let turn_count = self.number(&header[F::TurnCount]);
        self.changed |= turn_count.unwrap_or(0) < turns.len() as u64;

        Ok(Trace {
            task_id: self.id(&header[F::TaskId], Id::LEGACY_TASK),
            session_id: self.id(&header[F::SessionId], Id::LEGACY_SESSION),
            started_at: self.moment(&header[F::StartedAt])?,
            completed_at: self.moment(&header[F::CompletedAt])?,
            outcome: header[F::Outcome].text().and_then(Outcome::parse).ok_or(Issue::Invalid)?,
            mode: header[F::Mode].text().and_then(Mode::parse).ok_or(Issue::Invalid)?,
            intent: self.optional(&header[F::Intent], Intent::parse),
            policy_version: self.optional(&header[F::PolicyVersion], PolicyVersion::parse),
            injected_rule_ids: self
                .list(&raw.injected_rule_ids, |_, id| Some(known.rule(id.text()?)?.id.clone())),
            task_wall_ms,
            tool_wall_ms,
            tool_call_ms: total(F::ToolCallMs)?,
            suspected_waste_ms: total(F::SuspectedWasteMs)?,
            calls: self.list(&raw.calls, Self::call),
            findings,
            dropped_call_count: total(F::DroppedCallCount)?,
            detector_sets: (!matches!(raw.detector_sets, RawList::Absent))
                .then(|| self.list(&raw.detector_sets, |_, id| SetId::parse(id.text()?))),
            user_wait_ms,
            source: self.optional(&header[F::Source], Source::parse),
            arm: self.optional(&header[F::Arm], Arm::parse),
            turn_count: turn_count.max((!turns.is_empty()).then_some(turns.len() as u64)),
            turns,
            model_wall_ms,
            usage: self.usage(raw.usage.as_ref()),
            model_waste_ms: self.at_most(&header[F::ModelWasteMs], model_wall_ms.unwrap_or(0)),
            overheads: self.optional_list(&raw.overheads, |it, raw| it.overhead(raw, task_wall_ms)),
            dropped_calls: self.dropped_calls(&raw.dropped_calls, total(F::DroppedCallCount)?),
            subagent: self.mark(&header[F::Subagent]),
            case_id: self.optional(&header[F::CaseId], CaseId::parse),
            score: self.score(&header[F::Score]),
            is_beside_parent: false,
            is_usage_in_parent: false,
        })
    }

    fn call(&mut self, raw: &RawCall<'_>) -> Option<Call> {
        use CallField as F;
        let sequence = raw[F::Sequence].whole().filter(|&sequence| sequence >= 1)?;
        let family = self.word(&raw[F::Family], Family::parse, || Family::Other);
        let operation = self.word(&raw[F::Operation], Operation::parse, || Operation::Unknown);
        let allowed_mutates =
            raw[F::Mutates].boolean().filter(|&mutates| mutates || !operation.always_mutates());
        self.changed |= raw.has_unknown;
        Some(Call {
            tool_name: self.word(&raw[F::ToolName], ToolName::parse, || ToolName::coarse(family)),
            fingerprint: self
                .word(&raw[F::Fingerprint], Fingerprint::parse, || Fingerprint::placeholder(sequence)),
            family,
            operation,
            scope: self.optional(&raw[F::Scope], Scope::parse),
            mutates: self.or_else(allowed_mutates, || true),
            sequence,
            start_offset_ms: raw[F::StartOffsetMs].whole()?,
            duration_ms: raw[F::DurationMs].whole()?,
            is_error: self.or_else(raw[F::IsError].boolean(), || false),
            result_kind: self.word(&raw[F::ResultKind], ResultKind::parse, || ResultKind::Unknown),
            estimated: self.mark(&raw[F::Estimated]),
            turn: self.number(&raw[F::Turn]),
            parent: self.number(&raw[F::Parent]),
            failure: self.optional(&raw[F::Failure], Failure::parse),
            program: (!raw[F::Program].is_absent())
                .then(|| self.word(&raw[F::Program], Program::parse, || Program::Other)),
        })
    }

    fn finding(&mut self, raw: &RawFinding<'_>) -> Option<Finding> {
        use FindingField as F;
        let fields = &raw.fields;
        let detector =
            self.known.detector(fields[F::Code].text()?).filter(|it| it.kind == DetectorKind::Finding)?;
        self.changed |= fields.has_unknown
            || fields[F::Signature].text() != Some(&detector.code)
            || fields[F::GuidanceId].text() != Some(&detector.rule.id)
            || fields[F::Guidance].text() != Some(&detector.rule.text);
        Some(Finding {
            code: detector.code.clone(),
            model_waste_ms: self.number(&fields[F::ModelWasteMs]),
            waste_usd: self.money(&fields[F::WasteUsd]),
            turn_sequences: self.optional_list(&raw.turn_sequences, |_, turn| turn.whole()),
            related_sequences: self.optional_list(&raw.related_sequences, |_, call| call.whole()),
            confidence: Confidence::parse(fields[F::Confidence].text()?)?,
            suspected_waste_ms: fields[F::SuspectedWasteMs].whole()?,
            // No call has sequence 0, so a reference that is no number fails as any other dangling one does.
            call_sequences: self.list(&raw.call_sequences, |_, sequence| Some(sequence.whole().unwrap_or(0))),
        })
    }

    fn id(&mut self, raw: &Raw<'_>, fallback: &'static str) -> Id {
        self.word(raw, Id::parse, || Id::normalize(raw.text().unwrap_or_default(), fallback))
    }

    fn moment(&mut self, raw: &Raw<'_>) -> Result<Moment, Issue> {
        let text = raw.text().ok_or(Issue::Invalid)?;
        let moment = Moment::parse(text).ok_or(Issue::Invalid)?;
        self.changed |= !Moment::is_canonical(text);
        Ok(moment)
    }

    fn list<R, T>(&mut self, raw: &RawList<R>, mut read: impl FnMut(&mut Self, &R) -> Option<T>) -> Vec<T> {
        let RawList::Items { items, was_cut } = raw else {
            self.changed = true;
            return Vec::new();
        };
        let mut kept = Vec::with_capacity(items.len());
        kept.extend(items.iter().filter_map(|item| read(self, item)));
        self.changed |= *was_cut || kept.len() != items.len();
        kept
    }

    fn word<T>(&mut self, raw: &Raw<'_>, parse: impl Fn(&str) -> Option<T>, fallback: impl Fn() -> T) -> T {
        self.or_else(raw.text().and_then(parse), fallback)
    }

    fn optional<T>(&mut self, raw: &Raw<'_>, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let value = raw.text().and_then(parse);
        self.changed |= value.is_none() && !raw.is_absent();
        value
    }

    fn or_else<T>(&mut self, value: Option<T>, fallback: impl Fn() -> T) -> T {
        self.changed |= value.is_none();
        value.unwrap_or_else(fallback)
    }
}
