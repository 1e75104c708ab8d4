use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "repeat.expensive-identical",
    title: "The same slow call again",
    confidences: &[High],
    rule: &rules::AVOID_REPEAT,
    finds: "A call of 2 s or more (or slowCallMs, if less) with the same input as an earlier one, when \
            neither they nor any call between them mutates. One finding per task.",
    why: "Nothing changed, so the agent waits for an answer that it already has.",
    example: "`rg parseConfig` takes 4 s; the agent reads a file, then runs `rg parseConfig` again.",
    quiet_on: "The first run, a quick repeat, a repeat after a mutation, and an input too large to compare \
               whole.",
    check,
};
register!(DETECTOR);

pub const EXPENSIVE_MS: Ms = 2_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let repeats = patterns::identical_reruns(task.calls).map(|rerun| rerun.later);
    Flag::together(High, repeats.filter(|call| call.duration_ms >= EXPENSIVE_MS.min(task.slow_call_ms)))
}

#[test]
fn cases() {
    let search = || bash("rg parseConfig").secs(2);
    let huge = || tool("web_search", &format!(r#"{{"text": "{}"}}"#, "x".repeat(40_000))).secs(9);
    Tester::new(&DETECTOR)
        .fires("each repeat", &[search(), read("a.ts"), search(), search()], &[3, 4])
        .fires("after a quick first run", &[search().secs(0.1), search()], &[2])
        .quiet("a single slow call", &[search().secs(60)])
        .quiet("a quick repeat", &[search(), search().secs(1.999)])
        .quiet("an edit between", &[search(), edit("a.ts"), search()])
        .quiet("another input", &[search(), bash("rg loadConfig").secs(2)])
        .quiet("a mutating call", &[bash("npm install").secs(9), bash("npm install").secs(9)])
        .quiet("an input that was cut short", &[huge(), huge()])
        .slow_call_ms(500)
        .fires("a lower slowCallMs", &[search(), search().secs(0.5), search().secs(0.499)], &[2]);
}
