use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "search.slow",
    title: "A slow search",
    confidences: &[Medium],
    rule: &rules::TARGET_FIRST,
    finds: "A search of files that takes 10 s or more, wherever it looked, or a batch of that length that only \
            searches and reads. One finding per call or batch.",
    why: "A search that slow is usually walking dependencies, build output or data.",
    example: "`grep -r parseConfig .` goes through `node_modules` for 40 s.",
    quiet_on: "A search of the web, a search after a sleep, a batch that also runs something else, and a search \
               of less than the home directory whose time may be a permission prompt's.",
    check,
};
register!(DETECTOR);

const SLOW_MS: Ms = 10_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let searches =
        |call: &CallFacts| call.operation == Operation::Search && call.family == Family::Repository;
    let reads = |call: &CallFacts| call.operation == Operation::Read && call.kind.is_some();
    // Of the root or the home directory a long search is believable, whatever else its length may hold.
    let is_slow_itself =
        |call: &CallFacts| !patterns::may_have_waited(call) || call.scope == Some(Scope::Root);
    let slow = groups::as_measured(task).into_iter().filter(|calls| {
        let slept_ms = calls.calls.iter().fold(0, |sum: Ms, call| sum.saturating_add(call.slept_ms));
        calls.any(|call| searches(call) && is_slow_itself(call))
            && calls.all(|call| (searches(call) || reads(call)) && !call.watches)
            && calls.duration_ms().saturating_sub(slept_ms) >= SLOW_MS
    });
    patterns::worthwhile(task, slow.map(|calls| calls.flag(Medium)))
}

#[test]
fn cases() {
    let grep = || bash("grep -r x .");
    Tester::new(&DETECTOR)
        .fires("ten seconds", &[grep().secs(10), tool("find", "{}").secs(60)], &[1, 2])
        .fires("a batch", &[grep().secs(6).batched(), bash("cat a").secs(6).batched()], &[1, 2])
        .costing(12)
        .fires("the home directory, by estimate", &[bash("grep -r x ~").secs(60).estimated()], &[1])
        .quiet("a permission prompt", &[grep().secs(60).estimated(), bash("rg x ../b").secs(60).estimated()])
        .quiet("quicker", &[grep().secs(9.999)])
        .quiet("beside a test run", &[grep().secs(30).batched(), bash("npm test").secs(30).batched()])
        .quiet("after a sleep", &[bash("sleep 20; grep -r ready logs").secs(21)])
        .quiet("the web", &[tool("web_search", "{}").secs(20)]);
}
