//! What failed edits cost. Each cause has its own detector and rule, but the attempts at one edit can fail for several.

use std::collections::{HashMap, HashSet};

use crate::groups::TurnCalls;
use crate::prelude::Failure::{
    FileChanged, FileNotRead, InvalidInput, NoChange, TextNotFound, TextNotUnique,
};
use crate::prelude::*;

/// An edit to the same file after more turns than this is new work.
const MAX_TURNS_TO_REDO: usize = 6;
/// A command doesn't say which file it looks at. Between an edit and its redo, this few looks are for the text.
const MAX_LOOKS_BY_COMMAND: usize = 2;

/// A finding for each turn whose first failed edit had one of these causes.
pub fn caused_by(task: &TaskFacts, causes: &[Failure]) -> Vec<Flag> {
    let has_cause = |call: &CallFacts| call.failure.is_some_and(|cause| causes.contains(&cause));
    if !task.all_calls.iter().any(has_cause) {
        return Vec::new();
    }
    let turns = groups::by_turn_within_scripts(task);
    // Of all the attempts at one edit, the costliest stands for the work itself and is never charged.
    let mut costliest_before: HashMap<u64, &TurnCalls> = HashMap::new();
    let mut charged = HashSet::new();
    let mut flags = Vec::new();
    for (at, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.calls.iter().any(|call| is_miss(call)))
    {
        let misses = || turn.calls.iter().filter(|call| is_miss(call));
        let files: HashSet<_> = misses().map(|call| call.target).collect();
        // An invalid input may name no file, and then any edit may be its redo.
        let is_redo = |call: &&&CallFacts| {
            call.kind.is_some_and(ToolKind::changes_a_file)
                && (files.contains(&call.target) || files.contains(&None))
        };
        let rereads = |call: &CallFacts| {
            matches!(call.kind, Some(ToolKind::Read | ToolKind::Search)) && files.contains(&call.target)
        };
        let later = &turns[at + 1..turns.len().min(at + 1 + MAX_TURNS_TO_REDO)];
        let redo = later.iter().position(|turn| turn.calls.iter().any(|call| is_redo(&call)));

        let mut flag =
            Flag::new(High).calls(misses().filter(|call| has_cause(call)).map(|call| call.sequence));
        let attempt = costliest_before.remove(&turn.sequence).unwrap_or(turn);
        let has_other_work = !turn.made_only(is_miss);
        match redo {
            // An edit that was not needed after all, among others that were, held nothing up.
            None if has_other_work && misses().all(|call| call.failure == Some(NoChange)) => {
                continue;
            }
            _ if has_other_work => flag.round_trips.push(turn.sequence),
            None => flag.turns.push(attempt.sequence),
            Some(redo) => {
                let (cheaper, costlier) = match &later[redo] {
                    redo if redo.model_ms < attempt.model_ms => (redo, attempt),
                    redo => (attempt, redo),
                };
                flag.turns.push(cheaper.sequence);
                costliest_before.insert(later[redo].sequence, costlier);
            }
        }
        if let Some(redo) = redo {
            let had_to_read = misses().any(|call| matches!(call.failure, Some(FileNotRead | FileChanged)));
            let only_looked = redo <= MAX_LOOKS_BY_COMMAND
                && later[..redo].iter().all(|turn| turn.made_only(|call| rereads(call) || is_a_look(call)));
            for reread in later[..redo].iter().filter(|turn| only_looked || turn.made_only(rereads)) {
                flag.turns.extend((!had_to_read).then_some(reread.sequence));
                flag.related.extend(reread.calls.iter().map(|call| call.sequence));
            }
            flag.related.extend(later[redo].calls.iter().find(is_redo).map(|call| call.sequence));
        }
        flag.turns.retain(|&turn| charged.insert(turn));
        flag.round_trips.retain(|&turn| charged.insert(turn));
        flags.extend(misses().next().is_some_and(|call| has_cause(call)).then_some(flag));
    }
    patterns::worthwhile(task, flags)
}

fn is_a_look(call: &CallFacts) -> bool {
    call.kind == Some(ToolKind::Shell)
        && matches!(call.operation, Operation::Read | Operation::Search)
        && matches!(call.family, Family::Repository | Family::Shell)
        && !call.mutates
}

fn is_miss(call: &CallFacts) -> bool {
    match call.failure {
        Some(FileNotRead | FileChanged) => call.kind.is_some_and(ToolKind::changes_a_file),
        Some(TextNotFound | TextNotUnique | NoChange | InvalidInput) => call.kind == Some(ToolKind::Edit),
        _ => false,
    }
}
