//! When each thing in a task happened, as far as its trace can tell.

use std::collections::BTreeMap;

use crate::model::interval::{Interval, Union};
use crate::model::time::Ms;
use crate::model::trace::Trace;

/// A task's calls, and the time that neither they nor its turns account for.
pub struct Spans {
    /// One for each stored call, in the same order.
    pub calls: Vec<Interval>,
    /// The stretches in which no turn and no call ran.
    pub gaps: Vec<Interval>,
    /// What filled the gaps.
    pub gap: Gap,
    /// The end of a task that had more turns or calls than a trace stores.
    pub unstored: Option<Interval>,
}

/// A trace says how long a task waited for the user, but not when. So its gaps are named by what fills them all.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Waiting,
    WaitingOrOther,
    Other,
    /// The trace has no turns.
    Unexplained,
}

impl Gap {
    pub fn label(self) -> &'static str {
        ["Waiting", "Waiting or other", "Other", "Model or other"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting for you",
            Self::WaitingOrOther => "Waiting for you, a pause or a hook",
            Self::Other => "A pause or a hook",
            Self::Unexplained => "The model, or anything else but a tool",
        }
    }
}

impl Spans {
    pub fn of(trace: &Trace) -> Self {
        let calls = call_spans(trace);
        let turns = || trace.turns.iter().map(|turn| turn.interval());

        let numbered_calls = trace.calls.iter().map(|call| call.sequence).zip(calls.iter().copied());
        let numbered_turns = trace.turns.iter().map(|turn| turn.sequence).zip(turns());
        let known_ms = [
            (trace.dropped_call_count > 0).then(|| unbroken_until(numbered_calls)),
            (trace.turn_count > Some(trace.turns.len() as u64)).then(|| unbroken_until(numbered_turns)),
        ];
        let known_ms = known_ms.into_iter().flatten().fold(trace.task_wall_ms, Ms::min);

        let busy: Union = calls.iter().copied().chain(turns()).collect();
        let gaps: Vec<_> = busy.gaps_in(Interval::new(0, known_ms)).collect();
        let wall = trace.wall();
        let gap = match wall.user_wait_ms {
            waited if waited > 0 && waited / 19 >= wall.other_ms() => Gap::Waiting,
            _ if trace.turn_count.is_none() => Gap::Unexplained,
            0 => Gap::Other,
            _ => Gap::WaitingOrOther,
        };
        let unstored = (known_ms < trace.task_wall_ms).then(|| Interval::new(known_ms, trace.task_wall_ms));
        Self { calls, gaps, gap, unstored }
    }

    /// When one of the stored calls of the same trace ran.
    pub fn of_call(&self, trace: &Trace, sequence: u64) -> Option<Interval> {
        Some(self.calls[trace.calls.binary_search_by_key(&sequence, |call| call.sequence).ok()?])
    }
}

/// The end of the last step before the first that is missing. After it, a trace stores only what findings name.
fn unbroken_until(steps: impl Iterator<Item = (u64, Interval)>) -> Ms {
    let unbroken = steps.zip(1..).take_while(|&((sequence, _), expected)| sequence == expected);
    unbroken.last().map_or(0, |((_, span), _)| span.end)
}

/// A parent is billed only what its children leave, but it ran for their time too.
fn call_spans(trace: &Trace) -> Vec<Interval> {
    let mut children = BTreeMap::<u64, Vec<Interval>>::new();
    let latest_first = trace.calls.iter().rev().map(|call| {
        let nested: Union = children.remove(&call.sequence).into_iter().flatten().collect();
        let span = Interval::new(call.start_offset_ms, call.interval().end.saturating_add(nested.length()));
        call.parent.into_iter().for_each(|parent| children.entry(parent).or_default().push(span));
        span
    });
    let mut spans: Vec<_> = latest_first.collect();
    spans.reverse();
    spans
}
