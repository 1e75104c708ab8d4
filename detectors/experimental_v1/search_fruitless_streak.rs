use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "search.fruitless-streak",
    title: "Search after search with no match",
    confidences: &[Medium],
    rule: &rules::REASSESS_AFTER_EMPTY,
    finds: "The third and later of searches in a row that found nothing. grep's exit 1 is nothing found. \
            One finding per task.",
    why: "Each guess at a name costs a model turn, where one look at the directory would settle it.",
    example: "`rg getUser`, `rg fetchUser` and `rg loadUser` all come back empty.",
    quiet_on: "One or two checks for absence, and searches with a hit or another call between them.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_miss =
        |call: &CallFacts| call.operation == Operation::Search && call.found_nothing && !call.mutates;
    Flag::together(Medium, patterns::streaks_from(3, task.calls, is_miss))
}

#[test]
fn cases() {
    let miss = || bash("grep -r x src").fails("(no output)\n\nCommand exited with code 1");
    let empty = || tool("grep", r#"{"pattern": "y"}"#).gives("No matches found");
    Tester::new(&DETECTOR)
        .fires("four misses", &[miss(), empty(), miss(), empty()], &[3, 4])
        .quiet("one check for absence", &[miss()])
        .quiet("saved to a file", &[miss(), miss(), bash("rg z > hits").gives("(no output)")])
        .quiet("a hit between", &[miss(), miss(), bash("rg z"), miss()])
        .quiet(
            "a broken search",
            &[miss(), miss(), bash("rg '('").fails("bad regex\n\nCommand exited with code 2")],
        );
}
