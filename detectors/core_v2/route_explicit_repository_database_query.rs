use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "When the prompt asks for the repository and no other source: the database queries before the \
            first repository call, if there is one. One finding per task.",
    quiet_on: "A task that never turns to the repository, where the prompt was probably misread; calls after it \
               does; and detours of under a second in all.",
    check,
    ..crate::core_v1::route_explicit_repository_database_query::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    patterns::worded_detour(task, Intent::Repository)
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("psql -c 'select 1'").secs(2), || read("a.ts"));
    Tester::new(&DETECTOR)
        .prompt("Find the handler in this repo")
        .fires("the source is used later", &[detour(), source(), detour()], &[1])
        .quiet("a quick look first", &[detour().secs(0.999), source()])
        .quiet("the source is never used", &[detour(), detour()]);
}
