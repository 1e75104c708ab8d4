use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "When the prompt asks for the database and no other source: the repository searches and analyses \
            before the first database call, if there is one. One finding per task.",
    quiet_on: "A task that never turns to the database, where the prompt was probably misread; calls after it \
               does; and detours of under a second in all.",
    check,
    ..crate::core_v1::route_explicit_database_local_search::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    patterns::worded_detour(task, Intent::Database)
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("rg users").secs(2), || bash("psql -c 'select 1'"));
    Tester::new(&DETECTOR)
        .prompt("Count the users in the database")
        .fires("the source is used later", &[detour(), source(), detour()], &[1])
        .quiet("a quick look first", &[detour().secs(0.999), source()])
        .quiet("the source is never used", &[detour(), detour()]);
}
