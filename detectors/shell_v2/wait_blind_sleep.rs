use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "wait.blind-sleep",
    title: "A long sleep that checks nothing",
    confidences: &[Medium],
    rule: &rules::WAIT_ON_CONDITION,
    finds: "A call that sleeps 30 s or more with no condition checked, the sleep being most of the call. \
            Of several in a row, only the last can have been too long, so the others cost a round trip. One \
            finding per wait.",
    why: "A guessed wait is too long, or else too short and repeated.",
    example: "`sleep 90 && tail server.log`.",
    quiet_on: "A loop that polls until ready, short sleeps, and a sleep before much longer work.",
    check,
};
register!(DETECTOR);

const LONG_SLEEP_MS: Ms = 30_000;
/// Sleeps with no more calls than this between them, and no edit, wait for the same thing.
const MAX_LOOKS_BETWEEN: usize = 2;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_blind = |call: &CallFacts| {
        // A command that fails by itself, sooner than its sleep would end, never reached that sleep.
        let failed_first =
            call.is_error && !call.timed_out && !call.aborted && call.duration_ms < call.slept_ms;
        let slept_ms = call.slept_ms.min(call.duration_ms);
        !failed_first && !call.estimated && slept_ms >= LONG_SLEEP_MS && slept_ms * 2 > call.duration_ms
    };
    let places: Vec<_> = (0..task.calls.len()).filter(|&at| is_blind(&task.calls[at])).collect();
    let is_same_wait = |&earlier: &usize, &later: &usize| {
        let between = &task.calls[earlier + 1..later];
        between.len() <= MAX_LOOKS_BETWEEN
            && !between.iter().any(|call| call.kind.is_some_and(ToolKind::changes_a_file))
    };
    let flags = places.chunk_by(is_same_wait).map(|wait| {
        let sleeps = || wait.iter().map(|&at| &task.calls[at]);
        // One blocking command would have waited as long as the sleeps that were too short.
        let too_short = sleeps().take(wait.len() - 1);
        Flag::new(Medium)
            .calls(sleeps().map(|call| call.sequence))
            .sparing(too_short.map(|call| call.sequence))
            .round_trips(sleeps().skip(1).filter_map(|call| call.turn))
    });
    patterns::worthwhile(task, flags)
}

#[test]
fn cases() {
    let wait = || bash("sleep 60; gh pr checks").secs(60).after(3);
    Tester::new(&DETECTOR)
        .fires("too short twice", &[wait(), wait(), bash("ps aux").after(3), wait()], &[1, 2, 4])
        .costing(64)
        .fires("two waits", &[wait(), edit("a").after(3), wait()], &[1, 3])
        .costing(120)
        .fires("a guess", &[bash("sleep 90 && tail server.log").secs(90), bash("sleep 30").secs(30)], &[1, 2])
        .fires("in minutes", &[bash("sleep 1m").secs(60)], &[1])
        .fires("cut off late", &[bash("sleep 90").secs(40).fails("Command aborted")], &[1])
        .quiet("never reached", &[bash("make && sleep 90").secs(40).fails("Command exited with code 2")])
        .quiet("a polling loop", &[bash("until curl -sf localhost; do sleep 30; done").secs(90)])
        .quiet("a short sleep", &[bash("sleep 29").secs(29)])
        .quiet("before longer work", &[bash("sleep 30 && cargo build").secs(200)])
        .quiet("cut off early", &[bash("sleep 90").secs(3).fails("Command aborted")]);
}
