//! The engine: classified calls and their spans go in, a judged trace comes out.

use super::billing::{Span, bill};
use crate::classify::{ClassifiedCall, ClassifiedResult};
use crate::coach::Policy;
use crate::model::interval::Interval;
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Call, Id, SCHEMA_VERSION, Trace};
use crate::model::vocabulary::{Arm, Intent, Mode, Outcome, Source};
use crate::registry::{CallFacts, Selection, TaskFacts};

pub const DEFAULT_SLOW_CALL_MS: Ms = 5_000;
pub const MAX_SLOW_CALL_MS: Ms = 3_600_000;
pub const DEFAULT_MAX_CALLS: u64 = 500;

/// What is known when a task begins.
#[derive(Clone, Debug)]
pub struct TaskHeader {
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub mode: Mode,
    pub intent: Option<Intent>,
    pub policy: Option<Policy>,
    pub source: Option<Source>,
    pub arm: Option<Arm>,
}

#[derive(Clone, Debug)]
pub struct Judging {
    pub selection: Selection,
    pub slow_call_ms: Ms,
    /// Later calls keep their time in the totals, and lose their details.
    pub max_calls: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub outcome: Outcome,
    pub completed_at: Moment,
    pub wall_ms: Ms,
}

#[derive(Clone, Debug)]
pub struct Task {
    header: TaskHeader,
    judging: Judging,
    spans: Vec<Span>,
    /// The calls that keep their details, each with its index in `spans`.
    kept: Vec<(usize, ClassifiedCall, ClassifiedResult)>,
    waits: Vec<Interval>,
}

impl Task {
    pub fn new(header: TaskHeader, judging: Judging) -> Self {
        // Room for a typical task, as growing these is a measurable part of recording one.
        Self {
            header,
            judging,
            spans: Vec::with_capacity(24),
            kept: Vec::with_capacity(24),
            waits: Vec::new(),
        }
    }

    /// Adds a finished call. Calls may come in any order, but each sequence comes once.
    pub fn add(&mut self, call: ClassifiedCall, result: ClassifiedResult, span: Span) {
        if span.sequence <= self.judging.max_calls {
            self.kept.push((self.spans.len(), call, result));
        }
        self.spans.push(span);
    }

    /// Adds a wait for the user that may lie outside every call.
    pub fn add_wait(&mut self, wait: Interval) {
        self.waits.push(wait);
    }

    /// The same task, to be judged by other detector sets.
    pub fn judged_by(&self, selection: &Selection) -> Self {
        Self { judging: Judging { selection: selection.clone(), ..self.judging }, ..self.clone() }
    }

    pub fn finish(self, ending: Ending) -> Trace {
        let Self { header, judging, mut spans, mut kept, mut waits } = self;
        let whole = Interval::new(0, ending.wall_ms);
        for span in &mut spans {
            span.interval = span.interval.within(whole);
            span.waits.iter_mut().for_each(|wait| *wait = wait.within(span.interval));
        }
        waits.iter_mut().for_each(|wait| *wait = wait.within(whole));
        let bill = bill(&spans, &waits);

        kept.sort_by_key(|(index, ..)| spans[*index].sequence);
        let calls: Vec<Call> = kept
            .iter_mut()
            .map(|(index, call, result)| {
                let (span, charge) = (&spans[*index], bill.charges[*index]);
                if span.never_ran || charge.is_parent {
                    call.mark_harmless();
                }
                stored_call(call, result, span, charge.duration_ms)
            })
            .collect();

        // A call that never ran is no first run, no repeat and no change, so detectors don't see it.
        let ran = calls.iter().zip(&kept).filter(|(_, (index, ..))| !spans[*index].never_ran);
        let facts: Vec<_> =
            ran.map(|(stored, (_, call, result))| CallFacts::new(stored, call, result)).collect();
        let task = TaskFacts { calls: &facts, intent: header.intent, slow_call_ms: judging.slow_call_ms };
        let findings = judging.selection.judge(&task, &calls, bill.tool_wall_ms);

        let (policy_version, injected_rule_ids) =
            header.policy.map(|policy| (Some(policy.version), policy.rule_ids)).unwrap_or_default();
        let mut trace = Trace {
            schema_version: SCHEMA_VERSION,
            task_id: header.task_id,
            session_id: header.session_id,
            started_at: header.started_at,
            completed_at: ending.completed_at.max(header.started_at),
            outcome: ending.outcome,
            mode: header.mode,
            intent: header.intent,
            policy_version,
            injected_rule_ids,
            task_wall_ms: ending.wall_ms,
            tool_wall_ms: bill.tool_wall_ms,
            tool_call_ms: bill.charges.iter().fold(0, |sum, charge| sum.saturating_add(charge.duration_ms)),
            suspected_waste_ms: 0,
            dropped_call_count: (spans.len() - calls.len()) as u64,
            calls,
            findings,
            detector_sets: Some(judging.selection.ids()),
            user_wait_ms: Some(bill.user_wait_ms),
            source: header.source,
            arm: header.arm,
        };
        trace.suspected_waste_ms = trace.time_of_findings();
        trace
    }
}

fn stored_call(call: &ClassifiedCall, result: &ClassifiedResult, span: &Span, duration_ms: Ms) -> Call {
    Call {
        tool_name: call.tool_name.clone(),
        fingerprint: call.fingerprint,
        family: call.family,
        operation: call.operation,
        scope: call.scope,
        mutates: call.mutates,
        sequence: span.sequence,
        start_offset_ms: span.interval.start,
        duration_ms,
        is_error: result.is_error(),
        result_kind: result.kind,
        estimated: span.estimated,
        program: call.program,
    }
}
