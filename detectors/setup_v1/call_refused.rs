use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.refused",
    title: "Calls refused by a hook or guard",
    confidences: &[High],
    rule: &Rule {
        id: "state-the-guards",
        text: "Say in AGENTS.md what your guards forbid, so that the agent doesn't try it first.",
        baseline: None,
    },
    finds: "A turn whose calls were all refused by a hook, a guard or the user. One overhead a turn.",
    why: "The model learns of the rule only by breaking it, in every session anew.",
    example: "An extension blocks `grep` and tells the agent to use another tool.",
    quiet_on: "A turn in which another call ran, and a question or a plan that the user turned down.",
    check,
};
register_overhead!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    // To a question or a plan, "no" is an answer like any other.
    let is_question = |call: &CallFacts| call.kind.is_none() && call.waited_for_user;
    let is_refused = |call: &CallFacts| call.failure == Some(Failure::Refused) && !is_question(call);
    groups::by_turn(task)
        .iter()
        .filter(|turn| turn.made_only(is_refused))
        .map(|turn| turn.lost(High))
        .collect()
}

#[test]
fn cases() {
    Tester::of_overheads(&DETECTOR)
        .finds("a guard", &[bash("rm -r a").refused().after(6), edit("a").refused()], &[6.0])
        .finds("a guard that asks", &[bash("rm -r a").declined().after(6)], &[6.0])
        .quiet("another call ran", &[bash("rm -r a").refused().after(6), read("a")])
        .quiet("a plan turned down", &[tool("review_plan", "{}").declined().after(6)])
        .quiet("a failure", &[bash("rm -r a").fails("Command exited with code 1").after(6)]);
}
