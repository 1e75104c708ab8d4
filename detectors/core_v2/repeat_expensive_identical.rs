use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "A call of 2 s or more (or slowCallMs, if less) with the same input and the same result as the \
            last such call, when neither they nor any call between them mutates. One finding an input.",
    quiet_on: "All that core@1 is quiet on; a repeat whose result differs, such as a look at a growing \
               log; a rerun after a failure; and a poll.",
    check,
    ..crate::core_v1::repeat_expensive_identical::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let repeats = patterns::identical_reruns(task.calls).filter(|rerun| {
        patterns::is_costly_rerun(task, rerun.later)
            && rerun.later.same_result(rerun.earlier)
            && !rerun.earlier.is_error
    });
    patterns::worthwhile(task, patterns::rerun_chains(High, repeats))
}

#[test]
fn cases() {
    let health = |result| bash("curl localhost:8000").secs(3).gives(result);
    Tester::new(&DETECTOR)
        .fires("the same result", &[health("up"), health("up")], &[2])
        .relating(&[1])
        .quiet("after a failure", &[health("").fails("down"), health("").fails("down")])
        .quiet("another result", &[health("starting"), health("up")])
        .quiet("a poll", &[bash("sleep 3; tail log").secs(3), bash("sleep 3; tail log").secs(3)])
        .quiet("a quick repeat", &[health("up"), health("up").secs(1)])
        .quiet("an edit between", &[health("up"), edit("a.ts"), health("up")]);
}
