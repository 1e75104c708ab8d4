use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "search.broad-scope",
    title: "A search far outside the project",
    confidences: &[High, Medium],
    rule: &rules::TARGET_FIRST,
    finds: "A search or analysis of `/` or the home directory (high), or of anywhere else outside the \
            project (medium). One finding per call.",
    why: "It walks thousands of unrelated files, and often buries the answer in them.",
    example: "`find / -name tsconfig.json`.",
    quiet_on: "Searches within the project, and reading a file outside it.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    patterns::broad_searches(task.calls.iter())
}

#[test]
fn cases() {
    Tester::new(&DETECTOR)
        .fires("the root and home", &[bash("find / -name x"), tool("grep", r#"{"path": "~"}"#)], &[1, 2])
        .confidence(Medium)
        .fires("outside", &[bash("rg x /etc")], &[1])
        .quiet("the project", &[bash("rg x"), bash("grep -r / src")])
        .quiet("a read outside", &[read("/etc/hosts")]);
}
