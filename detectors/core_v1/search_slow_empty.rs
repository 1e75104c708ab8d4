use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "search.slow-empty",
    title: "A slow search that found nothing",
    confidences: &[Medium],
    rule: &rules::REASSESS_AFTER_EMPTY,
    finds: "A search of slowCallMs or more whose result is empty or an error. One finding per call.",
    why: "The wait bought nothing, and the next guess is often just as wide.",
    example: "`grep -r oldName .` runs for 12 s and finds no match.",
    quiet_on: "A quick miss, and a slow search that finds something.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_fruitless = |call: &&CallFacts| {
        call.operation == Operation::Search
            && call.duration_ms >= task.slow_call_ms
            && matches!(call.result_kind, ResultKind::Empty | ResultKind::Error)
    };
    Flag::each(Medium, task.calls.iter().filter(is_fruitless))
}

#[test]
fn cases() {
    let search = || bash("grep -r oldName .").secs(5);
    Tester::new(&DETECTOR)
        .fires("empty or failed", &[search().gives("(no output)"), search().fails("exit 2")], &[1, 2])
        .quiet("a quick miss", &[search().secs(4.999).gives("")])
        .quiet("a slow hit", &[search().gives("a.ts:1")])
        .quiet("no search", &[bash("cat a.ts").secs(9).gives("")])
        .slow_call_ms(1_000)
        .fires("a lower slowCallMs", &[search().secs(1).gives("")], &[1]);
}
