use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.unread",
    title: "An edit of a file not yet read",
    confidences: &[High],
    rule: &Rule {
        id: "read-before-edit",
        text: "Open an existing file with the read tool before you first edit or overwrite it; a shell command won't do.",
        baseline: None,
    },
    finds: "An edit or a write that was turned away because its file had not been read. It is priced as \
            `edit.failed` is, but the read is free.",
    why: "The model writes the same change twice.",
    example: "The agent has seen a file only through `grep`, and edits it.",
    quiet_on: "Other failures of an edit.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    crate::failed_edits::caused_by(task, &[Failure::FileNotRead])
}

#[test]
fn cases() {
    let unread = || write("a").secs(0).fails("File has not been read yet.").after(9);
    Tester::new(&DETECTOR)
        .fires("read and redone", &[unread(), read("a").after(3), write("a").after(8)], &[1])
        .relating(&[2, 3])
        .costing(8)
        .quiet("not found", &[edit("a").fails("Could not find the exact text in a.").after(5)]);
}
