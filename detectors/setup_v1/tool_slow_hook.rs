use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "tool.slow-hook",
    title: "Slow hooks on file tools",
    confidences: &[High],
    rule: &Rule {
        id: "lighter-hooks",
        text: "Find the extension or hook that runs on each read or edit, and run it once a task instead.",
        baseline: None,
    },
    finds: "A read, edit or write that took a second or more, or a batch of them that took a second for each. \
            One overhead a call or batch.",
    why: "These tools take milliseconds, so the rest is a formatter, a linter or a check that hangs on them.",
    example: "An extension type-checks the project after every edit, for 4 s each time.",
    quiet_on: "A call that was aborted or refused, a batch that also ran a command, and a call whose time may be \
               a permission prompt's.",
    check,
};
register_overhead!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_slow = |call: &CallFacts| {
        matches!(call.kind, Some(ToolKind::Read | ToolKind::Edit | ToolKind::Write))
            && call.duration_ms >= groups::HOOK_MS
            && !patterns::may_have_waited(call)
            && !matches!(call.failure, Some(Failure::Aborted | Failure::Refused))
    };
    groups::as_measured(task)
        .iter()
        .filter(|calls| calls.all(is_slow))
        .map(|calls| calls.flag(High))
        .collect()
}

#[test]
fn cases() {
    Tester::of_overheads(&DETECTOR)
        .finds("each tool", &[edit("a").secs(4), write("b").secs(2), read("a").secs(1)], &[4.0, 2.0, 1.0])
        .finds("a batch", &[edit("a").secs(3).batched(), edit("b").secs(3).batched()], &[6.0])
        .quiet("quick", &[edit("a").secs(0.999)])
        .quiet("beside a command", &[edit("a").secs(9).batched(), bash("npm test").secs(9).batched()])
        .quiet("a permission prompt", &[edit("a").secs(3).estimated()])
        .quiet("aborted", &[edit("a").secs(9).fails("Operation aborted")]);
}
