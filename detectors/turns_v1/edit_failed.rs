use std::collections::{HashMap, HashSet};

use crate::groups::TurnCalls;
use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.failed",
    title: "An edit that failed",
    confidences: &[High],
    rule: &rules::REREAD_BEFORE_EDIT,
    finds: "An edit whose text was not found, was not unique or changed nothing, or whose input was invalid. It \
            costs the cheaper of its turn and the turn that redid it, and the turns between that only read the \
            file again. If its turn did other work too, that turn costs a round trip. One finding per turn.",
    why: "The model writes the same edit twice, and often reads the file in between.",
    example: "`edit` can't find its text after a formatter ran; the agent reads the file and edits it again.",
    quiet_on: "An edit that a hook refused or the user aborted; a file that isn't there; and an edit that changed \
               nothing, in a turn with other work, if it was never redone.",
    check,
};
register!(DETECTOR);

/// An edit to the same file after more turns than this is new work.
const MAX_TURNS_TO_REDO: usize = 6;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let turns = groups::by_turn(task);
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

        let mut flag = Flag::new(High).calls(misses().map(|call| call.sequence));
        let attempt = costliest_before.remove(&turn.sequence).unwrap_or(turn);
        let has_other_work = !turn.made_only(is_miss);
        match redo {
            // An edit that was not needed after all, among others that were, held nothing up.
            None if has_other_work && misses().all(|call| call.failure == Some(Failure::NoChange)) => {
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
            for reread in later[..redo].iter().filter(|turn| turn.made_only(rereads)) {
                flag.turns.push(reread.sequence);
                flag.related.extend(reread.calls.iter().map(|call| call.sequence));
            }
            flag.related.extend(later[redo].calls.iter().find(is_redo).map(|call| call.sequence));
        }
        flag.turns.retain(|&turn| charged.insert(turn));
        flag.round_trips.retain(|&turn| charged.insert(turn));
        flags.push(flag);
    }
    patterns::worthwhile(task, flags)
}

fn is_miss(call: &CallFacts) -> bool {
    use Failure::*;
    call.kind == Some(ToolKind::Edit)
        && matches!(call.failure, Some(TextNotFound | TextNotUnique | NoChange | InvalidInput))
}

#[test]
fn cases() {
    let miss = |path| edit(path).secs(0).fails("Could not find the exact text in it.");
    let invalid = tool("edit", "{}").secs(0).fails("Validation failed for tool \"edit\":");
    Tester::new(&DETECTOR)
        .fires("the redo is cheaper", &[miss("a").after(20), edit("a").after(8)], &[1])
        .relating(&[2])
        .costing(8)
        .fires("the miss is cheaper", &[miss("a").after(5), edit("a").after(8)], &[1])
        .costing(5)
        .fires(
            "read again",
            &[miss("a").after(9), read("a").after(3), read("b").after(4), edit("a").after(9)],
            &[1],
        )
        .relating(&[2, 4])
        .costing(12)
        .fires("never redone", &[miss("a").after(9), read("a").after(3)], &[1])
        .costing(9)
        .fires(
            "other work too",
            &[miss("a").after(30), edit("b"), read("a").after(3), edit("a").after(9)],
            &[1],
        )
        .costing(5)
        .fires(
            "all attempts but the costliest",
            &[miss("a").after(9), miss("a").after(4), edit("a").after(7)],
            &[1, 2],
        )
        .costing(11)
        .fires("no file named", &[invalid.after(9), edit("a").after(6)], &[1])
        .costing(6)
        .quiet(
            "a test fails, an edit, it passes",
            &[
                bash("npm test").secs(20).fails("Command exited with code 1").after(5),
                edit("a").after(5),
                bash("npm test").secs(20).after(5),
            ],
        )
        .quiet("needless, beside other work", &[edit("a").fails("No changes made to a.").after(9), edit("b")])
        .quiet("refused", &[edit("a").refused().after(9), edit("a").after(9)])
        .quiet("aborted", &[edit("a").fails("Operation aborted").after(9)])
        .quiet("no such file", &[edit("a").fails("File not found: a").after(9)])
        .quiet("under a second", &[miss("a").after(0.9), edit("a").after(9)])
        .quiet("no turns", &[miss("a"), edit("a")]);
}
