use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "read.one-at-a-time",
    title: "Files read one turn at a time",
    confidences: &[Medium],
    rule: &rules::BATCH_READS,
    finds: "Three or more turns in a row that each make one successful read, of another file or of another \
            page. All but the first cost a round trip. One finding a streak.",
    why: "A read takes milliseconds, and the turn that asks for it takes seconds.",
    example: "A file of 600 lines is read 100 lines a turn.",
    quiet_on: "The next page of a read that the tool cut short, and reads mixed with searches or commands.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_forced =
        |later: &CallFacts, earlier: &CallFacts| earlier.truncated && earlier.target == later.target;
    groups::one_at_a_time(task, Medium, |call| call.kind == Some(ToolKind::Read), is_forced)
}

#[test]
fn cases() {
    let look = |path| read(path).secs(0).after(3);
    let cut = || look("a").gives("text\n\n[Showing lines 1-2000 of 9000. Use offset=2001 to continue.]");
    Tester::new(&DETECTOR)
        .fires("three files", &[look("a"), look("b"), look("c")], &[2, 3])
        .relating(&[1])
        .costing(4)
        .fires("pages by choice", &[look("a"), look("a"), look("a")], &[2, 3])
        .quiet("pages by force", &[cut(), cut(), cut(), look("a")])
        .quiet("a search between", &[look("a"), look("b"), bash("rg x").after(3), look("c")])
        .quiet("one turn", &[look("a"), read("b"), read("c")]);
}
