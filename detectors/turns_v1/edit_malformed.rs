use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.malformed",
    title: "An edit that was malformed or empty",
    confidences: &[High],
    rule: &Rule {
        id: "well-formed-edits",
        text: "Write each edit in its tool's exact format: every required field, no overlaps, and new text that differs.",
        baseline: None,
    },
    finds: "An edit whose input was invalid, or that changed nothing. It is priced as `edit.failed` is.",
    why: "The file was never the trouble, so reading it again doesn't help.",
    example: "Two parts of one `edit` overlap.",
    quiet_on: "An edit that changed nothing, in a turn with other work, if it was never redone.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    crate::failed_edits::caused_by(task, &[Failure::InvalidInput, Failure::NoChange])
}

#[test]
fn cases() {
    let invalid = tool("edit", "{}").secs(0).fails("Validation failed for tool \"edit\":");
    let same = || edit("a").fails("No changes made to a.").after(9);
    Tester::new(&DETECTOR)
        .fires("no file named", &[invalid.after(9), edit("a").after(6)], &[1])
        .costing(6)
        .fires("no change", &[same()], &[1])
        .quiet("needless, beside other work", &[same(), edit("b")]);
}
