//! Shapes in a list of calls that more than one detector looks for. Each takes one pass.
//!
//! Stable sets rest on these: to change what one means, write another.

use std::collections::HashMap;

use crate::prelude::*;

pub struct Rerun<'a> {
    pub earlier: &'a CallFacts<'a>,
    pub later: &'a CallFacts<'a>,
}

/// Each harmless call with the last one of the same input, if nothing mutated between them.
pub fn identical_reruns<'a>(calls: &'a [CallFacts<'a>]) -> impl Iterator<Item = Rerun<'a>> {
    let mut last_by_input = HashMap::new();
    calls.iter().filter_map(move |later| {
        if later.mutates {
            last_by_input.clear();
            return None;
        }
        Some(Rerun { earlier: last_by_input.insert(later.input?, later)?, later })
    })
}

/// Each call with the last one of the same work, if no other work mutated between them.
/// A build mutates, and can still be rerun for nothing.
pub fn reruns_of_work<'a>(calls: &'a [CallFacts<'a>]) -> impl Iterator<Item = Rerun<'a>> {
    let mut last_by_work = HashMap::new();
    calls.iter().filter_map(move |later| {
        let earlier = later.work.and_then(|work| last_by_work.remove(&work));
        if later.mutates {
            last_by_work.clear();
        }
        last_by_work.insert(later.work?, later);
        Some(Rerun { earlier: earlier?, later })
    })
}

/// How long a call took, less its sleep if it is a poll: a sleep and then only a look. A poll is after newer
/// output, so running it again is no rerun of something slow.
pub fn busy_ms(call: &CallFacts) -> Ms {
    let only_looks =
        matches!(call.operation, Operation::Read | Operation::Search | Operation::Request | Operation::Query);
    call.duration_ms.saturating_sub(if only_looks { call.slept_ms } else { 0 })
}

/// The calls from the `nth` on (counting from 1) of each unbroken run of calls that `belong`.
pub fn streaks_from<'a>(
    nth: usize,
    calls: &'a [CallFacts<'a>],
    belongs: impl Fn(&CallFacts) -> bool,
) -> impl Iterator<Item = &'a CallFacts<'a>> {
    calls.split(move |call| !belongs(call)).flat_map(move |streak| streak.iter().skip(nth - 1))
}

/// When the prompt asks for one source: the calls to another that came before the first call to it.
pub fn detours<'a>(task: &TaskFacts<'a>, asked_for: Intent) -> impl Iterator<Item = &'a CallFacts<'a>> {
    let calls = if task.intent == Some(asked_for) { task.calls } else { &[] };
    calls.iter().take_while(move |call| call.family != family_of(asked_for)).filter(move |call| {
        match asked_for {
            Intent::Repository => call.family == Family::Database && call.operation == Operation::Query,
            Intent::Web | Intent::Database => {
                call.family == Family::Repository && is_search_or_analysis(call)
            }
        }
    })
}

/// As [`detours`], but only if the task did turn to that source in the end.
pub fn proven_detours<'a>(
    task: &TaskFacts<'a>,
    asked_for: Intent,
) -> impl Iterator<Item = &'a CallFacts<'a>> {
    let was_used = task.calls.iter().any(|call| call.family == family_of(asked_for));
    detours(task, asked_for).filter(move |_| was_used)
}

/// A finding for each search of the root (high) or of somewhere outside the project (medium).
pub fn broad_searches<'a>(calls: impl Iterator<Item = &'a CallFacts<'a>>) -> Vec<Flag> {
    let flags = calls.filter(|call| is_search_or_analysis(call)).flat_map(|call| match call.scope {
        Some(Scope::Root) => Flag::each(High, [call]),
        Some(Scope::Outside) => Flag::each(Medium, [call]),
        _ => Vec::new(),
    });
    flags.collect()
}

fn is_search_or_analysis(call: &CallFacts) -> bool {
    matches!(call.operation, Operation::Search | Operation::Analyze)
}

fn family_of(intent: Intent) -> Family {
    match intent {
        Intent::Repository => Family::Repository,
        Intent::Web => Family::Web,
        Intent::Database => Family::Database,
    }
}
