use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.invalid",
    title: "A call with invalid input",
    confidences: &[High],
    rule: &rules::FOLLOW_THE_SCHEMA,
    finds: "A turn whose calls all had invalid arguments or named no real tool. It costs that turn. One finding \
            a turn.",
    why: "Nothing ran, so the model has to write the call again.",
    example: "`write` is called without a `path`.",
    quiet_on: "A turn in which another call ran, a path that isn't there, and edits, which `edit.malformed` covers.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_invalid =
        |call: &CallFacts| call.failure == Some(Failure::InvalidInput) && call.kind != Some(ToolKind::Edit);
    let turns = groups::by_turn(task);
    patterns::worthwhile(
        task,
        turns.iter().filter(|turn| turn.made_only(is_invalid)).map(|turn| turn.lost(High)),
    )
}

#[test]
fn cases() {
    let invalid = |name| tool(name, "{}").secs(0).fails("Validation failed for tool \"it\":");
    Tester::new(&DETECTOR)
        .fires("bad arguments", &[invalid("write").after(7), invalid("bash"), write("a").after(7)], &[1, 2])
        .costing(7)
        .fires("no such tool", &[tool("open", "{}").fails("Tool open not found").after(3)], &[1])
        .quiet("another call ran", &[invalid("write").after(7), read("a")])
        .quiet("an edit", &[invalid("edit").after(7)])
        .quiet("no such path", &[read("a").fails("ENOENT: no such file").after(7)]);
}
