use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.stalled",
    title: "A long call that had to be aborted",
    confidences: &[High],
    rule: &rules::BOUND_LONG_COMMANDS,
    finds: "A call aborted after 30 s or more. Where a log gives only the length of the call's whole batch, the \
            finding covers that batch. One finding per call or batch.",
    why: "It would have hung for longer still, had nobody been watching.",
    example: "`git fetch` waits on a dead connection until the user presses Escape.",
    quiet_on: "A quick abort, which is a change of mind, and an aborted subagent, which was still at work.",
    check,
};
register!(DETECTOR);

const STALLED_MS: Ms = 30_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let stalled = groups::as_measured(task).into_iter().filter(|calls| {
        calls.any(|call| call.failure == Some(Failure::Aborted))
            && calls.duration_ms() >= STALLED_MS
            && !calls.any(|call| call.program == Some(Program::Subagent))
    });
    patterns::worthwhile(task, stalled.map(|calls| calls.flag(High)))
}

#[test]
fn cases() {
    let fetch = |seconds: u32| bash("git fetch").secs(seconds).fails("Fetching\n\nCommand aborted");
    Tester::new(&DETECTOR)
        .fires("aborted after 30 s", &[fetch(30)], &[1])
        .fires("in a batch", &[fetch(20).batched(), bash("cat a").secs(20).batched()], &[1, 2])
        .costing(40)
        .quiet("a quick abort", &[fetch(29)])
        .quiet("a subagent", &[tool("subagent", "{}").secs(300).fails("Operation aborted")])
        .quiet("a slow failure", &[fetch(90).fails("Command exited with code 128")]);
}
