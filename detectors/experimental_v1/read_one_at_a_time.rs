use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "read.one-at-a-time",
    title: "Files read one turn at a time",
    confidences: &[Medium],
    rule: &rules::BATCH_READS,
    finds: "Three or more turns in a row that each make one successful read, of another file or of another \
            page. All but the first cost a round trip. One finding per streak.",
    why: "A read takes milliseconds, and the turn that asks for it takes seconds.",
    example: "A file of 600 lines is read 100 lines a turn.",
    quiet_on: "The next page of a read that the tool cut short, a poll of one file, and a jump to a short passage. \
               It can't see that one file named the next, so it is often wrong.",
    check,
};
register!(DETECTOR);

/// A read of fewer lines than this is after one thing, and two reads within this many lines are one passage.
const PASSAGE_LINES: u64 = 100;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let needs = |later: &CallFacts, streak: &[&CallFacts]| {
        streak.last().is_some_and(|earlier| {
            (earlier.truncated && earlier.target == later.target)
                || later.same_input(earlier)
                || follows_a_lead(later, earlier)
        })
    };
    groups::one_at_a_time(task, Medium, |call| call.kind == Some(ToolKind::Read), needs)
}

fn follows_a_lead(later: &CallFacts, earlier: &CallFacts) -> bool {
    let (Some(start @ 2..), Some(..PASSAGE_LINES)) = (later.read_offset, later.read_limit) else {
        return false;
    };
    let first = earlier.read_offset.unwrap_or(1);
    let last = first.saturating_add(earlier.read_limit.unwrap_or(0));
    let nearby = first.saturating_sub(PASSAGE_LINES)..=last.saturating_add(PASSAGE_LINES);
    earlier.target != later.target || !nearby.contains(&start)
}

#[test]
fn cases() {
    let look = |path| read(path).secs(0).after(3);
    let lines = |path: &str, offset: u32, limit: u32| {
        tool("read", &format!(r#"{{"path": "{path}", "offset": {offset}, "limit": {limit}}}"#)).after(3)
    };
    let cut = || look("a").gives("text\n\n[Showing lines 1-2000 of 9000. Use offset=2001 to continue.]");
    Tester::new(&DETECTOR)
        .fires("three files", &[look("a"), look("b"), look("c")], &[2, 3])
        .relating(&[1])
        .costing(4)
        .fires("pages by choice", &[lines("a", 1, 50), lines("a", 51, 50), lines("a", 101, 50)], &[2, 3])
        .fires("groping about", &[lines("a", 500, 30), lines("a", 470, 30), lines("a", 520, 60)], &[2, 3])
        .fires("the tops of files", &[lines("a", 1, 40), lines("b", 1, 40), lines("c", 1, 40)], &[2, 3])
        .quiet("pages by force", &[cut(), cut(), cut(), look("a")])
        .quiet(
            "from lead to lead",
            &[look("a"), lines("b", 180, 30), lines("b", 700, 40), lines("c", 90, 20)],
        )
        .quiet("a poll", &[look("a"), look("a"), look("a")])
        .quiet("a search between", &[look("a"), look("b"), bash("rg x").after(3), look("c")])
        .quiet("one turn", &[look("a"), read("b"), read("c")]);
}
