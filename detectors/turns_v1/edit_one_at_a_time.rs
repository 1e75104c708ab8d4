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
    quiet_on: "Anything read or run between the edits, an edit that fails, two edits in a row, and long documents, \
               of 6,000 characters a turn on average.",
    check,
};
register!(DETECTOR);

/// Several documents of this length might not fit in one response, and a round trip is little beside each.
const LONG_CHARS: u64 = 6_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let changes_a_file = |call: &CallFacts| call.kind.is_some_and(ToolKind::changes_a_file);
    let mut flags = groups::one_at_a_time(task, High, changes_a_file, |_, _| false);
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
    let long = || tool("write", &format!(r#"{{"path": "a", "content": "{}"}}"#, "x".repeat(6_000))).after(30);
    Tester::new(&DETECTOR)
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
        .fires("one long document", &[change("a"), long(), change("b")], &[2, 3])
        .quiet("long documents", &[change("a"), long(), long()])
        .quiet("two", &[change("a"), change("b")])
        .quiet("one turn", &[change("a"), edit("b"), edit("c")])
        .quiet("a read between", &[change("a"), change("b"), read("c").after(3), change("c")])
        .quiet("a run in the same turn", &[change("a"), change("b"), bash("npm test"), change("c")])
        .quiet("an answer between", &[change("a"), change("b"), turn(), change("c")])
        .quiet("a miss", &[change("a"), miss, change("b")])
        .quiet("a very fast model", &[change("a").after(0.4), change("b"), change("c")]);
}
