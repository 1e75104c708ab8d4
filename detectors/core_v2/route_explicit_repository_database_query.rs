use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "When the prompt asks for the repository and no other source: the database queries before the \
            first repository call, if there is one. One finding a task.",
    quiet_on: "A task that never turns to the repository, where the prompt was probably misread; and calls \
               after it does.",
    check,
    ..crate::core_v1::route_explicit_repository_database_query::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::together(High, patterns::proven_detours(task, Intent::Repository))
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("psql -c 'select 1'"), || read("a.ts"));
    Tester::new(&DETECTOR)
        .prompt("Find the handler in this repo")
        .fires("the source is used later", &[detour(), source(), detour()], &[1])
        .quiet("the source is never used", &[detour(), detour()]);
}
