//! The engine: classified calls and turns go in with their spans, and a timeline comes out.

use super::billing::{Charge, Span, bill};
use super::timeline::{Ending, TaskHeader, TimedCall, TimedTurn, Timeline, add_row};
use super::{Change, failure_of, holds};
use crate::classify::agents::ToolKind;
use crate::classify::{ClassifiedCall, ClassifiedResult, EditSketch};
use crate::model::interval::Interval;
use crate::model::ledger::LedgerRow;
use crate::model::trace::Call;
use crate::model::usage::Usage;

/// How many calls back an edit's text is looked for.
const LONGEST_REVISION: usize = 16;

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
            span.holds.iter_mut().for_each(|hold| *hold = hold.within(whole));
            span.turn = span.turn.filter(|&turn| (1..=turns.len() as u64).contains(&turn));
        }
        waits.iter_mut().chain(&mut compactions).for_each(|interval| *interval = interval.within(whole));
        let turn_intervals: Vec<_> = turns.iter().map(|turn| turn.interval().within(whole)).collect();
        let bill = bill(&spans, &turn_intervals, &waits);
        let held = holds::held_ms(&spans, turn_intervals.iter().chain(&waits).chain(&compactions).copied());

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

        let calls = draining(calls).zip(draining(spans)).zip(bill.charges.iter().zip(held));
        let calls = calls.map(|(((mut call, result), span), (&charge, held_ms))| {
            // With no sketch, any later change to the file counts as one that may correct this.
            let sketch = call.sketch.take().filter(|_| !result.has_complaints);
            (TimedCall { held_ms, ..timed_call(call, result, &span, charge) }, sketch)
        });
        let mut calls: Vec<_> = calls.collect();
        calls.sort_unstable_by_key(|(call, _)| call.sequence);
        let revised = revisions(&calls);
        let calls = calls
            .into_iter()
            .zip(revised)
            .map(|((call, _), revises)| TimedCall { revises, ..call })
            .collect();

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
            number: 0,
            model_wall_ms: bill.turn_ms.iter().sum(),
            tool_wall_ms: bill.tool_wall_ms,
            tool_call_ms: bill.charges.iter().fold(0, |sum, charge| sum.saturating_add(charge.duration_ms)),
            user_wait_ms: bill.user_wait_ms,
        }
    }
}

/// For each call, the latest change to its file that it replaces a part of, or may. The calls are in order.
fn revisions(calls: &[(TimedCall, Option<Box<EditSketch>>)]) -> Vec<Option<u64>> {
    let is_a_change = |call: &TimedCall| call.kind.is_some_and(ToolKind::changes_a_file);
    let revised = calls.iter().enumerate().map(|(at, (call, sketch))| {
        let mut earlier = calls[..at].iter().rev().take(if is_a_change(call) { LONGEST_REVISION } else { 0 });
        let (revised, _) = earlier.find(|(other, its_sketch)| {
            (is_a_change(other) && !other.is_error && other.target == call.target)
                && sketch
                    .as_ref()
                    .zip(its_sketch.as_ref())
                    .is_none_or(|(later, earlier)| later.revises(earlier))
        })?;
        Some(revised.sequence)
    });
    revised.collect()
}

fn timed_call(mut call: ClassifiedCall, result: ClassifiedResult, span: &Span, charge: Charge) -> TimedCall {
    let reached_time_limit = call.time_limit_ms.is_some_and(|limit| charge.duration_ms >= limit);
    let failure = failure_of(&call, &result, span);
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
        file_kind: call.file_kind,
        revises: None,
        held_ms: 0,
        may_hold_prompt: !span.sees_prompts,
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
