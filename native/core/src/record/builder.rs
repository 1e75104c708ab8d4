//! The engine: classified calls and turns go in with their spans, and a timeline comes out.

use super::Change;
use super::billing::{Charge, Span, bill};
use super::timeline::{Ending, TaskHeader, TimedCall, TimedTurn, Timeline, add_row};
use crate::classify::{ClassifiedCall, ClassifiedResult};
use crate::model::interval::Interval;
use crate::model::ledger::LedgerRow;
use crate::model::time::Ms;
use crate::model::trace::Call;
use crate::model::usage::Usage;
use crate::model::vocabulary::Failure;

/// The exit code of the `timeout` program when it has ended its command.
const TIMED_OUT: i32 = 124;
/// A hook refuses a call at once, so a failure that took longer than this was the command's own.
const LONGEST_REFUSAL_MS: Ms = 1_000;

/// Gathers what happened in one task. Calls may come in any order.
#[derive(Clone, Debug)]
pub struct TimelineBuilder {
    header: TaskHeader,
    pub(super) spans: Vec<Span>,
    /// One for each span.
    pub(super) calls: Vec<(ClassifiedCall, ClassifiedResult)>,
    pub(super) waits: Vec<Interval>,
    pub(super) turns: Vec<TimedTurn>,
    pub(super) compactions: Vec<Interval>,
    changes: Vec<(usize, Change)>,
    ledger: Vec<LedgerRow>,
}

impl TimelineBuilder {
    pub fn new(header: TaskHeader) -> Self {
        let (spans, calls, waits, turns, compactions, changes, ledger) = Default::default();
        Self { header, spans, calls, waits, turns, compactions, changes, ledger }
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

    /// Adds the task's next turn, and gives its sequence.
    pub fn add_turn(&mut self, mut turn: TimedTurn) -> u64 {
        (turn.sequence, turn.usage) = (self.turns.len() as u64 + 1, turn.usage.filter(Usage::is_known));
        self.turns.push(turn);
        self.turns.len() as u64
    }

    /// Adds what has happened to the context since the latest turn.
    pub fn add_change(&mut self, change: Change) {
        self.changes.push((self.turns.len(), change));
    }

    pub fn header(&self) -> &TaskHeader {
        &self.header
    }

    /// The turns so far.
    pub fn turns(&self) -> &[TimedTurn] {
        &self.turns
    }

    /// Adds what was used outside any turn: by a compaction, by a tool, or to keep a cache warm.
    pub fn add_usage(&mut self, row: LedgerRow) {
        add_row(&mut self.ledger, row);
    }

    /// Adds time that was spent compacting the context. If that has replaced the context, it is a [`Change`] too.
    pub fn add_compaction(&mut self, interval: Interval) {
        self.compactions.push(interval);
    }

    pub fn finish(self, ending: Ending) -> Timeline {
        let Self { header, mut spans, calls, mut waits, mut turns, mut compactions, changes, ledger } = self;
        let whole = Interval::new(0, ending.wall_ms);
        for span in &mut spans {
            span.interval = span.interval.within(whole);
            span.waits.iter_mut().for_each(|wait| *wait = wait.within(span.interval));
            span.turn = span.turn.filter(|&turn| (1..=turns.len() as u64).contains(&turn));
        }
        waits.iter_mut().chain(&mut compactions).for_each(|interval| *interval = interval.within(whole));
        let turn_intervals: Vec<_> = turns.iter().map(|turn| turn.interval().within(whole)).collect();
        let bill = bill(&spans, &turn_intervals, &waits);

        for ((turn, interval), &model_ms) in turns.iter_mut().zip(turn_intervals).zip(&bill.turn_ms) {
            turn.place(interval);
            turn.model_ms = model_ms;
        }
        for ((call, _), span) in calls.iter().zip(&spans).filter(|(_, span)| span.parent.is_none()) {
            let Some(turn) = span.turn else { continue };
            let turn = &mut turns[turn as usize - 1].stored;
            let is_edit = call.kind.is_some_and(|kind| kind.changes_a_file());
            *(if is_edit { &mut turn.edit_chars } else { &mut turn.other_call_chars }) += call.input_chars;
        }

        let calls = draining(calls).zip(draining(spans).zip(&bill.charges));
        let mut calls: Vec<_> =
            calls.map(|((call, result), (span, &charge))| timed_call(call, result, &span, charge)).collect();
        calls.sort_unstable_by_key(|call| call.sequence);

        Timeline {
            ending: Ending { completed_at: ending.completed_at.max(header.started_at), ..ending },
            header,
            calls,
            turns,
            compactions,
            set_aside: Vec::new(),
            changes,
            ledger,
            carried: Vec::new(),
            earlier_calls: Vec::new(),
            model_wall_ms: bill.turn_ms.iter().sum(),
            tool_wall_ms: bill.tool_wall_ms,
            tool_call_ms: bill.charges.iter().fold(0, |sum, charge| sum.saturating_add(charge.duration_ms)),
            user_wait_ms: bill.user_wait_ms,
        }
    }
}

pub(super) fn failure_of(
    call: &ClassifiedCall,
    result: &ClassifiedResult,
    span: &Span,
    reached_time_limit: bool,
) -> Failure {
    let gave_no_status =
        call.always_gives_status && result.chars.is_some() && span.interval.length() < LONGEST_REFUSAL_MS;
    match result.failure {
        _ if reached_time_limit && result.exit_code == Some(TIMED_OUT) => Failure::Timeout,
        Some(cause) => cause,
        None if span.never_ran || gave_no_status => Failure::Refused,
        None => Failure::Other,
    }
}

fn timed_call(mut call: ClassifiedCall, result: ClassifiedResult, span: &Span, charge: Charge) -> TimedCall {
    let reached_time_limit = call.time_limit_ms.is_some_and(|limit| charge.duration_ms >= limit);
    let failure = result.is_error().then(|| failure_of(&call, &result, span, reached_time_limit));
    if span.never_ran || charge.is_parent {
        call.mark_harmless();
    }
    TimedCall {
        never_ran: span.never_ran,
        waited_for_user: !span.waits.is_empty(),
        kind: call.kind,
        batch: span.batch,
        bare_work: call.bare_work,
        result_chars: result.chars,
        truncated: result.truncated,
        target: call.target,
        read_offset: call.read_offset,
        read_limit: call.read_limit,
        exit_code: result.exit_code,
        changes_sources: call.changes_sources,
        watches: call.watches,
        serves: call.serves,
        is_probe: call.is_probe,
        is_gate: call.is_gate,
        input: call.is_whole.then(|| call.fingerprint.digest()),
        work: call.work,
        filters: call.filters,
        result: result.digest,
        timed_out: result.timed_out,
        reached_time_limit,
        aborted: result.aborted,
        found_nothing: result.found_nothing,
        slept_ms: call.slept_ms,
        only_sleeps: call.only_sleeps,
        whole_suite: call.whole_suite,
        stored: Call {
            tool_name: call.proxied_tool.filter(|_| !result.is_error()).unwrap_or(call.tool_name),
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
            turn: span.turn,
            parent: span.parent,
            failure,
            tokens: None,
        },
    }
}

/// The items in order. A very long list gives its memory back as it goes, so that it is never held in two forms.
pub fn draining<T>(mut items: Vec<T>) -> impl ExactSizeIterator<Item = T> {
    const STEP: usize = 8_192;
    items.reverse();
    (0..items.len()).map(move |_| {
        if items.len().is_multiple_of(STEP) {
            items.shrink_to_fit();
        }
        items.pop().expect("each item is taken once")
    })
}
