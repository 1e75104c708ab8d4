use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "retry.unchanged-failure",
    title: "A failure retried unchanged",
    confidences: &[High],
    rule: &rules::FIX_BEFORE_RETRY,
    finds: "A failed call of 2 s or more, run again with no other mutation between, that fails with the \
            same result, durations and timestamps aside. One finding per task.",
    why: "The cause is still there, so the second wait ends in the same error.",
    example: "`npm install` fails on a missing package, and is run again as it was.",
    quiet_on: "A retry that succeeds or fails differently, a retry after a change or with another output \
               filter, a poll that is slow only for its sleep, and calls that the user aborted.",
    check,
};
register!(DETECTOR);

const NOTICEABLE_MS: Ms = 2_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let retries = patterns::reruns_of_work(task.calls).filter(|&patterns::Rerun { earlier, later }| {
        earlier.is_error
            && patterns::busy_ms(earlier) >= NOTICEABLE_MS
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
        .fires(
            "at another speed",
            &[install("1 failed in 8.91s (31 ms)"), install("1 failed in 12.4s (8 ms)")],
            &[2],
        )
        .fires(
            "at another time",
            &[install("_logs/2026-03-01T10_00_00_123Z.log"), install("_logs/2026-03-01T10_00_09_456Z.log")],
            &[2],
        )
        .fires(
            "saved elsewhere",
            &[
                install("[Full output: /tmp/pi-bash-0a1f.log]"),
                install("[Full output: /tmp/pi-bash-c7e2.log]"),
            ],
            &[2],
        )
        .quiet("fewer failures", &[install("3 failed in 8.91s"), install("2 failed in 8.91s")])
        .quiet("a poll", &[no_match("sleep 8; curl -sf localhost"), no_match("sleep 8; curl -sf localhost")])
        .quiet("it succeeds", &[install("404"), bash("npm install").secs(2)])
        .quiet("it fails differently", &[install("404"), install("403")])
        .quiet("after an edit", &[install("404"), edit("package.json"), install("404")])
        .quiet("another filter", &[no_match("make | grep error"), no_match("make | grep warning")])
        .quiet("a quick failure", &[install("404").secs(1), install("404").secs(1)])
        .quiet("aborted twice", &[install("Command aborted"), install("Command aborted")]);
}
