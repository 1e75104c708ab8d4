use std::collections::HashMap;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    confidences: &[Medium],
    finds: "A run of a whole suite that takes slowCallMs or more and fails, after a run of it that failed, and \
            that is not the suite's last run in the task. A whole package's suite (`cd backend && pytest`) \
            counts too, and so does a suite behind a linter or a build. One finding per loop.",
    why: "The first failure named the failing tests, and the rest of the suite only adds waiting.",
    example: "`mypy src && pytest` fails after each of four edits: the second and third runs.",
    quiet_on: "Runs that pass; the first failure and the last run; a run under half as long as the other, which \
               stopped before the tests; `check` scripts and gates before a commit; and filtered runs.",
    check,
    ..crate::core_v1::test_full_suite_loop::DETECTOR
};
register!(DETECTOR);

struct Run<'a> {
    call: &'a CallFacts<'a>,
    changes_before: usize,
}

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_commit = |call: &CallFacts| {
        matches!(call.program, Some(Program::GitCommit | Program::GitPush | Program::Gh))
            && call.mutates
            && !call.is_error
    };
    let has_failed = |run: &Run| run.call.failure == Some(Failure::Exit);
    let mut repeats = Vec::new();
    for runs in task.calls.split(is_commit).flat_map(runs_by_suite) {
        // The last run is in no window, since it confirms the fix or shows what is left.
        for window in runs.windows(3) {
            let (earlier, later) = (&window[0], &window[1]);
            // Different commands with no change between them, such as `test:unit` and `test:e2e`, are one run.
            let is_again = earlier.call.bare_work == later.call.bare_work
                || earlier.changes_before < later.changes_before;
            // A run that is much the shorter stopped before the tests, at a formatter or a compiler.
            let lengths = [earlier, later].map(|run| run.call.duration_ms);
            if has_failed(earlier)
                && 2 * lengths[0].min(lengths[1]) >= lengths[0].max(lengths[1])
                && has_failed(later)
                && is_again
                && later.call.duration_ms >= task.slow_call_ms
            {
                repeats.push(patterns::Rerun { earlier: earlier.call, later: later.call });
            }
        }
    }
    patterns::worthwhile(task, patterns::rerun_chains(Medium, repeats.into_iter()))
}

fn runs_by_suite<'a>(calls: &'a [CallFacts<'a>]) -> impl Iterator<Item = Vec<Run<'a>>> {
    let mut suites: HashMap<_, Vec<Run>> = HashMap::new();
    let mut changes_before = 0;
    for call in calls {
        if call.changes_sources {
            changes_before += 1;
        } else if call.whole_suite
            && !call.is_gate
            && let Some(work) = call.bare_work
        {
            // The project has one suite for each runner, whatever its flags. Only the work tells packages apart.
            let package = (call.operation != Operation::TestFull).then_some(work);
            suites.entry((call.program, package)).or_default().push(Run { call, changes_before });
        }
    }
    suites.into_values()
}

#[test]
fn cases() {
    let red = |command| bash(command).secs(20).fails("1 failed\n\nCommand exited with code 1");
    let (suite, green, fix) = (|| red("npm test"), || bash("npm test").secs(20), || edit("a.ts"));
    let thrice = |command| [red(command), fix(), red(command), fix(), red(command)];
    let quick = || suite().secs(4.999);
    let commit = || bash("git add -A && git commit -m fix");
    Tester::new(&DETECTOR)
        .fires("failures between", &[suite(), fix(), suite(), fix(), suite(), fix(), green()], &[3, 5])
        .relating(&[1])
        .fires("other flags", &[red("pytest"), fix(), red("pytest -x"), fix(), red("pytest -q")], &[3])
        .fires("a package's suite", &thrice("cd backend && pytest"), &[3])
        .fires("behind a type check", &thrice("mypy src && pytest"), &[3])
        .fires("into a log", &thrice("pytest > /tmp/test.log 2>&1"), &[3])
        .quiet("a test fails, an edit, it passes", &[suite(), fix(), green()])
        .quiet("stopped at a formatter", &[suite().secs(0.7), fix(), suite(), fix(), green()])
        .quiet("the last run", &[suite(), fix(), suite()])
        .quiet("passing runs", &[green(), fix(), green(), fix(), green()])
        .quiet("a new failure", &[suite(), fix(), green(), fix(), suite(), fix(), green()])
        .quiet("a suite in parts", &[red("npm run test:unit"), red("npm run test:e2e"), fix(), green()])
        .quiet("a check script", &thrice("npm run check"))
        .quiet("a gate", &thrice("npm test && git commit -am fix"))
        .quiet("a check for each commit", &[suite(), commit(), fix(), suite(), commit(), fix(), suite()])
        .quiet("a quick suite", &[quick(), fix(), quick(), fix(), quick()])
        .quiet("one file", &thrice("pytest tests/test_a.py"));
}
