use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    finds: "A search or analysis in `/` or the home directory (high), or anywhere else outside the project \
            (medium), that takes slowCallMs or more or is aborted. One finding per call.",
    quiet_on: "All that core@1 is quiet on, and a quick look for something that really is outside the project.",
    check,
    ..crate::core_v1::search_broad_scope::DETECTOR
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let slow = task.calls.iter().filter(|call| patterns::busy_ms(call) >= task.slow_call_ms || call.aborted);
    patterns::worthwhile(task, patterns::broad_searches(slow))
}

#[test]
fn cases() {
    let root = || bash("find / -name x");
    Tester::new(&DETECTOR)
        .fires("slow or aborted", &[root().secs(5), root().secs(3).fails("Command aborted")], &[1, 2])
        .confidence(Medium)
        .fires("a slow one outside", &[bash("rg x /opt").secs(8)], &[1])
        .quiet("quick ones", &[root().secs(4.999), bash("grep error /tmp/app.log")])
        .quiet("aborted at once", &[root().secs(0.5).fails("Command aborted")])
        .quiet("a poll", &[bash("sleep 20; grep ready /tmp/app.log").secs(20)]);
}
