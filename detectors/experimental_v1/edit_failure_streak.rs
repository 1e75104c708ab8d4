use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.failure-streak",
    title: "Edit after edit that fails",
    confidences: &[Medium],
    rule: &rules::REREAD_BEFORE_EDIT,
    finds: "The third and later of failed edits in a row. One finding per task.",
    why: "The agent's picture of the file is stale, and each miss costs a model turn.",
    example: "Three `edit` calls in a row cannot find the text to replace.",
    quiet_on: "One or two misses, and misses with a read or a good edit between them.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_miss = |call: &CallFacts| call.tool_name.as_str() == "edit" && call.is_error;
    Flag::together(Medium, patterns::streaks_from(3, task.calls, is_miss))
}

#[test]
fn cases() {
    let miss = || edit("a.ts").fails("Could not find the text");
    Tester::new(&DETECTOR)
        .fires("four misses", &[miss(), miss(), miss(), miss()], &[3, 4])
        .quiet("one miss", &[miss(), edit("a.ts")])
        .quiet("a good edit between", &[miss(), miss(), edit("a.ts"), miss()])
        .quiet("a read between", &[miss(), miss(), read("a.ts"), miss()]);
}
