use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.refused",
    title: "Calls refused by a hook or guard",
    confidences: &[High],
    rule: &Rule {
        id: "state-the-guards",
        text: "Say in AGENTS.md or CLAUDE.md which calls get refused, so that the agent doesn't try them first.",
        baseline: None,
    },
    finds: "A turn whose calls were all refused by a hook, a guard or the user. It costs that turn. An edit \
            that was refused beside other work costs a round trip. An edit counts as refused if it failed in \
            words that are neither the agent's nor the system's.",
    why: "The model learns of the rule only by breaking it, in every session anew.",
    example: "An extension blocks `grep` and tells the agent to use another tool.",
    quiet_on: "A command that was refused beside other work, and a question or a plan that the user turned down.",
    check,
};
register_overhead!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    // To a question or a plan, "no" is an answer like any other.
    let is_question = |call: &CallFacts| call.kind.is_none() && call.waited_for_user;
    let is_refused = |call: &CallFacts| call.failure == Some(Failure::Refused) && !is_question(call);
    let turns = groups::by_turn_within_scripts(task);
    let flags = turns.iter().filter_map(|turn| {
        if turn.made_only(is_refused) {
            return Some(turn.lost(High));
        }
        let edits = turn
            .calls
            .iter()
            .filter(|call| is_refused(call) && call.kind.is_some_and(ToolKind::changes_a_file));
        let flag = Flag::new(High).calls(edits.map(|call| call.sequence)).round_trips([turn.sequence]);
        (!flag.sequences.is_empty()).then_some(flag)
    });
    flags.collect()
}

#[test]
fn cases() {
    Tester::of_overheads(&DETECTOR)
        .finds("a guard", &[bash("rm -r a").refused().after(6), edit("a").refused()], &[6.0])
        .finds("a guard that asks", &[bash("rm -r a").declined().after(6)], &[6.0])
        .finds("in its own words", &[edit("a").secs(0).fails("Write a failing test first.").after(6)], &[6.0])
        .finds("one edit of two", &[edit("a").refused().after(6), edit("b")], &[2.0])
        .quiet("the system's words", &[edit("a").fails("EACCES: permission denied").after(6)])
        .quiet("another call ran", &[bash("rm -r a").refused().after(6), read("a")])
        .quiet("a plan turned down", &[tool("review_plan", "{}").declined().after(6)])
        .quiet("a failure", &[bash("rm -r a").fails("Command exited with code 1").after(6)]);
}
