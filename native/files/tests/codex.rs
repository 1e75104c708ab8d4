//! The reader of Codex's logs.

mod support;

use serde_json::{Value, json};
use support::lengths;
use support::rows::{Rows, recorded, spans};
use tooltime_core::classify::agents::ToolKind;
use tooltime_core::model::Program;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::vocabulary::{Failure, Operation, Outcome};

const SESSION: &str = "01900000-0005-7000-8000-000000000000";

impl Rows {
    fn event(self, at: i64, kind: &str) -> Self {
        self.row(at, json!({"type": "event_msg", "payload": {"type": kind}}))
    }

    fn item(self, at: i64, payload: Value) -> Self {
        self.row(at, json!({"type": "response_item", "payload": payload}))
    }

    fn calls(self, at: i64, id: &str, name: &str, input: Value) -> Self {
        let call =
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()});
        self.item(at, call)
    }

    fn runs(self, at: i64, id: &str, command: &str) -> Self {
        self.calls(at, id, "exec_command", json!({"cmd": command}))
    }

    fn output(self, at: i64, id: &str, text: &str) -> Self {
        self.item(at, json!({"type": "function_call_output", "call_id": id, "output": text}))
    }

    fn count(self, at: i64, total: u64) -> Self {
        let last = json!({"input_tokens": 1_000, "cached_input_tokens": 900, "output_tokens": 50});
        let info = json!({"total_token_usage": {"total_tokens": total}, "last_token_usage": last});
        self.event(at, "token_count").with(&["payload", "info"], info)
    }
}

fn header() -> Rows {
    Rows::default().row(0, json!({"type": "session_meta", "payload": {"id": SESSION, "cwd": "/project"}}))
}

fn started() -> Rows {
    header().event(0, "task_started")
}

fn exited(seconds: &str, code: i32, output: &str) -> String {
    format!("Chunk ID: 1\nWall time: {seconds} seconds\nProcess exited with code {code}\nOutput:\n{output}")
}

#[test]
fn a_call_lasts_as_long_as_its_header_says() {
    let echo = format!("Command: cat <<E\nOutput:\nExit code: 9\nE\n{}", exited("1.0", 0, "Exit code: 9"));
    let task = (started().runs(100, "a", "make").runs(100, "b", "cat").runs(100, "c", "ls"))
        .output(5_100, "a", &exited("5.0", 0, ""))
        .output(5_100, "b", &echo)
        .output(5_100, "c", &exited("0.0000", 0, ""))
        .only_task();
    assert_eq!(spans(&task), [(100, 5_000), (100, 1_000), (100, 150)]);
    let flags: Vec<_> = task.timeline.calls.iter().map(|call| (call.is_error, call.estimated)).collect();
    assert_eq!(flags, [(false, false), (false, false), (false, true)]);
}

#[test]
fn the_time_before_an_approved_call_is_a_wait() {
    let asked = started().calls(
        0,
        "a",
        "exec_command",
        json!({"cmd": "make", "sandbox_permissions": "require_escalated"}),
    );
    for (output, expected) in
        [(&*exited("2.0", 0, ""), (2_000, 58_000)), ("exec command rejected by user", (0, 60_000))]
    {
        let timeline = asked.clone().output(60_000, "a", output).only_task().timeline;
        assert_eq!((timeline.tool_wall_ms, timeline.user_wait_ms), expected);
    }
}

#[test]
fn each_new_count_is_a_turn_whether_it_comes_before_or_after_the_outputs() {
    let task = (started().event(500, "user_message").runs(2_000, "a", "ls").count(2_001, 1))
        .output(3_000, "a", &exited("1.0", 0, ""))
        .count(3_500, 1)
        .runs(5_000, "b", "ls")
        .output(6_000, "b", &exited("1.0", 0, ""))
        .count(6_000, 2)
        .only_task();
    let turns: Vec<_> = task.timeline.turns.iter().map(|turn| turn.interval()).collect();
    assert_eq!(turns, [Interval::new(500, 2_000), Interval::new(3_000, 5_000)]);
    assert_eq!(task.timeline.calls.iter().map(|call| call.turn).collect::<Vec<_>>(), [Some(1), Some(2)]);
    let usage = task.trace.usage.unwrap();
    assert_eq!((usage.input_tokens, usage.cache_read_tokens, usage.cost), (Some(200), Some(1_800), None));
}

#[test]
fn an_old_log_s_calls_belong_to_the_count_before_them() {
    let calls = &recorded("codex-old-shell.jsonl")[0].timeline.calls;
    let facts: Vec<_> = calls.iter().map(|call| (call.turn, call.failure)).collect();
    assert_eq!(facts, [(Some(1), None), (Some(2), Some(Failure::Exit)), (Some(3), Some(Failure::Timeout))]);
    assert_eq!(calls[0].program, Some(Program::Sleep));
}

