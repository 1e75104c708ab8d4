use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "poll.stagnant",
    title: "Polling while nothing changes",
    confidences: &[Medium],
    rule: &rules::WAIT_ON_CONDITION,
    finds: "The fifth and later of identical calls with an unchanged result and only sleeps between them. \
            One finding per task.",
    why: "Each look costs a model turn, where one blocking wait would cost none.",
    example: "`gh run view` says `in_progress` six times running.",
    quiet_on: "Polls whose result changes, and polls with other work between them.",
    check,
};
register!(DETECTOR);

const PATIENCE: usize = 4;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let awake: Vec<_> = task.calls.iter().filter(|call| !call.only_sleeps).collect();
    let streaks = awake.chunk_by(|earlier, later| later.same_input(earlier) && later.same_result(earlier));
    Flag::together(Medium, streaks.flat_map(|streak| streak.iter().copied().skip(PATIENCE)))
}

#[test]
fn cases() {
    let poll = |status| bash("curl localhost/status").gives(status);
    let (same, nap) = (|| poll("running"), || bash("sleep 5").secs(5));
    Tester::new(&DETECTOR)
        .fires("six looks", &[same(), nap(), same(), same(), same(), nap(), same(), same()], &[7, 8])
        .quiet("four looks", &[same(), same(), same(), same()])
        .quiet("progress", &["1%", "2%", "3%", "4%", "5%", "6%"].map(poll))
        .quiet("work between", &[same(), same(), read("a.ts"), same(), same(), same()]);
}
