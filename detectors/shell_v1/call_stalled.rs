use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.stalled",
    title: "A long call that had to be aborted",
    confidences: &[Medium],
    rule: &rules::BOUND_LONG_COMMANDS,
    finds: "A call aborted after 60 s or more. One finding per call.",
    why: "It would have hung for longer still, had nobody been watching.",
    example: "`git fetch` waits on a dead connection until the user presses Escape.",
    quiet_on: "A quick abort, which is a change of mind.",
    check,
};
register!(DETECTOR);

const STALLED_MS: Ms = 60_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::each(Medium, task.calls.iter().filter(|call| call.aborted && call.duration_ms >= STALLED_MS))
}

#[test]
fn cases() {
    let fetch = |seconds: u32| bash("git fetch").secs(seconds);
    Tester::new(&DETECTOR)
        .fires("aborted after a minute", &[fetch(60).fails("Fetching\n\nCommand aborted")], &[1])
        .quiet("a quick abort", &[fetch(59).fails("Command aborted")])
        .quiet("a slow failure", &[fetch(90).fails("Command exited with code 128")]);
}
