use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "When the prompt asks for the web and no other source: the repository searches and analyses \
            before the first web call, if there is one. One finding per task.",
    quiet_on: "A task that never turns to the web, where the prompt was probably misread; calls after it \
               does; a prompt that only holds a URL; and detours of under a second in all.",
    check,
    ..crate::core_v1::route_explicit_web_local_search::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    patterns::worded_detour(task, Intent::Web)
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("rg fix").secs(2), || bash("curl https://example.com"));
    Tester::new(&DETECTOR)
        .prompt("Look online for the fix")
        .fires("the source is used later", &[detour(), source(), detour()], &[1])
        .quiet("a quick look first", &[detour().secs(0.999), source()])
        .quiet("the source is never used", &[detour(), detour()])
        .prompt("Fix https://example.com/issues/1")
        .quiet("a URL alone", &[detour(), source()]);
}
