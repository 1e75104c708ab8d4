//! A task's findings and overheads, in the one form in which the page shows both.

use std::cmp::Reverse;

use tooltime_core::model::names::Code;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Finding, Overhead, Trace};
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Confidence;

const MAX_FINDINGS: usize = 24;
const MAX_OVERHEADS: usize = 8;

/// One finding or overhead.
pub struct Mark {
    pub code: Code,
    /// An overhead has none.
    pub confidence: Option<Confidence>,
    pub ms: Ms,
    pub usd: Option<Usd>,
    pub call_count: u64,
    pub turn_count: u64,
}

/// A turn or a call, by its sequence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepId {
    Turn(u64),
    Call(u64),
}

/// What a step is to a mark.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Charged,
    FirstRun,
    /// The same call, where the finding itself doesn't say what it repeats.
    EarlierRun,
    Related,
}

/// A mark's steps. The calls that explain it come first, then the charged calls, then the turns.
pub type Members = Vec<(StepId, Role)>;

/// The costliest findings and the costliest overheads, each in the order in which they happened.
pub fn of(trace: &Trace) -> Vec<(Mark, Members)> {
    let findings = costliest(&trace.findings, MAX_FINDINGS, |it| (it.avoidable_ms(), it.waste_usd));
    let overheads = costliest(&trace.overheads, MAX_OVERHEADS, |it| (it.ms, it.usd));
    let mut marks: Vec<_> =
        findings.map(|it| of_finding(it, trace)).chain(overheads.map(of_overhead)).collect();
    marks.sort_by_cached_key(|(mark, members)| {
        let starts =
            members.iter().filter(|(_, role)| *role == Role::Charged).filter_map(|(step, _)| match *step {
                StepId::Turn(sequence) => Some(trace.turn(sequence)?.start_offset_ms),
                StepId::Call(sequence) => Some(trace.call(sequence)?.start_offset_ms),
            });
        (mark.confidence.is_none(), starts.min())
    });
    marks
}

fn costliest<T>(all: &[T], limit: usize, cost: fn(&T) -> (Ms, Option<Usd>)) -> impl Iterator<Item = &T> {
    let mut sorted: Vec<_> = all.iter().collect();
    sorted.sort_by_key(|it| Reverse(cost(it)));
    sorted.into_iter().take(limit)
}

fn of_finding(finding: &Finding, trace: &Trace) -> (Mark, Members) {
    let mark = Mark {
        code: finding.code.clone(),
        confidence: Some(finding.confidence),
        ms: finding.avoidable_ms(),
        usd: finding.waste_usd,
        call_count: finding.call_sequences.len() as u64,
        turn_count: finding.turn_sequences.len() as u64,
    };
    let mut members = explaining(finding, trace);
    members.extend(charged(&finding.call_sequences, &finding.turn_sequences));
    (mark, members)
}

fn of_overhead(overhead: &Overhead) -> (Mark, Members) {
    let mark = Mark {
        code: overhead.code.clone(),
        confidence: None,
        ms: overhead.ms,
        usd: overhead.usd,
        call_count: overhead.call_sequences.len() as u64,
        turn_count: overhead.turn_sequences.len() as u64,
    };
    (mark, charged(&overhead.call_sequences, &overhead.turn_sequences).collect())
}

fn charged(calls: &[u64], turns: &[u64]) -> impl Iterator<Item = (StepId, Role)> {
    let steps = calls.iter().copied().map(StepId::Call).chain(turns.iter().copied().map(StepId::Turn));
    steps.map(|step| (step, Role::Charged))
}

fn explaining(finding: &Finding, trace: &Trace) -> Members {
    let Some(first_charged) = finding.call_sequences.iter().min().and_then(|&it| trace.call(it)) else {
        return Vec::new();
    };
    // Older traces name no related calls. But if the same call ran before and this detector let it pass, it is
    // the one that was repeated.
    if finding.related_sequences.is_empty() {
        let mut earlier = trace.calls.iter().rev().skip_while(|call| call.sequence >= first_charged.sequence);
        let same = earlier.find(|call| call.fingerprint == first_charged.fingerprint).filter(|call| {
            !trace
                .findings
                .iter()
                .any(|it| it.code == finding.code && it.call_sequences.contains(&call.sequence))
        });
        return Vec::from_iter(same.map(|call| (StepId::Call(call.sequence), Role::EarlierRun)));
    }
    let earliest = finding.related_sequences.iter().min().and_then(|&it| trace.call(it));
    let first_run = earliest.filter(|call| {
        call.sequence < first_charged.sequence
            && call.program.is_some()
            && call.program == first_charged.program
    });
    let role = |sequence| {
        if first_run.is_some_and(|call| call.sequence == sequence) { Role::FirstRun } else { Role::Related }
    };
    finding.related_sequences.iter().map(|&it| (StepId::Call(it), role(it))).collect()
}
