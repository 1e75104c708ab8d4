use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "result.oversized",
    title: "A result far larger than was needed",
    confidences: &[Medium],
    rule: &Rule {
        id: "narrow-the-output",
        text: "Narrow a search, a test run or a generated file to the lines you need before it prints thousands of them.",
        baseline: None,
    },
    finds: "A search, a test run or a read of a generated file that added 8,000 tokens or more to the context. \
            It costs what carrying that result cost.",
    why: "The model wanted a few lines, and every later turn is sent them all.",
    example: "`grep -r config .` matches a minified bundle.",
    quiet_on: "A long read of sources or documents, a diff, a web page, and a result that no turn was sent.",
    check,
};
register!(DETECTOR);

const MIN_TOKENS: u64 = 8_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_skimmed = |call: &CallFacts| match (call.family, call.operation) {
        (Family::Repository, Operation::Search) | (Family::Test, _) => true,
        (_, operation) => operation == Operation::Read && call.file_kind == Some(FileKind::Generated),
    };
    let oversized = task.calls.iter().filter(|call| {
        is_skimmed(call)
            && call.tokens >= Some(MIN_TOKENS)
            && call.turn.is_some_and(|turn| task.turn(turn + 1).is_some())
    });
    oversized.map(|call| Flag::new(Medium).results([call.sequence])).collect()
}

#[test]
fn cases() {
    let search = |tokens| bash("grep -r config .").adds(tokens).after(3);
    Tester::new(&DETECTOR)
        .fires("a search", &[search(10_000), turn(), turn(), next_task(), turn()], &[1])
        .costing(0)
        .paying(0.12)
        .fires(
            "until a compaction",
            &[search(10_000), turn(), compaction(), turn(), next_task(), turn()],
            &[1],
        )
        .paying(0.1)
        .fires("a lock file", &[read("package-lock.json").adds(8_000).after(3), turn()], &[1])
        .quiet("smaller", &[search(7_000), turn()])
        .quiet("a source file", &[read("a.ts").adds(20_000).after(3), turn()])
        .quiet("a manual", &[read("node_modules/a/README.md").adds(20_000).after(3), turn()])
        .quiet("never sent", &[search(10_000)]);
}
