//! Reads each field of a raw trace, putting a safe value in place of any that isn't allowed.

use super::raw::{CallField, FindingField, RawCall, RawFinding, RawTrace, TraceField};
use super::{Issue, consistency};
use crate::detect::{DetectorKind, Selection};
use crate::json::{Raw, RawList};
use crate::model::fingerprint::Fingerprint;
use crate::model::names::{Id, PolicyVersion, ToolName};
use crate::model::time::Moment;
use crate::model::trace::{Call, Finding, MAX_FINDINGS, MAX_SCORE, SCHEMA_VERSION, Trace};
use crate::model::vocabulary::{Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope};

pub(super) struct Normalizer<'a> {
    known: &'a Selection,
    pub changed: bool,
    pub lost_findings: bool,
}

impl<'a> Normalizer<'a> {
    pub fn new(known: &'a Selection) -> Self {
        Self { known, changed: false, lost_findings: false }
    }

    pub fn trace(&mut self, raw: RawTrace<'_>) -> Result<Trace, Issue> {
        use TraceField as F;
        let header = raw.header;
        if header[F::SchemaVersion].whole() != Some(SCHEMA_VERSION) {
            return Err(Issue::UnsupportedSchema);
        }
        let total = |field| header[field].whole().ok_or(Issue::Invalid);
        let known = self.known;
        self.changed |= header.others.is_changed;
        let found_count = match &raw.findings {
            RawList::Items { items, was_cut: false } => Some(items.len()),
            _ => None,
        };
        let findings = self.list(raw.findings, Self::finding);
        self.lost_findings = found_count != Some(findings.len());

        let mut trace = Trace {
            schema_version: SCHEMA_VERSION,
            task_id: self.id(&header[F::TaskId], Id::LEGACY_TASK),
            session_id: self.id(&header[F::SessionId], Id::LEGACY_SESSION),
            started_at: self.moment(&header[F::StartedAt])?,
            completed_at: self.moment(&header[F::CompletedAt])?,
            outcome: header[F::Outcome].text().and_then(Outcome::parse).ok_or(Issue::Invalid)?,
            mode: header[F::Mode].text().and_then(Mode::parse).ok_or(Issue::Invalid)?,
            intent: self.optional(&header[F::Intent], Intent::parse),
            policy_version: self.optional(&header[F::PolicyVersion], PolicyVersion::parse),
            injected_rule_ids: self
                .list(raw.injected_rule_ids, |_, id| Some(known.rule(id.text()?)?.id.clone())),
            task_wall_ms: total(F::TaskWallMs)?,
            tool_wall_ms: total(F::ToolWallMs)?,
            tool_call_ms: total(F::ToolCallMs)?,
            suspected_waste_ms: total(F::SuspectedWasteMs)?,
            calls: self.list(raw.calls, Self::call),
            findings,
            dropped_call_count: total(F::DroppedCallCount)?,
            ..header.others.value
        };
        self.fit_optional_fields(&mut trace);
        Ok(trace)
    }

