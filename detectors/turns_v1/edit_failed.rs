use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "edit.failed",
    title: "An edit that missed its text",
    confidences: &[High],
    rule: &rules::REREAD_BEFORE_EDIT,
    finds: "An edit that did not find its text, or whose file had changed, whoever worded the error. It costs \
            the cheaper of its turn and the turn that redid it, and the turns between that only looked for the \
            text. If its turn did other work too, that turn costs a round trip.",
    why: "The model writes the same edit twice, and often reads the file in between.",
    example: "`edit` can't find its text after a formatter ran; the agent reads the file and edits it again.",
    quiet_on: "An edit that was refused or aborted, and a file that isn't there.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    crate::failed_edits::caused_by(task, &[Failure::TextNotFound, Failure::FileChanged])
}

#[test]
fn cases() {
    let miss = |path| edit(path).secs(0).fails("Could not find the exact text in it.");
    Tester::new(&DETECTOR)
        .fires("the redo is cheaper", &[miss("a").after(20), edit("a").after(8)], &[1])
        .relating(&[2])
        .costing(8)
        .fires("the miss is cheaper", &[miss("a").after(5), edit("a").after(8)], &[1])
        .costing(5)
        .fires(
            "read again",
            &[miss("a").after(9), read("a").after(3), read("b").after(4), edit("a").after(9)],
            &[1],
        )
        .relating(&[2, 4])
        .costing(12)
        .fires(
            "looked for by commands",
            &[
                miss("a").after(9),
                bash("rg -n x a").after(3),
                bash("sed -n 1,9p a").after(4),
                edit("a").after(9),
            ],
            &[1],
        )
        .costing(16)
        .fires(
            "a look among other work",
            &[miss("a").after(9), bash("rg -n x").after(3), bash("npm test").after(4), edit("a").after(9)],
            &[1],
        )
        .costing(9)
        .fires("never redone", &[miss("a").after(9), read("a").after(3)], &[1])
        .costing(9)
        .fires(
            "other work too",
            &[miss("a").after(30), edit("b"), read("a").after(3), edit("a").after(9)],
            &[1],
        )
        .costing(5)
        .fires(
            "all attempts but the costliest",
            &[miss("a").after(9), miss("a").after(4), edit("a").after(7)],
            &[1, 2],
        )
        .costing(11)
        .fires("in a guard's words", &[edit("a").fails("BLOCKED: oldText was not found").after(9)], &[1])
        .fires(
            "a changed file",
            &[
                edit("a").secs(0).fails("It has changed since you read it").after(9),
                read("a").after(3),
                edit("a").after(9),
            ],
            &[1],
        )
        .costing(9)
        .fires(
            "another cause first",
            &[edit("a").fails("No changes made to a.").after(9), miss("a").after(4), edit("a").after(7)],
            &[2],
        )
        .costing(7)
        .quiet(
            "a test fails, an edit, it passes",
            &[
                bash("npm test").secs(20).fails("Command exited with code 1").after(5),
                edit("a").after(5),
                bash("npm test").secs(20).after(5),
            ],
        )
        .quiet("refused", &[edit("a").refused().after(9), edit("a").after(9)])
        .quiet("aborted", &[edit("a").fails("Operation aborted").after(9)])
        .quiet("no such file", &[edit("a").fails("File not found: a").after(9)])
        .quiet("under a second", &[miss("a").after(0.9), edit("a").after(9)])
        .quiet("no turns", &[miss("a"), edit("a")]);
}
