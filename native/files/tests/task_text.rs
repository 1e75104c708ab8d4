//! What travels beside a replayed task: its own words, and the mode that its session was in.

mod support;

use serde_json::json;
use support::{Script, folder, run, scan_of};
use tooltime_core::model::vocabulary::Mode;

#[test]
fn each_call_has_a_label_that_a_person_can_read() {
    let cases = [
        ("bash", json!({"command": "npm test | tail"}), "npm test | tail"),
        ("edit", json!({"edits": [{"oldText": "a"}], "path": "src/a.rs"}), "src/a.rs"),
        ("grep", json!({"path": "src", "pattern": "fn main"}), "fn main"),
        ("subagent", json!({"agent": "scout", "task": "Find\n  the tests"}), "scout: Find the tests"),
        ("subagent", json!({"tasks": [{"agent": "worker", "task": "Build"}]}), "worker: Build"),
        ("deploy", json!({"config": "{\"a\": 1}", "target": "staging"}), "staging"),
        ("todo", json!({"action": "list"}), "list"),
        ("tick", json!({"count": 3}), "tick"),
    ];
    for (name, arguments, label) in cases {
        let tasks = Script::new("s").user("Go").call(name, arguments, 5).replay();
        assert_eq!(tasks[0].text.label(1), Some(label));
    }
}

#[test]
fn runs_that_differ_only_in_their_filters_share_a_group() {
    let script = Script::new("s").user(&"Fix\nit ".repeat(100));
    let script = script.bash("npm test | tail", 5).bash("npm test 2>&1 | grep x", 5).bash("make", 5);
    let text = &script.call("read", json!({"path": "a"}), 1).replay()[0].text;
    let groups: Vec<_> = text.calls.iter().map(|call| call.group).collect();
    assert!(groups[0].is_some() && groups[0] == groups[1] && groups[1] != groups[2] && groups[3].is_none());
    assert_eq!(text.calls[0].call_id.as_deref(), Some("call"));
    assert_eq!(text.project.as_deref(), Some("/project"));
    assert_eq!(text.prompt.as_deref().unwrap(), format!("{}…", &"Fix it ".repeat(100)[..200]));
}

#[test]
fn no_text_is_kept_unless_it_is_asked_for() {
    let files = folder(&[("a.jsonl", &Script::new("s").user("Go").bash("make", 5).text())]);
    let mut scan = scan_of(files.path());
    scan.replay.details.text = false;
    let task = run(&scan).0[0].task().clone();
    assert!(task.text.project.is_none() && task.text.prompt.is_none() && task.text.calls.is_empty());
}

#[test]
fn the_mode_is_the_last_that_was_chosen_on_the_branch_before_the_task() {
    let choose = |script: Script, mode: &str| {
        script.entry("custom", json!({"customType": "pi-tooltime-mode", "data": {"mode": mode}}))
    };
    let script = choose(Script::new("s").user("First").answer(5), "off").user("Second");
    let script = choose(choose(script, "coach").answer(5), "nonsense").user("Third").answer(5);
    let script = script.user("Second again").with("", json!({"parentId": "e3"})).answer(5);
    let script = script.user("First again").with("", json!({"parentId": null})).answer(5);
    let modes: Vec<_> = script.replay().iter().map(|task| task.mode_in_log).collect();
    assert_eq!(modes, [None, Some(Mode::Off), Some(Mode::Coach), Some(Mode::Off), None]);
}
