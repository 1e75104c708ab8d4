//! A task's findings and overheads, in the one form in which the page shows both.

use std::ops::Range;

use tooltime_core::analyze::{Analysis, Loss};
use tooltime_core::model::names::Code;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Finding, Overhead, Trace};
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::{Confidence, MissCause};

use crate::format::{duration, tokens};
use crate::overview::money::miss_cause;

const MAX_MARKS: usize = 32;

/// All of a task's findings or overheads of one code and confidence.
pub struct Kind {
    /// Those of them that are listed, by their index in the task. There is at least one.
    pub marks: Range<usize>,
    pub occurrence_count: u64,
    pub ms: Ms,
    pub usd: Option<Usd>,
    pub cause: Option<String>,
}

/// One finding or overhead.
pub struct Mark {
    pub code: Code,
    /// An overhead has none.
    pub confidence: Option<Confidence>,
    pub ms: Ms,
    pub usd: Option<Usd>,
    pub call_count: u64,
    pub turn_count: u64,
    /// Such as `after a pause of 12m 00s`.
    pub reason: Option<String>,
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

/// One of a task's findings or overheads, while it is not yet known to be listed.
#[derive(Clone, Copy)]
enum Case<'a> {
    Finding(&'a Finding),
    Overhead(&'a Overhead),
}

/// The weightiest case of each kind, and then the weightiest of the rest, by time or by money. They are in the
/// order of their kinds. `analysis` is of this task alone.
pub fn of(trace: &Trace, analysis: &Analysis) -> (Vec<Kind>, Vec<(Mark, Members)>) {
    let losses = analysis.losses();
    let kind_of =
        |code: &Code, confidence| losses.iter().position(|it| (it.code, it.confidence) == (code, confidence));
    let findings = trace.findings.iter().filter_map(|it| {
        Some((
            kind_of(&it.code, Some(it.confidence))?,
            analysis.weight(it.avoidable_ms(), it.waste_usd),
            Case::Finding(it),
        ))
    });
    let overheads = trace.overheads.iter().filter_map(|it| {
        Some((kind_of(&it.code, None)?, analysis.weight(it.ms, it.usd), Case::Overhead(it)))
    });
    let mut cases: Vec<_> = findings.chain(overheads).collect();
    cases.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut has_case = vec![false; losses.len()];
    let (mut listed, rest): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|&(kind, ..)| !std::mem::replace(&mut has_case[kind], true));
    listed.extend(rest);
    listed.truncate(MAX_MARKS);
    listed.sort_by_key(|&(kind, ..)| kind);

    let mut end = 0;
    let kinds = listed.chunk_by(|a, b| a.0 == b.0).map(|cases| {
        let loss = &losses[cases[0].0];
        end += cases.len();
        let (occurrence_count, ms, usd) = (loss.occurrence_count, loss.ms, loss.usd);
        Kind { marks: end - cases.len()..end, occurrence_count, ms, usd, cause: main_cause(loss) }
    });
    let marks = listed.iter().map(|&(.., case)| match case {
        Case::Finding(finding) => of_finding(finding, trace),
        Case::Overhead(overhead) => of_overhead(overhead),
    });
    (kinds.collect(), marks.collect())
}

/// Such as `most after a pause`.
pub fn main_cause(loss: &Loss<'_>) -> Option<String> {
    let cause = loss.main_cause.filter(|&cause| cause != MissCause::Unknown)?;
    Some(format!("most {}", miss_cause(cause)))
}

fn of_finding(finding: &Finding, trace: &Trace) -> (Mark, Members) {
    let mark = Mark {
        code: finding.code.clone(),
        confidence: Some(finding.confidence),
        ms: finding.avoidable_ms(),
        usd: finding.waste_usd,
        call_count: finding.call_sequences.len() as u64,
        turn_count: finding.turn_sequences.len() as u64,
        reason: None,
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
        reason: match (overhead.cause, overhead.idle_ms) {
            (Some(cause), Some(ms)) => Some(format!("{} of {}", miss_cause(cause), duration(ms))),
            (Some(cause), None) => Some(miss_cause(cause).to_owned()),
            (None, _) => overhead.above_tokens.map(|size| format!("above {} tokens", tokens(size))),
        },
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
