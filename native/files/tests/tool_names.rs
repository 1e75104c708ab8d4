//! A tool's name is kept only if the session shows that there is such a tool.

mod support;

use serde_json::json;
use support::{Logged, Script, case, replay};

fn names(tasks: &[Logged]) -> Vec<&str> {
    tasks.iter().flat_map(|task| &task.timeline.calls).map(|call| call.tool_name.as_str()).collect()
}

#[test]
fn a_name_that_the_model_made_up_is_other() {
    assert_eq!(names(&replay(&case("invented-tool.jsonl"))), ["other", "other"]);
}

#[test]
fn a_name_that_ran_anywhere_in_its_session_is_kept() {
    let script = Script::new("s").user("Go").ask("deploy", json!({})).wait(9).user("Again");
    let script = script.call("deploy", json!({}), 5).ask("bash", json!({"command": "make"}));
    assert_eq!(names(&script.replay()), ["deploy", "deploy", "bash"]);
}

#[test]
fn in_an_older_file_only_the_tools_own_failure_shows_that_it_ran() {
    for (text, name) in [
        ("The server is down", "deploy"),
        ("Tool deploy not found", "other"),
        ("Operation aborted", "other"),
        ("Skipped due to queued user message.", "other"),
        ("Tool call \"deploy\" was not executed: the response hit the output token limit", "other"),
    ] {
        let script = Script::new("s")
            .user("Go")
            .ask("deploy", json!({}))
            .with("/message", json!({"durationMs": null}));
        let script =
            script.result(5).with("/message", json!({"durationMs": null, "isError": true, "content": text}));
        assert_eq!(names(&script.replay()), [name], "{text}");
    }
}
