use std::collections::HashMap;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "The runs of one suite between its first and its last, counting only runs of slowCallMs or more \
            that mutate nothing. A whole package's suite (`cd backend && pytest`) counts too. One finding a \
            task.",
    example: "`cd backend && pytest` after each of four edits: the second and third runs.",
    quiet_on: "The first run, which finds what fails; the last, which confirms the fix; quick suites; and \
               runs with a file or name filter.",
    check,
    ..crate::core_v1::test_full_suite_loop::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let mut suites: HashMap<_, Vec<(&CallFacts, usize)>> = HashMap::new();
    let mut mutation_count = 0;
    for call in task.calls {
        if call.mutates {
            mutation_count += 1;
        } else if call.whole_suite
            && call.duration_ms >= task.slow_call_ms
            && let Some(work) = call.work
        {
            // The project has one suite for each runner, whatever its flags. Only the work tells packages apart.
            let package = (call.operation != Operation::TestFull).then_some(work);
            suites.entry((call.program, package)).or_default().push((call, mutation_count));
        }
    }
    let middle_runs = suites.values().flat_map(|runs| runs.windows(3)).filter_map(|runs| {
        let ((before, mutations_before), (run, mutations)) = (runs[0], runs[1]);
        (run.work == before.work || mutations > mutations_before).then_some(run)
    });
    Flag::together(High, middle_runs)
}

#[test]
fn cases() {
    let suite = || bash("npm test").secs(20);
    let (back, front) = (|| bash("cd backend && pytest").secs(20), || bash("cd frontend && pytest").secs(20));
    let (fix, quick) = (|| edit("a.ts"), || suite().secs(4));
    let one_file = || bash("pytest tests/test_a.py").secs(20);
    Tester::new(&DETECTOR)
        .fires("the runs between", &[suite(), fix(), suite(), fix(), suite(), fix(), suite()], &[3, 5])
        .fires("a package's suite", &[back(), fix(), back(), fix(), back()], &[3])
        .quiet("the first and the last", &[suite(), fix(), suite()])
        .quiet("the first and the last of each", &[back(), front(), fix(), back(), front()])
        .quiet("a quick suite", &[quick(), fix(), quick(), fix(), quick()])
        .quiet("one file", &[one_file(), fix(), one_file(), fix(), one_file()]);
}
