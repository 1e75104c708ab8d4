use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "rerun.refiltered",
    title: "A slow command rerun to see other output",
    confidences: &[High],
    rule: &rules::CAPTURE_ONCE,
    finds: "A command run again with only its output filter changed and no other mutation between, when \
            both runs last slowCallMs or more. Builds count too. One finding per task.",
    why: "The first run printed everything that the second is after, and the filter threw it away.",
    example: "`cargo test | tail -5`, then `cargo test | grep FAILED`.",
    quiet_on: "The first run, a rerun after an edit, other arguments, a poll that is slow only for its \
               sleep, and a rerun of something that timed out or was aborted.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_slow = |call: &CallFacts| patterns::busy_ms(call) >= task.slow_call_ms;
    let refiltered = patterns::reruns_of_work(task.calls).filter(|&patterns::Rerun { earlier, later }| {
        earlier.filters != later.filters
            && is_slow(earlier)
            && is_slow(later)
            && !earlier.timed_out
            && !earlier.reached_time_limit
            && !earlier.aborted
    });
    Flag::together(High, refiltered.map(|rerun| rerun.later))
}

#[test]
fn cases() {
    let slow = |command| bash(command).secs(8);
    let (tail, grep) = (|| slow("npm test 2>&1 | tail -5"), || slow("npm test 2>&1 | grep FAIL"));
    Tester::new(&DETECTOR)
        .fires("another filter", &[tail(), read("a.ts"), grep(), slow("npm test")], &[3, 4])
        .fires("a build", &[slow("cargo build | tail"), slow("cargo build | grep error")], &[2])
        .fires("wrapped anew", &[tail(), slow("cd /project && timeout 60 npm test | head")], &[2])
        .quiet("the first run", &[tail()])
        .quiet("after an edit", &[tail(), edit("a.ts"), grep()])
        .quiet("after another build", &[tail(), slow("cargo build"), grep()])
        .quiet("other arguments", &[tail(), slow("npm test -- a.test.ts | grep FAIL")])
        .quiet("the same filter", &[tail(), tail()])
        .quiet("a quick command", &[tail().secs(1), grep().secs(1)])
        .quiet("a rerun from the cache", &[tail(), grep().secs(1)])
        .quiet("a poll", &[slow("sleep 7; docker logs app | tail"), slow("sleep 7; docker logs app | head")])
        .quiet("cut off by its own limit", &[slow("timeout 8 npm test | tail"), grep()])
        .quiet("after an abort", &[tail().fails("Command aborted"), grep()])
        .quiet("after a timeout", &[tail().fails("Command timed out after 8 seconds"), grep()]);
}
