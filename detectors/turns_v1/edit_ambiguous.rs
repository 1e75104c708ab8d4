use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.ambiguous",
    title: "An edit whose text wasn't unique",
    confidences: &[High],
    rule: &Rule {
        id: "unique-edit-text",
        text: "Give each edit enough of the surrounding lines that its old text occurs only once in the file.",
        baseline: None,
    },
    finds: "An edit whose text occurs more than once. It is priced as `edit.failed` is.",
    why: "The edit is written again with more of its surroundings.",
    example: "`edit` is to replace `return null;`, which the file has three times.",
    quiet_on: "Other failures of an edit.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    crate::failed_edits::caused_by(task, &[Failure::TextNotUnique])
}

#[test]
fn cases() {
    let twice = edit("a").secs(0).fails("Found 2 occurrences of the text in a. The text must be unique.");
    Tester::new(&DETECTOR)
        .fires("twice in the file", &[twice.after(5), read("a").after(3), edit("a").after(8)], &[1])
        .costing(8)
        .quiet("not found", &[edit("a").fails("Could not find the exact text in a.").after(5)]);
}
