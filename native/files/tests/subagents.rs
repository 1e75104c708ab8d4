//! A subagent's session is told from a fork, and its time and usage count once.

mod support;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use support::{HOUR, Logged, START, Script, analysis, case, folder, moment, output_by_model, replay};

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

/// A session that names no parent, and whose one response takes `ms`.
fn child(id: &str, after_ms: i64, ms: i64) -> Script {
    let usage = json!({"input": 10, "output": 300, "cost": {"total": 3}});
    Script::at(id, START + after_ms)
        .user(id)
        .answer(ms)
        .with("/message", json!({"model": "small", "usage": usage}))
}

#[test]
fn a_child_is_known_by_its_folder_or_by_its_parent_in_the_same_pipe() {
    let (parent, named) = (parent("task").text(), descendant(2_000, 0).text());
    let (early, late) = (child("other", 2_000, 5).text(), child("other", HOUR, 5).text());
    for (files, is_child) in [
        (&[("p.jsonl", &*parent), ("p/run/0/session.jsonl", &early)][..], true),
        (&[("p.jsonl", &parent), ("p/late.jsonl", &late)], false),
        (&[("p.jsonl", &parent), ("q/early.jsonl", &early)], false),
        (&[("all.jsonl", &(named + &parent))], true),
    ] {
        assert_eq!(marks(&replay(folder(files).path())), [("parent", false), ("other", is_child)]);
    }
}

#[test]
fn children_in_the_background_count_once_where_their_parent_is_idle() {
    // The parent works for the first 2 s and from 20 s to 25 s, and the children from 1.5 s to 40 s between them.
    let parent = Script::new("parent").user("Go").call("subagent", json!({}), 0).answer(1_000);
    let parent = parent.wait(18_000).user("Meanwhile").answer(5_000).text();
    let (first, second) = (child("a", 1_500, 28_500).text(), child("b", 3_000, 37_000).text());
    let all = analysis(folder(&[("p.jsonl", &parent), ("p/a.jsonl", &first), ("p/b.jsonl", &second)]).path());
    assert_eq!((all.totals.task_wall_ms, all.totals.model_wall_ms, all.subagent_count), (40_000, 40_000, 2));
}

fn reporting(tool: &str, fields: Value) -> Script {
    let script = Script::new("parent").user("Go").call(tool, json!({}), 60_000);
    script.with("/message", json!({"toolName": tool})).with("/message", fields).answer(5)
}

#[test]
fn usage_in_a_result_s_details_counts_once() {
    let used = |output: u64| json!({"input": 10, "output": output, "cost": output as f64 / 100.0});
    let results =
        json!([{"model": "cloud/small:high", "usage": used(300)}, {"model": "large", "usage": used(200)}]);
    let by_child = [("large", 200), ("small", 300)];
    for (tool, fields, expected) in [
        ("subagent", json!({"details": {"results": results}}), &by_child[..]),
        ("swarm", json!({"details": {"results": results, "totalChildUsage": used(500)}}), &by_child),
        ("subagent", json!({"usage": used(500), "details": {"results": results}}), &by_child),
        (
            "subagent",
            json!({"details": {"totalCost": {"outputTokens": 500, "costUsd": 5}}}),
            &[("unknown", 500)],
        ),
        ("task", json!({"details": {"usage": used(500)}}), &[("unknown", 500)]),
        ("oracle", json!({"details": {"usage": used(500), "model": "large"}}), &[("large", 500)]),
        ("show_totals", json!({"details": {"usage": used(500)}}), &[]),
    ] {
        let alone = analysis(folder(&[("p.jsonl", &reporting(tool, fields).text())]).path());
        assert_eq!(output_by_model(&alone), BTreeMap::from_iter(expected.iter().copied()), "{tool}");
        assert_eq!(alone.totals.cost().map(|cost| cost.dollars()), (!expected.is_empty()).then_some(5.0));
    }
}

#[test]
fn a_child_that_is_read_too_keeps_its_usage_and_its_parent_the_rest() {
    let parent =
        reporting("task", json!({"details": {"usage": {"input": 20, "output": 500, "cost": 5}}})).text();
    let both = analysis(folder(&[("p.jsonl", &parent), ("p/a.jsonl", &child("a", 2_000, 5).text())]).path());
    assert_eq!(output_by_model(&both), [("small", 300), ("unknown", 200)].into());
    assert_eq!(both.totals.cost().unwrap().dollars(), 5.0);
}
