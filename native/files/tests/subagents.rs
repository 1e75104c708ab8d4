//! A subagent's session is told from a fork.

mod support;

use serde_json::json;
use support::{HOUR, Logged, START, Script, case, folder, moment, replay};

fn marks(tasks: &[Logged]) -> Vec<(&str, bool)> {
    tasks
        .iter()
        .map(|task| (task.timeline.header.session_id.as_str(), task.timeline.header.subagent))
        .collect()
}

/// Its call is under way from 1 s to 61 s.
fn parent(tool: &str) -> Script {
    Script::new("parent").user("Go").call(tool, json!({"task": "Look"}), 60_000).answer(5)
}

/// A session that begins `after_ms` into its parent, with a copy of that parent's first `copied` entries.
fn descendant(after_ms: i64, copied: usize) -> Script {
    let mut script = parent("subagent");
    script.now = START + after_ms;
    script.entries.truncate(1 + copied);
    script.entries[0] = json!({
        "type": "session", "id": "other", "timestamp": moment(script.now), "parentSession": r"C:\gone\p.jsonl",
    });
    script.user("Look").answer(5)
}

fn beside(parent: &Script, other: &Script) -> Vec<Logged> {
    replay(folder(&[("p.jsonl", &parent.text()), ("other.jsonl", &other.text())]).path())
}

#[test]
fn a_child_is_marked_below_its_parent_even_when_it_is_read_alone() {
    assert_eq!(marks(&replay(&case("subagent"))), [("prnt", false), ("chld", true)]);
    assert_eq!(marks(&replay(&case("subagent/2026-12-01_prnt"))), [("chld", true)]);
}

#[test]
fn a_child_beside_its_parent_is_marked_in_all_its_own_tasks() {
    let child = descendant(2_000, 2).wait(HOUR).user("Go on").answer(5);
    let expected = [("parent", false), ("other", true), ("other", true)];
    assert_eq!(marks(&beside(&parent("subagent"), &child)), expected);
}

#[test]
fn a_fork_is_no_child() {
    for (parent, other) in [
        (parent("subagent"), descendant(HOUR, 4)),
        (parent("deploy"), descendant(2_000, 0)),
        (Script::new("parent").user("Go").ask("subagent", json!({})), descendant(HOUR, 2)),
    ] {
        assert_eq!(marks(&beside(&parent, &other)), [("parent", false), ("other", false)]);
    }
}

#[test]
fn a_parent_may_be_renamed_moved_or_still_waiting() {
    let waiting = Script::new("parent").user("Go").ask("subagent", json!({}));
    let files =
        folder(&[("a/p.jsonl.reset.1", &waiting.text()), ("b/c.jsonl", &descendant(2_000, 0).text())]);
    assert_eq!(marks(&replay(files.path())), [("parent", false), ("other", true)]);
}

#[test]
fn the_debug_copy_of_a_child_is_passed_over_in_silence() {
    assert_eq!(replay(&case("subagent-artifacts")).len(), 1);
}
