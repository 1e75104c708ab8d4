use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "retry.unchanged-failure",
    title: "A failure retried unchanged",
    confidences: &[High],
    rule: &rules::FIX_BEFORE_RETRY,
    finds: "A failed call of 2 s or more, run again with no other mutation between, that fails with the \
            same result. One finding a task.",
    why: "The cause is still there, so the second wait ends in the same error.",
    example: "`npm install` fails on a missing package, and is run again as it was.",
    quiet_on: "A retry that succeeds or fails differently, a retry after a change or with another output \
               filter, and calls that the user aborted.",
    check,
};
register!(DETECTOR);

const NOTICEABLE_MS: Ms = 2_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let retries = patterns::reruns_of_work(task.calls).filter(|&patterns::Rerun { earlier, later }| {
        earlier.is_error
            && earlier.duration_ms >= NOTICEABLE_MS
            && later.filters == earlier.filters
            && later.is_error
            && later.same_result(earlier)
            && !later.aborted
    });
    Flag::together(High, retries.map(|retry| retry.later))
}

#[test]
fn cases() {
    let install = |error| bash("npm install").secs(2).fails(error);
    let no_match = |command| bash(command).secs(9).fails("(no output)\n\nCommand exited with code 1");
    Tester::new(&DETECTOR)
        .fires(
            "the same error",
            &[install("404"), read("package.json"), install("404"), install("404")],
            &[3, 4],
        )
        .quiet("it succeeds", &[install("404"), bash("npm install").secs(2)])
        .quiet("it fails differently", &[install("404"), install("403")])
        .quiet("after an edit", &[install("404"), edit("package.json"), install("404")])
        .quiet("another filter", &[no_match("make | grep error"), no_match("make | grep warning")])
        .quiet("a quick failure", &[install("404").secs(1), install("404").secs(1)])
        .quiet("aborted twice", &[install("Command aborted"), install("Command aborted")]);
}
