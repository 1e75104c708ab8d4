use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "route.explicit-repository-database-query",
    title: "A database query when asked about the code",
    confidences: &[High],
    rule: &rules::SOURCE_ROUTING,
    finds: "When the prompt asks for the repository and no other source: the database queries before the \
            first repository call, or all of them if there is none. One finding per task.",
    why: "The user said where the answer is, so time spent elsewhere first is a detour.",
    example: "Asked where the codebase sets a flag, the agent first runs `psql`.",
    quiet_on: "Calls after the first repository call, and prompts that name no source or several.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::together(High, patterns::detours(task, Intent::Repository))
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("psql -c 'select 1'"), || read("a.ts"));
    Tester::new(&DETECTOR)
        .quiet("no source asked for", &[detour(), source()])
        .prompt("Find the handler in this repo")
        .fires("before the source", &[detour(), detour(), source(), detour()], &[1, 2])
        .fires("instead of the source", &[detour()], &[1])
        .quiet("the source first", &[source(), detour()]);
}
