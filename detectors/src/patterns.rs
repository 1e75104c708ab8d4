//! Shapes in a list of calls that more than one detector looks for. Each takes one pass.
//!
//! Stable sets rest on these: to change what one means, write another.

use foldhash::HashMap;

use tooltime_core::model::vocabulary::Confidence;

use crate::prelude::*;

pub struct Rerun<'a> {
    pub earlier: &'a CallFacts<'a>,
    pub later: &'a CallFacts<'a>,
}

/// Each harmless call with the last one of the same input, if nothing mutated between them.
pub fn identical_reruns<'a>(calls: &'a [CallFacts<'a>]) -> impl Iterator<Item = Rerun<'a>> {
    let mut last_by_input = HashMap::default();
    calls.iter().filter_map(move |later| {
        if later.mutates {
            last_by_input.clear();
            return None;
        }
        Some(Rerun { earlier: last_by_input.insert(later.input?, later)?, later })
    })
}

/// Each call with the last one of the same work, if no other work mutated between them. A build mutates, and can
/// still be rerun for nothing. A run that is sent to a log is the same work as one that is not.
///
/// A linter or a build is no change to what it is run with. In a call of its own it may be, since the next
/// run may use what it built.
pub fn reruns_of_bare_work<'a>(calls: &'a [CallFacts<'a>]) -> impl Iterator<Item = Rerun<'a>> {
    let mut last_by_work = HashMap::default();
    calls.iter().filter_map(move |later| {
        let earlier = later.bare_work.and_then(|work| last_by_work.remove(&work));
        if later.mutates && (later.changes_sources || !only_checks(later)) {
            last_by_work = HashMap::default();
        }
        last_by_work.insert(later.bare_work?, later);
        Some(Rerun { earlier: earlier?, later })
    })
}

/// Whether a call that changes no sources also builds nothing that another could use.
fn only_checks(call: &CallFacts) -> bool {
    use Program::*;
    call.family == Family::Test
        || matches!(
            call.program,
            Some(
                Eslint
                    | Biome
                    | Prettier
                    | Ruff
                    | Black
                    | Flake8
                    | Mypy
                    | Pyright
                    | Pylint
                    | Rubocop
                    | Phpstan
                    | Shellcheck
                    | GolangciLint
                    | GoVet
                    | Gofmt
                    | CargoCheck
                    | CargoClippy
                    | CargoFmt
                    | NpmLint
                    | PnpmLint
                    | YarnLint
            )
        )
}

/// A finding for each chain of reruns, with the run that began it as its related call.
pub fn rerun_chains<'a>(confidence: Confidence, reruns: impl Iterator<Item = Rerun<'a>>) -> Vec<Flag> {
    let (mut flags, mut chain_ending_in) = (Vec::new(), HashMap::default());
    for Rerun { earlier, later } in reruns {
        let chain = chain_ending_in.remove(&earlier.sequence).unwrap_or_else(|| {
            flags.push(Flag::new(confidence).related([earlier.sequence]));
            flags.len() - 1
        });
        flags[chain].sequences.push(later.sequence);
        chain_ending_in.insert(later.sequence, chain);
    }
    flags
}

/// Charges each flag a round trip for every turn that did nothing but make one of its calls.
pub fn with_round_trips(task: &TaskFacts, flags: Vec<Flag>) -> Vec<Flag> {
    if flags.is_empty() {
        return flags;
    }
    let turns = groups::by_turn(task);
    let alone = turns.iter().filter_map(|turn| Some((turn.only_call()?.sequence, turn.sequence)));
    let turn_of: HashMap<_, _> = alone.collect();
    let charged = flags.into_iter().map(|flag| {
        let turns: Vec<_> = flag.sequences.iter().filter_map(|call| turn_of.get(call).copied()).collect();
        flag.round_trips(turns)
    });
    charged.collect()
}

/// The flags that cost a second or more (or slowCallMs, if less). Nobody wants to hear of the others.
pub fn worthwhile(task: &TaskFacts, flags: impl IntoIterator<Item = Flag>) -> Vec<Flag> {
    flags.into_iter().filter(|flag| task.ms_of(flag) >= task.worthwhile_ms()).collect()
}

/// How long a call took, less its sleep if it is a poll: a sleep and then only a look. A poll is after newer
/// output, so running it again is no rerun of something slow.
pub fn busy_ms(call: &CallFacts) -> Ms {
    let only_looks =
        matches!(call.operation, Operation::Read | Operation::Search | Operation::Request | Operation::Query);
    call.duration_ms.saturating_sub(if only_looks { call.slept_ms } else { 0 })
}

/// Whether the log only gives a length that the call can't have exceeded. Some agents don't log their
/// permission prompts, so that length may be a person's.
pub fn may_have_waited(call: &TimedCall) -> bool {
    call.estimated && call.batch.is_none() && call.parent.is_none()
}

/// Whether running a call again took 2 s or more (or slowCallMs, if less), and not because it waited: for a
/// sleep, for something that it watches or, being a mere look at files, for a person.
pub fn is_costly_rerun(task: &TaskFacts, call: &CallFacts) -> bool {
    let looks_at_files = matches!(call.operation, Operation::Read | Operation::Search)
        && matches!(call.family, Family::Repository | Family::Shell);
    busy_ms(call) >= task.slow_call_ms.min(2_000)
        && !call.watches
        && !(looks_at_files && may_have_waited(call))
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

/// A finding for the [`proven_detours`], if the prompt named the source in words. The first call to that source
/// is related.
pub fn worded_detour(task: &TaskFacts, asked_for: Intent) -> Vec<Flag> {
    let arrival = task.calls.iter().find(|call| call.family == family_of(asked_for));
    let calls = proven_detours(task, asked_for).filter(|_| task.worded_intent == Some(asked_for));
    let flags = Flag::together(High, calls).into_iter();
    worthwhile(task, flags.map(|flag| flag.related(arrival.map(|call| call.sequence))))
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
