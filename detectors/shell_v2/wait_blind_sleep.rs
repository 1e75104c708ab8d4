use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "wait.blind-sleep",
    title: "A long sleep that checks nothing",
    confidences: &[Medium],
    rule: &rules::WAIT_ON_CONDITION,
    finds: "A call that sleeps 30 s or more with no condition checked, the sleep being most of the call. \
            One finding per call.",
    why: "A guessed wait is too long, or else too short and repeated.",
    example: "`sleep 90 && tail server.log`.",
    quiet_on: "A loop that polls until ready, short sleeps, and a sleep before much longer work.",
    check,
};
register!(DETECTOR);

const LONG_SLEEP_MS: Ms = 30_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_blind = |call: &&CallFacts| {
        // A command that fails by itself, sooner than its sleep would end, never reached that sleep.
        let failed_first =
            call.is_error && !call.timed_out && !call.aborted && call.duration_ms < call.slept_ms;
        let slept_ms = call.slept_ms.min(call.duration_ms);
        !failed_first && slept_ms >= LONG_SLEEP_MS && slept_ms * 2 > call.duration_ms
    };
    Flag::each(Medium, task.calls.iter().filter(is_blind))
}

#[test]
fn cases() {
    Tester::new(&DETECTOR)
        .fires("a guess", &[bash("sleep 90 && tail server.log").secs(90), bash("sleep 30").secs(30)], &[1, 2])
        .fires("in minutes", &[bash("sleep 1m").secs(60)], &[1])
        .fires("cut off late", &[bash("sleep 90").secs(40).fails("Command aborted")], &[1])
        .quiet("never reached", &[bash("make && sleep 90").secs(40).fails("Command exited with code 2")])
        .quiet("a polling loop", &[bash("until curl -sf localhost; do sleep 30; done").secs(90)])
        .quiet("a short sleep", &[bash("sleep 29").secs(29)])
        .quiet("before longer work", &[bash("sleep 30 && cargo build").secs(200)])
        .quiet("cut off early", &[bash("sleep 90").secs(3).fails("Command aborted")]);
}