#[test]
fn polls_are_billed_to_their_command_and_repeat_nothing() {
    let running = "Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\n";
    let poll = json!({"session_id": 7, "chars": ""});
    let task = (started().runs(0, "a", "go test ./...").output(1_000, "a", running))
        .calls(2_000, "b", "write_stdin", poll.clone())
        .output(3_000, "b", running)
        .calls(4_000, "c", "write_stdin", poll)
        .output(9_000, "c", &exited("5.0", 1, "FAIL"))
        .only_task();
    let calls = &task.timeline.calls;
    assert!(
        calls
            .iter()
            .all(|call| call.program == Some(Program::GoTest) && call.operation == Operation::TestFull)
    );
    assert!(calls.iter().all(|call| call.result.is_none()) && !calls[1].same_input(&calls[2]));
    assert_eq!(calls.iter().map(|call| call.failure).collect::<Vec<_>>(), [None, None, Some(Failure::Exit)]);
    assert_eq!(task.text.label(3), Some("(poll) go test ./..."));
}

#[test]
fn a_script_s_commands_are_nested_in_it_and_add_no_wall_time() {
    let timeline = &recorded("codex-code-mode.jsonl")[0].timeline;
    let parents: Vec<_> =
        timeline.calls.iter().filter_map(|call| Some((call.sequence, call.parent?))).collect();
    assert_eq!(parents, [(2, 1), (3, 1), (5, 4), (8, 7), (11, 10)]);
    assert_eq!(timeline.calls[1].exit_code, Some(3));
    // The sixth call started a `sleep` that the seventh saw end.
    assert_eq!(
        (timeline.calls[5].kind, timeline.calls[5].program),
        (Some(ToolKind::Poll), Some(Program::Sleep))
    );
    assert_eq!(timeline.tool_wall_ms, 8_650);
}

#[test]
fn a_patch_is_an_edit_of_its_file() {
    let patch = |log: Rows, at, id: &str, path: &str| {
        let input = format!("*** Begin Patch\n*** Update File: {path}\n*** End Patch");
        log.item(
            at,
            json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": input}),
        )
    };
    let failure = "apply_patch verification failed: Failed to find expected lines in /project/a.go:\nx";
    let log = patch(patch(started(), 1, "a", "a.go").output(2, "a", failure), 3, "b", "/project/a.go");
    let calls = log
        .output(4, "b", "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.")
        .only_task()
        .timeline
        .calls;
    assert_eq!((calls[0].failure, calls[1].failure), (Some(Failure::TextNotFound), None));
    assert!(calls[0].target.is_some() && calls[0].target == calls[1].target);
}

#[test]
fn a_workdir_acts_as_a_cd() {
    let run = |workdir: &str| json!({"cmd": "go test ./...", "workdir": workdir});
    let log = started().calls(1, "a", "exec_command", run("/project")).calls(
        2,
        "b",
        "exec_command",
        run("/project/api"),
    );
    let calls = log.runs(3, "c", "go test ./...").only_task().timeline.calls;
    assert_eq!((calls[0].operation, calls[1].operation), (Operation::TestFull, Operation::TestTargeted));
    assert!(calls[0].same_input(&calls[2]));
}

#[test]
fn an_mcp_call_fails_by_its_event() {
    let task = (started()
        .calls(1, "a", "get_issue", json!({}))
        .with(&["payload", "namespace"], json!("mcp__linear")))
    .event(2, "mcp_tool_call_end")
    .with(&["payload", "call_id"], json!("a"))
    .with(&["payload", "result", "Ok", "isError"], json!(true))
    .output(3, "a", "No such issue")
    .only_task();
    let call = &task.timeline.calls[0];
    assert_eq!((call.tool_name.as_str(), call.is_error), ("mcp__linear__get_issue", true));
}

#[test]
fn a_subagent_s_copy_of_its_parent_is_passed_over() {
    let begin =
        |log: Rows, at, id: &str| log.event(at, "task_started").with(&["payload", "turn_id"], json!(id));
    let child = header().with(&["payload", "source", "subagent", "thread_spawn"], json!({}));
    let copy = begin(child, 1, "01900000-0004-7000").runs(1, "a", "ls").count(1, 5).event(1, "task_complete");
    let task =
        begin(copy, 10, "01900000-0006-7000").count(11, 5).count(20, 6).event(30, "turn_aborted").only_task();
    let timeline = &task.timeline;
    assert_eq!((timeline.calls.len(), timeline.turns.len(), timeline.header.subagent), (0, 1, true));
    assert_eq!((timeline.ending.outcome, timeline.ending.wall_ms), (Outcome::Aborted, 20));
}

#[test]
fn a_prompt_starts_a_task_unless_it_steers_one() {
    let ask = |log: Rows, at| {
        log.event(at, "user_message").item(at + 10, json!({"type": "reasoning"})).count(at + 10, at as u64)
    };
    assert_eq!(lengths(&ask(ask(header(), 100), 200).replay()), [10, 10]);
    assert_eq!(lengths(&ask(ask(started(), 100), 200).replay()), [210]);
}
