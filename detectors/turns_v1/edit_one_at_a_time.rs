use std::collections::BTreeSet;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.one-at-a-time",
    title: "Edits made one turn at a time",
    confidences: &[High],
    rule: &rules::BATCH_EDITS,
    finds: "Three or more turns in a row that each make one successful edit or write. All but the first cost a \
            round trip. One finding per streak.",
    why: "The model learns nothing between them, yet waits for the provider and pays for its context each time.",
    example: "A function is renamed in four files, in four turns.",
    quiet_on: "Anything read, run or said between the edits; an edit that corrects an earlier one, or follows a \
               check's complaints about it; small steps after a failed edit; and documents of 6,000 characters a turn.",
    check,
};
register!(DETECTOR);

/// Several documents of this length might not fit in one response, and a round trip is little beside each.
const LONG_CHARS: u64 = 6_000;
/// A failed edit explains a streak that begins within this many turns, which leaves room to read the files again.
const CAUTIOUS_TURNS: u64 = 4;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let changes_a_file = |call: &CallFacts| call.kind.is_some_and(ToolKind::changes_a_file);
    let corrects = |call: &CallFacts, streak: &[&CallFacts]| {
        streak.first().is_some_and(|first| call.revises >= Some(first.sequence))
    };
    let mut flags = groups::one_at_a_time(task, High, changes_a_file, corrects);
    // An agent whose edits have just failed is right to take the rest in small steps.
    let failed = task.all_calls.iter().filter(|call| call.is_error && changes_a_file(call));
    let failed_turns: BTreeSet<_> = failed.filter_map(|call| call.turn).collect();
    flags.retain(|flag| {
        let first = flag.round_trips[0] - 1;
        failed_turns.range(first.saturating_sub(CAUTIOUS_TURNS)..first).next().is_none()
    });
    flags.retain(|flag| {
        let turns = flag.round_trips.iter().filter_map(|&turn| task.turn(turn));
        turns.map(|turn| turn.edit_chars).sum::<u64>() < LONG_CHARS * flag.round_trips.len() as u64
    });
    flags
}

#[test]
fn cases() {
    let change = |path| edit(path).secs(0).after(9);
    let miss = change("b").fails("Could not find the exact text in b.");
    let long = |path| {
        tool("write", &format!(r#"{{"path": "{path}", "content": "{}"}}"#, "x".repeat(6_000))).after(30)
    };
    let replace = |old: &str, new: &str| {
        tool("edit", &format!(r#"{{"path": "a", "oldText": "{old}", "newText": "{new}"}}"#)).secs(0).after(9)
    };
    let (first, second) = (|| replace("let a = 1;", "let a = size(x);"), || replace("use b;", "use c;"));
    Tester::new(&DETECTOR)
        .fires("three places in a file", &[first(), second(), replace("return d;", "return e;")], &[2, 3])
        .quiet("a correction", &[first(), second(), replace("let a = size(x);", "let a = len(x);")])
        .quiet(
            "after a check's complaint",
            &[
                first(),
                second().gives("Successfully replaced 1 block(s) in a.\n\na:1 error: c is unknown"),
                replace("return d;", "return e;"),
            ],
        )
        .quiet(
            "after a failed patch",
            &[miss.clone(), read("b").after(3), change("b"), change("c"), change("d")],
        )
        .fires(
            "four files",
            &[change("a"), change("b"), write("c").secs(0).after(30), change("d")],
            &[2, 3, 4],
        )
        .relating(&[1])
        .costing(6)
        .fires("a provider's error between", &[change("a"), change("b"), failed_turn(), change("c")], &[2, 3])
        .fires("a slow hook", &[change("a").secs(4), change("b").secs(4), change("c").secs(4)], &[2, 3])
        .costing(4)
        .fires("one long document", &[change("a"), long("c"), change("b")], &[2, 3])
        .quiet("long documents", &[change("a"), long("b"), long("c")])
        .quiet("two", &[change("a"), change("b")])
        .quiet("one turn", &[change("a"), edit("b"), edit("c")])
        .quiet("a read between", &[change("a"), change("b"), read("c").after(3), change("c")])
        .quiet("a run in the same turn", &[change("a"), change("b"), bash("npm test"), change("c")])
        .quiet("an answer between", &[change("a"), change("b"), turn(), change("c")])
        .quiet("a miss", &[change("a"), miss, change("b")])
        .quiet("a very fast model", &[change("a").after(0.4), change("b"), change("c")]);
}