    /// An optional field that doesn't fit the rest is cut or left out, and is never a reason to refuse the trace.
    fn fit_optional_fields(&mut self, trace: &mut Trace) {
        let (known, wall_ms) = (self.known, trace.task_wall_ms);
        let beside_tools = wall_ms.saturating_sub(trace.tool_wall_ms);
        let model_ms = self.cut(trace.model_wall_ms.as_mut(), beside_tools);
        self.cut(trace.user_wait_ms.as_mut(), beside_tools - model_ms);
        self.cut(trace.model_waste_ms.as_mut(), model_ms);
        self.changed |= trace.score.take_if(|score| score.abs() > MAX_SCORE).is_some();

        let mut last_offset = 0;
        self.keep(&mut trace.set_aside, |cut| {
            let fits = (last_offset..=wall_ms).contains(&cut.offset_ms);
            last_offset = if fits { cut.offset_ms } else { last_offset };
            fits
        });

        let mut last_sequence = 0;
        self.keep(&mut trace.turns, |turn| {
            let fits = turn.sequence > last_sequence && turn.interval().end <= wall_ms;
            last_sequence = if fits { turn.sequence } else { last_sequence };
            fits
        });
        if trace.turn_count.unwrap_or(0) < trace.turns.len() as u64 {
            (trace.turn_count, self.changed) = (Some(trace.turns.len() as u64), true);
        }

        let mut room = 0..MAX_FINDINGS;
        self.keep(&mut trace.overheads, |overhead| {
            known.detector(&overhead.code).is_some_and(|it| it.kind == DetectorKind::Overhead)
                && room.next().is_some()
        });
        trace.overheads.iter_mut().for_each(|overhead| _ = self.cut(Some(&mut overhead.ms), wall_ms));

        let mut room = 0..MAX_FINDINGS;
        self.keep(&mut trace.carried_waste, |waste| {
            known.detector(&waste.code).is_some_and(|it| it.kind == DetectorKind::Finding)
                && room.next().is_some()
        });

        let mut unlisted = trace.dropped_call_count;
        self.keep(&mut trace.dropped_calls, |row| {
            unlisted.checked_sub(row.call_count).map(|left| unlisted = left).is_some()
        });
        trace
            .dropped_calls
            .iter_mut()
            .for_each(|row| _ = self.cut(Some(&mut row.failure_count), row.call_count));

        if !trace.ledger.is_empty() && !consistency::ledger_adds_up(trace) {
            (trace.ledger, self.changed) = (Vec::new(), true);
        }
    }

    /// Holds a number to its limit, and gives it.
    fn cut(&mut self, number: Option<&mut u64>, limit: u64) -> u64 {
        let Some(number) = number else { return 0 };
        self.changed |= *number > limit;
        *number = limit.min(*number);
        *number
    }

    fn keep<T>(&mut self, items: &mut Vec<T>, fits: impl FnMut(&T) -> bool) {
        let count = items.len();
        items.retain(fits);
        self.changed |= items.len() != count;
    }

    fn call(&mut self, raw: RawCall<'_>) -> Option<Call> {
        use CallField as F;
        let sequence = raw[F::Sequence].whole().filter(|&sequence| sequence >= 1)?;
        let family = self.word(&raw[F::Family], Family::parse, || Family::Other);
        let operation = self.word(&raw[F::Operation], Operation::parse, || Operation::Unknown);
        let allowed_mutates =
            raw[F::Mutates].boolean().filter(|&mutates| mutates || !operation.always_mutates());
        self.changed |= raw.others.is_changed;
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
            ..raw.others.value
        })
    }

    fn finding(&mut self, raw: RawFinding<'_>) -> Option<Finding> {
        use FindingField as F;
        let fields = raw.fields;
        let detector =
            self.known.detector(fields[F::Code].text()?).filter(|it| it.kind == DetectorKind::Finding)?;
        self.changed |= fields.others.is_changed
            || fields[F::Signature].text() != Some(&detector.code)
            || fields[F::GuidanceId].text() != Some(&detector.rule.id)
            || fields[F::Guidance].text() != Some(&detector.rule.text);
        Some(Finding {
            code: detector.code.clone(),
            signature: detector.code.clone(),
            guidance_id: detector.rule.id.clone(),
            guidance: detector.rule.text.clone(),
            confidence: Confidence::parse(fields[F::Confidence].text()?)?,
            suspected_waste_ms: fields[F::SuspectedWasteMs].whole()?,
            // No call has sequence 0, so a reference that is no number fails as any other dangling one does.
            call_sequences: self.list(raw.call_sequences, |_, sequence| Some(sequence.whole().unwrap_or(0))),
            ..fields.others.value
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

    fn list<R, T>(&mut self, raw: RawList<R>, mut read: impl FnMut(&mut Self, R) -> Option<T>) -> Vec<T> {
        let RawList::Items { items, was_cut } = raw else {
            self.changed = true;
            return Vec::new();
        };
        let count = items.len();
        let mut kept = Vec::with_capacity(count);
        kept.extend(items.into_iter().filter_map(|item| read(self, item)));
        self.changed |= was_cut || kept.len() != count;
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
