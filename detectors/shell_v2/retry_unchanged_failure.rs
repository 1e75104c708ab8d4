use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "retry.unchanged-failure",
    title: "A failure retried unchanged",
    confidences: &[High],
    rule: &rules::FIX_BEFORE_RETRY,
    finds: "A failed call, run again with no change between, that takes 2 s or more (or slowCallMs, if less) to \
            fail with the same result, times and random ids aside. It costs the retry and its round trip. \
            One finding per command.",
    why: "The cause is still there, so the second wait ends in the same error.",
    example: "`npm install` fails on a missing package, and is run again as it was.",
    quiet_on: "A retry that succeeds or fails differently, a retry after a change or with another output \
               filter, a poll that is slow only for its sleep, and calls that the user aborted.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let retries = patterns::reruns_of_bare_work(task.calls).filter(|&patterns::Rerun { earlier, later }| {
        earlier.is_error
            && later.is_error
            && later.same_result(earlier)
            && (earlier.filters, earlier.work) == (later.filters, later.work)
            && patterns::is_costly_rerun(task, later)
            && !matches!(later.failure, Some(Failure::Aborted | Failure::Refused))
    });
    patterns::worthwhile(task, patterns::with_round_trips(task, patterns::rerun_chains(High, retries)))
}

#[test]
fn cases() {
    let failing =
        |command, error| bash(command).secs(2).fails(&format!("{error}\n\nCommand exited with code 1"));
    let install = |error| failing("npm install", error).after(3);
    let poll = || failing("sleep 8; curl -sf localhost", "").secs(9);
    Tester::new(&DETECTOR)
        .fires(
            "the same error",
            &[install("404"), read("package.json"), install("404"), install("404")],
            &[3, 4],
        )
        .relating(&[1])
        .costing(8)
        .fires("a quick first failure", &[install("404").secs(0.5), install("404")], &[2])
        .fires("only an id differs", &[install("request 9b2f1c7e"), install("request 0d4e6a11")], &[2])
        .quiet("a quick retry", &[install("404"), install("404").secs(1.999)])
        .quiet("it succeeds", &[install("404"), bash("npm install").secs(2)])
        .quiet("it fails differently", &[install("404"), install("403")])
        .quiet("after an edit", &[install("404"), edit("package.json"), install("404")])
        .quiet("another filter", &[failing("make | grep error", ""), failing("make | grep warning", "")])
        .quiet("a poll", &[poll(), poll()])
        .quiet(
            "aborted twice",
            &[install("").fails("Command aborted"), install("").fails("Command aborted")],
        );
}
