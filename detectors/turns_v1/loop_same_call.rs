use crate::groups::TurnCalls;
use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "loop.same-call",
    title: "The same call, turn after turn",
    confidences: &[High],
    rule: &Rule {
        id: "stop-repeating",
        text: "When a call gives the same result twice, don't make it again: act on it, or wait with one blocking command.",
        baseline: None,
    },
    finds: "Turns in a row that make the same calls and get the same results. Each from the third on costs its \
            whole turn. A program that may change something, and succeeds, counts from the sixth, or the eleventh if it \
            prints little.",
    why: "The model learns nothing, and pays for its whole context each time.",
    example: "`cat a.js` in fifteen turns running.",
    quiet_on: "A poll that sleeps or waits, and a repeat after a message or a compaction.",
    check,
};
register!(DETECTOR);

/// A second look is a fair check.
const FAIR_TURNS: usize = 2;
/// A call that changes something may be meant to be repeated, like a key that is pressed.
const FAIR_CHANGES: usize = 5;
/// A shorter result may only acknowledge the call, and say nothing of what it did.
const TELLING_CHARS: u64 = 200;
/// Even a call that is only acknowledged is seldom meant to be made more often than this.
const FAIR_QUIET_CHANGES: usize = 10;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let turns = groups::by_turn(task);
    let flags = turns.chunk_by(repeats).filter_map(|streak| {
        let fair_count = streak[0].calls.iter().map(|call| fair_count(call)).max()?;
        let needless = streak.get(fair_count..).filter(|rest| !rest.is_empty())?;
        let calls = |turn: &TurnCalls| turn.calls.iter().map(|call| call.sequence).collect::<Vec<_>>();
        Some(
            Flag::new(High)
                .calls(needless.iter().flat_map(calls))
                .turns(needless.iter().map(|turn| turn.sequence))
                .related(calls(&streak[0])),
        )
    });
    patterns::worthwhile(task, flags)
}

fn fair_count(call: &CallFacts) -> usize {
    // Writing the same text again leaves the file as it was.
    if !call.mutates || call.is_error || call.kind == Some(ToolKind::Write) {
        FAIR_TURNS
    } else if call.result_chars >= Some(TELLING_CHARS) {
        FAIR_CHANGES
    } else {
        FAIR_QUIET_CHANGES
    }
}

fn repeats(earlier: &TurnCalls, later: &TurnCalls) -> bool {
    let waits = |call: &CallFacts| {
        call.slept_ms > 0
            || call.watches
            || call.waited_for_user
            || call.aborted
            || matches!(call.kind, Some(ToolKind::Poll | ToolKind::Subagent))
    };
    later.made_only(|call| !waits(call))
        && !(later.follows_message || later.follows_compaction)
        && earlier.calls.len() == later.calls.len()
        && earlier.calls.iter().zip(&later.calls).all(|(a, b)| a.same_input(b) && a.same_result(b))
}

#[test]
fn cases() {
    let times = |count, step: crate::tester::Step| vec![step.secs(0).after(5); count];
    let (look, run) = (|| bash("cat a.js"), || bash("python a.py"));
    let denied = |id| {
        bash("git push").secs(0).fails(&format!("403, request {id}\n\nCommand exited with code 1")).after(5)
    };
    Tester::new(&DETECTOR)
        .fires("four looks", &times(4, look()), &[3, 4])
        .relating(&[1])
        .costing(10)
        .fires("only an id differs", &["9b2f1c7e", "0d4e6a11", "77b042f9"].map(denied), &[3])
        .fires("a program with the same long output", &times(6, run().gives(&"row ".repeat(50))), &[6])
        .fires("a program with the same short output", &times(12, run().gives("3 rows")), &[11, 12])
        .fires("the same write", &times(3, write("a")), &[3])
        .quiet("two looks", &times(2, look()))
        .quiet("another result", &["1", "2", "3"].map(|text| look().gives(text).after(5)))
        .quiet("a poll", &times(4, bash("sleep 5; cat log")))
        .quiet("a key pressed again", &times(9, tool("press", r#"{"key": "Down"}"#)))
        .quiet("work between", &[times(2, look()), times(1, edit("b")), times(2, look())].concat());
}
