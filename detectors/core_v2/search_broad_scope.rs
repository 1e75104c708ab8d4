use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "A search or analysis that takes a second or more in `/` or the home directory (high), or anywhere \
            else outside the project (medium). One finding a call.",
    quiet_on: "All that core@1 is quiet on, and a quick look outside the project, such as a grep of one log \
               file.",
    check,
    ..crate::core_v1::search_broad_scope::DETECTOR
};
register!(DETECTOR);

const NOTICEABLE_MS: Ms = 1_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    patterns::broad_searches(task.calls.iter().filter(|call| call.duration_ms >= NOTICEABLE_MS))
}

#[test]
fn cases() {
    Tester::new(&DETECTOR)
        .fires("a second in the root", &[bash("find / -name x").secs(1)], &[1])
        .confidence(Medium)
        .fires("a slow one outside", &[bash("rg x /opt").secs(8)], &[1])
        .quiet("quick ones", &[bash("find / -maxdepth 1").secs(0.999), bash("grep error /tmp/app.log")]);
}
