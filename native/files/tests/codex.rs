//! The reader of Codex's logs.

mod support;

use serde_json::{Value, json};
use support::rows::{Rows, recorded, spans};
use support::{START, analysis, folder, lengths, replay};
use tooltime_core::analyze::slowest::SlowestCommands;
use tooltime_core::classify::agents::ToolKind;
use tooltime_core::model::Program;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::vocabulary::{Failure, Operation, Outcome, Purpose, ServiceTier};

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

    fn says(self, at: i64) -> Self {
        self.item(at, json!({"type": "message", "role": "assistant", "content": [{"text": "Done."}]}))
    }

    fn record(self, at: i64, total: u64, output: u64) -> Self {
        let payload = json!({
            "response_id": format!("r{total}"), "model": "routed",
            "usage": {"output_tokens": output}, "thread_token_usage": {"total_tokens": total},
        });
        self.row(at, json!({"type": "token_usage_record", "payload": payload}))
    }

    fn compacted(self, at: i64, summary: &str) -> Self {
        self.row(at, json!({"type": "compacted", "payload": {"message": summary}}))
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
fn a_patch_that_ends_its_script_is_a_failed_edit_inside_it() {
    let script = json!({"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": "await tools.apply_patch(p)"});
    let output = "Script failed\nWall time 0.1 seconds\nOutput:\nScript error:\n\
                  apply_patch verification failed: Failed to find expected lines in /project/a.go:\nx";
    let calls = started().item(1, script).output(2, "a", output).only_task().timeline.calls;
    assert_eq!((calls.len(), calls[1].parent, calls[1].kind), (2, Some(1), Some(ToolKind::Edit)));
    assert_eq!(calls[1].failure, Some(Failure::TextNotFound));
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

#[test]
fn a_command_and_its_polls_are_one_slow_command() {
    let running = "Chunk ID: 1\nWall time: 30.0 seconds\nProcess running with session ID 7\nOutput:\n";
    let poll = |log: Rows, at, output: &str| {
        log.calls(at, "p", "write_stdin", json!({"session_id": 7})).output(at + 30_000, "p", output)
    };
    let log = poll(started().runs(0, "a", "make").output(30_000, "a", running), 30_000, running);
    let log = poll(log, 60_000, &exited("12.0", 0, ""));
    let log = log.runs(90_000, "b", "make").output(130_000, "b", &exited("40.0", 0, ""));
    let mut slowest = SlowestCommands::default();
    slowest.add(support::run(&support::scan_of(folder(&[("a.jsonl", &log.text())]).path())).0[0].task());
    let rows: Vec<_> = slowest.0.iter().map(|call| (call.ms, &*call.text)).collect();
    assert_eq!(rows, [(72_000, "make"), (40_000, "make")]);
}

#[test]
fn a_count_is_a_repeat_wherever_it_comes_in_its_own_session() {
    let log = started().says(1).count(1, 5).says(2).count(2, 90).says(3).count(3, 5).count(4, 6).count(5, 90);
    assert_eq!(log.only_task().timeline.turns.len(), 3);
    let other = log.text().replace(SESSION, "other").replace("T10:", "T11:");
    assert_eq!(analysis(folder(&[("piped.jsonl", &(log.text() + &other))]).path()).turns.count, 6);
}

#[test]
fn a_turn_has_the_model_that_answered_and_the_session_s_tier() {
    let log = header().event(0, "thread_settings_applied");
    let log =
        log.with(&["payload", "thread_settings", "service_tier"], json!("flex")).event(0, "task_started");
    let ledger = log.says(1).record(1, 5, 50).record(1, 5, 50).count(1, 5).only_task().trace.ledger;
    let rows: Vec<_> =
        ledger.iter().map(|row| (row.turn_count, row.model.as_deref(), row.service_tier)).collect();
    assert_eq!(rows, [(1, Some("routed"), Some(ServiceTier::Flex))]);
}

#[test]
fn a_compaction_is_no_turn_wherever_it_ran() {
    let before = started().runs(100, "a", "ls").output(200, "a", &exited("0.1", 0, "")).count(200, 1);
    let remote = before.clone().record(3_000, 2, 50).compacted(3_001, "");
    let local = before.says(3_000).record(3_000, 2, 50).count(3_000, 2).compacted(3_001, "A summary");
    for log in [remote, local] {
        let item = json!({
            "type": "item_completed", "item": {"type": "ContextCompaction"},
            "started_at_ms": START + 250, "completed_at_ms": START + 3_010,
        });
        let task = log.event(3_010, "").with(&["payload"], item).says(4_000).count(4_000, 3).only_task();
        assert_eq!(task.timeline.compactions, [Interval::new(250, 3_010)]);
        assert_eq!((task.trace.turns.len(), task.timeline.model_wall_ms), (2, 1_090));
        let outside = task.trace.ledger.last().unwrap();
        assert_eq!(
            (outside.purpose, outside.usage.unwrap().output_tokens),
            (Some(Purpose::Compaction), Some(50))
        );
    }
    let asked_for =
        started().record(900, 1, 70).compacted(900, "").event(901, "task_complete").only_task().trace;
    assert_eq!((asked_for.between_tasks, asked_for.usage.unwrap().output_tokens), (true, Some(70)));
}

#[test]
fn a_fork_s_copy_is_known_without_ids_that_sort() {
    for (restamped, started_at) in
        [(true, Value::Null), (true, json!(START / 1_000 - 60)), (false, Value::Null)]
    {
        let fork = header()
            .with(&["payload", "id"], json!("f"))
            .with(&["payload", "forked_from_id"], json!(SESSION));
        let (start, end) = if restamped { (1, 2) } else { (-60_000, -50_000) };
        let copy = Rows([fork.0, header().0].concat()).event(start, "task_started");
        let copy = copy
            .with(&["payload", "started_at"], started_at)
            .says(end)
            .count(end, 5)
            .event(end, "task_complete");
        let task = copy.event(10, "task_started").count(11, 5).says(2_000).count(2_000, 6).only_task();
        assert_eq!(
            (task.trace.session_id.as_str(), task.trace.turns.len(), task.trace.task_wall_ms),
            ("f", 1, 1_990)
        );
    }
}

#[test]
fn a_log_that_ends_before_the_answer_was_aborted() {
    let outcome = |log: Rows| log.only_task().trace.outcome;
    let awaiting = started().runs(1, "a", "ls").output(2, "a", &exited("0.001", 0, "")).count(2, 1);
    assert_eq!(outcome(awaiting.clone()), Outcome::Aborted);
    assert_eq!(
        outcome(awaiting.clone().says(3).with(&["payload", "phase"], json!("commentary"))),
        Outcome::Aborted
    );
    assert_eq!(outcome(awaiting.says(3).count(3, 2)), Outcome::Completed);
}

#[test]
fn the_logs_of_several_agents_are_read_from_one_pipe_in_any_order() {
    let mut logs = [
        include_str!("../../../tests/fixtures/agent-logs/claude-main.jsonl").to_owned(),
        include_str!("../../../tests/fixtures/agent-logs/codex-direct.jsonl").to_owned(),
        support::Script::new("pi").user("Go").bash("ls", 5).answer(5).text(),
    ];
    let apart =
        analysis(folder(&[("a.jsonl", &logs[0]), ("b.jsonl", &logs[1]), ("c.jsonl", &logs[2])]).path());
    assert_eq!(apart.sources.len(), 3);
    for _ in 0..3 {
        logs.rotate_left(1);
        let joined = folder(&[("all.jsonl", &logs.concat())]);
        assert_eq!(analysis(joined.path()), apart);
        assert!(!replay(joined.path()).is_empty());
    }
}

#[test]
fn a_call_that_outlasts_its_yield_time_by_far_is_no_work() {
    for (name, input) in [
        ("exec_command", json!({"cmd": "make", "yield_time_ms": 30_000})),
        ("write_stdin", json!({"session_id": 1, "yield_time_ms": 30_000})),
    ] {
        let times = |seconds: i64| {
            let (end, output) = (1_000 + seconds * 1_000, exited(&seconds.to_string(), 0, ""));
            let asked = started().calls(1_000, "a", name, input.clone()).count(1_000, 1);
            let trace = asked.output(end, "a", &output).says(end + 500).count(end + 500, 2).only_task().trace;
            (trace.tool_wall_ms, trace.set_aside_ms())
        };
        assert_eq!([times(31), times(3_000)], [(31_000, 0), (0, 3_000_000)], "{name}");
    }
}
