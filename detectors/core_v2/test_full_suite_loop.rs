use std::collections::HashMap;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "The runs of one suite between its first and its last, counting only runs of slowCallMs or more \
            that mutate nothing. A whole package's suite (`cd backend && pytest`) counts too. A commit or a \
            push ends a loop, and the next run is a first run again. One finding a task.",
    example: "`cd backend && pytest` after each of four edits: the second and third runs.",
    quiet_on: "The first run, which finds what fails; the last, which confirms the fix; the check before \
               each commit; quick suites; runs with a file or name filter; and runs that mutate, such as \
               one saved to a file.",
    check,
    ..crate::core_v1::test_full_suite_loop::DETECTOR
};
register!(DETECTOR);

struct Run<'a> {
    call: &'a CallFacts<'a>,
    mutations_before: usize,
}

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_commit = |call: &CallFacts| {
        matches!(call.program, Some(Program::GitCommit | Program::GitPush | Program::Gh))
            && call.mutates
            && !call.is_error
    };
    let suites = task.calls.split(is_commit).flat_map(|calls| runs_by_suite(calls, task.slow_call_ms));
    Flag::together(High, suites.flat_map(|runs| middle_runs(&runs)))
}

fn runs_by_suite<'a>(calls: &'a [CallFacts<'a>], slow_call_ms: Ms) -> impl Iterator<Item = Vec<Run<'a>>> {
    let mut suites: HashMap<_, Vec<Run>> = HashMap::new();
    let mut mutations_before = 0;
    for call in calls {
        if call.mutates {
            mutations_before += 1;
        } else if call.whole_suite
            && call.duration_ms >= slow_call_ms
            && let Some(work) = call.work
        {
            // The project has one suite for each runner, whatever its flags. Only the work tells packages apart.
            let package = (call.operation != Operation::TestFull).then_some(work);
            suites.entry((call.program, package)).or_default().push(Run { call, mutations_before });
        }
    }
    suites.into_values()
}

/// Different commands with no change between them, such as `test:unit` and `test:e2e`, are parts of one run.
fn middle_runs<'a>(runs: &[Run<'a>]) -> Vec<&'a CallFacts<'a>> {
    let mut ends_by_work = HashMap::new();
    for (at, run) in runs.iter().enumerate() {
        ends_by_work.entry(run.call.work).or_insert((at, at)).1 = at;
    }
    let is_middle = |&(at, run): &(usize, &Run)| {
        let (first, last) = ends_by_work[&run.call.work];
        (first < at || runs[0].mutations_before < run.mutations_before)
            && (at < last || run.mutations_before < runs[runs.len() - 1].mutations_before)
    };
    runs.iter().enumerate().filter(is_middle).map(|(_, run)| run.call).collect()
}

#[test]
fn cases() {
    let slow = |command| bash(command).secs(20);
    let (suite, one_file) = (|| slow("npm test"), || slow("pytest tests/test_a.py"));
    let (back, front) = (|| slow("cd backend && pytest"), || slow("cd frontend && pytest"));
    let (unit, e2e) = (|| slow("npm run test:unit"), || slow("npm run test:e2e"));
    let (fix, quick) = (|| edit("a.ts"), || suite().secs(4.999));
    let commit = || bash("git add -A && git commit -m fix");
    Tester::new(&DETECTOR)
        .fires("the runs between", &[suite(), fix(), suite(), fix(), suite(), fix(), suite()], &[3, 5])
        .fires("nothing changed", &[suite(), suite(), suite()], &[2])
        .fires("other flags", &[slow("pytest"), fix(), slow("pytest -x"), fix(), slow("pytest -q")], &[3])
        .fires("a package's suite", &[back(), fix(), back(), fix(), back()], &[3])
        .fires("a suite in parts", &[unit(), e2e(), fix(), unit(), e2e(), fix(), unit(), e2e()], &[4, 5])
        .fires("a refused commit", &[suite(), fix(), suite(), commit().fails("hook"), fix(), suite()], &[3])
        .quiet("the first and the last", &[suite(), fix(), suite()])
        .quiet("the first and the last of each", &[back(), front(), fix(), back(), front()])
        .quiet("the first and the last in parts", &[unit(), e2e(), fix(), unit(), e2e()])
        .quiet("a check for each commit", &[suite(), commit(), fix(), suite(), commit(), fix(), suite()])
        .quiet(
            "a pull request",
            &[suite(), fix(), suite(), bash("git commit -am a && gh pr create"), fix(), suite()],
        )
        .quiet("a quick suite", &[quick(), fix(), quick(), fix(), quick()])
        .quiet("one file", &[one_file(), fix(), one_file(), fix(), one_file()]);
}
