use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "test.full-suite-loop",
    title: "The whole test suite again",
    confidences: &[High],
    rule: &rules::TARGETED_VALIDATION,
    finds: "Of two successive runs of the whole suite that mutate nothing, the later, if its input is the \
            same or a mutating call lies between them. One finding per task.",
    why: "A small change is checked by a few tests, and the rest of the suite only adds waiting.",
    example: "`npm test`, an edit to one file, `npm test`.",
    quiet_on: "The first run, targeted runs, and two different suites run back to back.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let mut reruns = Vec::new();
    let mut last_run: Option<&CallFacts> = None;
    let mut has_mutated = false;
    for call in task.calls {
        if call.mutates {
            has_mutated = true;
        } else if call.operation == Operation::TestFull && call.kind != Some(ToolKind::Poll) {
            if last_run.is_some_and(|last| has_mutated || last.same_input(call)) {
                reruns.push(call);
            }
            (last_run, has_mutated) = (Some(call), false);
        }
    }
    Flag::together(High, reruns)
}

#[test]
fn cases() {
    let suite = || bash("npm test");
    Tester::new(&DETECTOR)
        .fires("the same suite again", &[suite(), suite()], &[2])
        .fires("after each edit", &[suite(), edit("a.ts"), bash("pytest"), edit("a.ts"), suite()], &[3, 5])
        .quiet("one run after edits", &[edit("a.ts"), suite()])
        .quiet("two suites", &[edit("a.ts"), suite(), bash("pytest")])
        .quiet("a targeted run", &[suite(), edit("a.ts"), bash("npm test -- a.test.ts")])
        .quiet("a package's suite", &[bash("cd api && pytest"), edit("a.py"), bash("cd api && pytest")])
        .quiet("a snapshot update", &[suite(), bash("npx jest -u")]);
}
