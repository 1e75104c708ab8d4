use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "route.explicit-database-local-search",
    title: "A local search when asked about the database",
    confidences: &[High],
    rule: &rules::SOURCE_ROUTING,
    finds: "When the prompt asks for the database and no other source: the repository searches and analyses \
            before the first database call, or all of them if there is none. One finding per task.",
    why: "The user said where the answer is, so time spent elsewhere first is a detour.",
    example: "Asked how many users are in the database, the agent first greps for `users`.",
    quiet_on: "Calls after the first database call, and prompts that name no source or several.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::together(High, patterns::detours(task, Intent::Database))
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("rg users"), || bash("psql -c 'select 1'"));
    Tester::new(&DETECTOR)
        .quiet("no source asked for", &[detour(), source()])
        .prompt("Count the users in the database")
        .fires("before the source", &[detour(), detour(), source(), detour()], &[1, 2])
        .fires("instead of the source", &[detour()], &[1])
        .quiet("a read", &[read("a.ts"), source()])
        .quiet("the source first", &[source(), detour()]);
}
