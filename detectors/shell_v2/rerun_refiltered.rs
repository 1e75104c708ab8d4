use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "rerun.refiltered",
    title: "A slow command rerun to see other output",
    confidences: &[High],
    rule: &rules::CAPTURE_ONCE,
    finds: "A command run again with only its output filter or its log file changed and no change between, \
            when the later run lasts 2 s or more (or slowCallMs, if less). It costs that run and its round \
            trip. One finding per command.",
    why: "The first run printed everything that the second is after, and the filter threw it away.",
    example: "`cargo test | tail -5`, then `cargo test | grep FAILED`.",
    quiet_on: "The first run, a rerun after an edit or a build, other arguments, a poll, a rerun of something \
               that timed out, was aborted or was refused, and a look at files whose time may be a permission prompt's.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let refiltered =
        patterns::reruns_of_bare_work(task.calls).filter(|&patterns::Rerun { earlier, later }| {
            let was_cut_off = earlier.reached_time_limit
                || earlier.timed_out
                || matches!(earlier.failure, Some(Failure::Timeout | Failure::Aborted | Failure::Refused));
            (earlier.filters, earlier.work) != (later.filters, later.work)
                && patterns::is_costly_rerun(task, later)
                && !was_cut_off
        });
    patterns::worthwhile(task, patterns::with_round_trips(task, patterns::rerun_chains(High, refiltered)))
}

#[test]
fn cases() {
    let slow = |command| bash(command).secs(8).after(3);
    let (tail, grep) = (|| slow("npm test 2>&1 | tail -5"), || slow("npm test 2>&1 | grep FAIL"));
    Tester::new(&DETECTOR)
        .fires("another filter", &[tail(), read("a.ts"), grep(), slow("npm test")], &[3, 4])
        .relating(&[1])
        .costing(20)
        .fires("a turn with other work", &[tail(), grep(), read("a.ts")], &[2])
        .costing(8)
        .fires("head ended the first run", &[slow("tsc | head").secs(0.5), slow("tsc").secs(2)], &[2])
        .fires("into a log", &[tail(), slow("npm test > /tmp/out.log 2>&1; grep FAIL /tmp/out.log")], &[2])
        .fires("a linter between", &[tail(), slow("npx eslint ."), grep()], &[3])
        .quiet("after an edit", &[tail(), edit("a.ts"), grep()])
        .quiet("after a build", &[tail(), slow("npm run build"), grep()])
        .quiet("other arguments", &[tail(), slow("npm test -- a.test.ts | grep FAIL")])
        .quiet("a permission prompt", &[slow("ls | head").estimated(), slow("ls | tail").estimated()])
        .fires("a test run, by estimate", &[tail().estimated(), grep().estimated()], &[2])
        .quiet("the same filter", &[tail(), tail()])
        .quiet("a rerun from the cache", &[tail(), grep().secs(1.999)])
        .quiet("a poll", &[slow("sleep 7; docker logs app | tail"), slow("sleep 7; docker logs app | head")])
        .quiet("cut off by its own limit", &[slow("timeout 8 npm test | tail"), grep()])
        .quiet("after a refusal", &[tail().secs(0).fails("Blocked: use grep"), grep()])
        .quiet("after an abort", &[tail().fails("Command aborted"), grep()])
        .quiet("after a timeout", &[tail().fails("Command timed out after 8 seconds"), grep()])
        .slow_call_ms(500)
        .fires("a lower slowCallMs", &[tail(), grep().secs(0.5)], &[2]);
}
