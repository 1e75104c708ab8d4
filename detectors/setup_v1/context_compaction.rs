use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "context.compaction",
    title: "Compacting the context",
    confidences: &[High],
    rule: &Rule {
        id: "shorter-sessions",
        text: "Start a new session for each new piece of work, before the context fills up.",
        baseline: None,
    },
    finds: "The time spent compacting the context within a task. One overhead a compaction.",
    why: "The agent stops while the model summarises the whole conversation.",
    example: "The context fills up in the middle of a task, and the summary takes 50 s.",
    quiet_on: "A compaction between tasks, and one whose length the log doesn't give.",
    check,
};
register_overhead!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let lengths = task.compactions.iter().map(|interval| interval.length());
    lengths.filter(|&ms| ms > 0).map(|ms| Flag::new(High).costing(ms, None)).collect()
}

#[test]
fn cases() {
    Tester::of_overheads(&DETECTOR)
        .finds("two", &[turn(), compaction().secs(50), turn(), compaction()], &[50.0, 30.0])
        .quiet("no length", &[turn(), compaction().secs(0)]);
}
