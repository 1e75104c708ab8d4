//! The engine: classified calls and their spans go in, and a timeline comes out.

use super::billing::{Charge, Span, bill};
use super::timeline::{Ending, TaskHeader, TimedCall, Timeline};
use crate::classify::{ClassifiedCall, ClassifiedResult};
use crate::model::interval::Interval;
use crate::model::trace::Call;

/// Growing the lists is a measurable part of recording a task, so they start with room for a typical one.
const USUAL_CALLS: usize = 24;

/// Gathers what happened in one task, in any order.
#[derive(Clone, Debug)]
pub struct TimelineBuilder {
    header: TaskHeader,
    spans: Vec<Span>,
    /// One for each span.
    calls: Vec<(ClassifiedCall, ClassifiedResult)>,
    waits: Vec<Interval>,
}

impl TimelineBuilder {
    pub fn new(header: TaskHeader) -> Self {
        let (spans, calls) = (Vec::with_capacity(USUAL_CALLS), Vec::with_capacity(USUAL_CALLS));
        Self { header, spans, calls, waits: Vec::new() }
    }

    pub fn header(&mut self) -> &mut TaskHeader {
        &mut self.header
    }

    /// Adds a finished call. Each sequence comes once.
    pub fn add_call(&mut self, call: ClassifiedCall, result: ClassifiedResult, span: Span) {
        self.calls.push((call, result));
        self.spans.push(span);
    }

    /// Adds a wait for the user that may lie outside every call.
    pub fn add_wait(&mut self, wait: Interval) {
        self.waits.push(wait);
    }

    pub fn finish(self, ending: Ending) -> Timeline {
        let Self { header, mut spans, calls, mut waits } = self;
        let whole = Interval::new(0, ending.wall_ms);
        for span in &mut spans {
            span.interval = span.interval.within(whole);
            span.waits.iter_mut().for_each(|wait| *wait = wait.within(span.interval));
        }
        waits.iter_mut().for_each(|wait| *wait = wait.within(whole));
        let bill = bill(&spans, &waits);

        let calls = calls.into_iter().zip(spans.iter().zip(&bill.charges));
        let mut calls: Vec<_> =
            calls.map(|((call, result), (span, &charge))| timed_call(call, result, span, charge)).collect();
        calls.sort_by_key(|call| call.sequence);
        calls.truncate(header.limits.max_calls as usize);

        Timeline {
            ending: Ending { completed_at: ending.completed_at.max(header.started_at), ..ending },
            header,
            dropped_call_count: (spans.len() - calls.len()) as u64,
            calls,
            tool_wall_ms: bill.tool_wall_ms,
            tool_call_ms: bill.charges.iter().fold(0, |sum, charge| sum.saturating_add(charge.duration_ms)),
            user_wait_ms: bill.user_wait_ms,
        }
    }
}

fn timed_call(mut call: ClassifiedCall, result: ClassifiedResult, span: &Span, charge: Charge) -> TimedCall {
    if span.never_ran || charge.is_parent {
        call.mark_harmless();
    }
    TimedCall {
        never_ran: span.never_ran,
        input: call.is_whole.then(|| call.fingerprint.digest()),
        work: call.work,
        filters: call.filters,
        result: result.digest,
        timed_out: result.timed_out,
        reached_time_limit: call.time_limit_ms.is_some_and(|limit| charge.duration_ms >= limit),
        aborted: result.aborted,
        found_nothing: result.found_nothing,
        slept_ms: call.slept_ms,
        only_sleeps: call.only_sleeps,
        whole_suite: call.whole_suite,
        stored: Call {
            tool_name: call.tool_name,
            fingerprint: call.fingerprint,
            family: call.family,
            operation: call.operation,
            scope: call.scope,
            mutates: call.mutates,
            sequence: span.sequence,
            start_offset_ms: span.interval.start,
            duration_ms: charge.duration_ms,
            is_error: result.is_error(),
            result_kind: result.kind,
            estimated: span.estimated,
            program: call.program,
        },
    }
}
