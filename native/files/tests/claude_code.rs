//! The reader of Claude Code's logs.

mod support;

use serde_json::{Value, json};
use support::rows::{Rows, recorded, spans};
use support::{HOUR, analysis, folder, lengths, output_by_model, replay};
use tooltime_core::model::Program;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::vocabulary::{
    Failure, Operation, Outcome, Purpose, Scope, ServiceTier, StopReason,
};

impl Rows {
    fn message(self, at: i64, kind: &str, message: Value) -> Self {
        let uuid = format!("row-{}", self.0.len());
        self.row(
            at,
            json!({"type": kind, "uuid": uuid, "sessionId": "s", "cwd": "/project", "message": message}),
        )
    }

    fn user(self, at: i64, text: &str) -> Self {
        self.message(at, "user", json!({"content": text}))
    }

    fn block(self, at: i64, response: &str, block: Value) -> Self {
        let usage = json!({"input_tokens": 20_000, "output_tokens": 100});
        let message = json!({"id": response, "model": "opus", "stop_reason": "end_turn", "usage": usage, "content": [block]});
        self.message(at, "assistant", message)
    }

    fn says(self, at: i64, response: &str) -> Self {
        self.block(at, response, json!({"type": "text", "text": "Done."}))
    }

    /// The first letter of a call's id names its response.
    fn calls(self, at: i64, id: &str, name: &str, input: Value) -> Self {
        self.block(at, &id[..1], json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    }

    fn bash(self, at: i64, id: &str, command: &str) -> Self {
        self.calls(at, id, "Bash", json!({"command": command, "description": id}))
    }

    fn result(self, at: i64, id: &str, text: &str, is_error: bool) -> Self {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
        self.message(at, "user", json!({"content": [block]}))
    }

    fn ok(self, at: i64, id: &str) -> Self {
        self.result(at, id, "ok", false)
    }

    fn system(self, at: i64, subtype: &str) -> Self {
        self.row(at, json!({"type": "system", "subtype": subtype, "sessionId": "s"}))
    }

    fn hook(self, at: i64, id: &str, event: &str, ms: u64) -> Self {
        let hook = json!({"type": "hook_success", "hookEvent": event, "toolUseID": id, "durationMs": ms});
        self.row(at, json!({"type": "attachment", "attachment": hook}))
    }

    /// Each response that these tests write is 20,000 tokens in and 100 out.
    fn exits(mut self, after_ms: u64, responses: u64) -> Self {
        let totals =
            json!({"opus[1m]": {"inputTokens": responses * 20_000, "outputTokens": responses * 100}});
        self.0.push(
            json!({"type": "cost-state", "startTime": 1, "totalDuration": after_ms, "modelUsage": totals}),
        );
        self
    }

    fn of_subagent(mut self) -> Self {
        for (number, row) in self.0.iter_mut().enumerate() {
            (row["isSidechain"], row["agentId"], row["uuid"]) =
                (json!(true), json!("x"), json!(format!("x{number}")));
        }
        self
    }
}

fn prompted() -> Rows {
    Rows::default().user(0, "Fix it")
}

#[test]
fn a_task_begins_at_the_last_prompt_that_is_answered() {
    let log = (prompted().says(1_000, "a"))
        .user(10_000, "<command-name>/model</command-name>")
        .user(10_001, "<local-command-stdout>Set</local-command-stdout>")
        .user(20_000, "Never answered")
        .user(30_000, "<command-message>x</command-message><command-name>/review</command-name><command-args>7</command-args>")
        .user(30_500, "The text of the skill")
        .with(&["isMeta"], json!(true))
        .says(32_000, "b")
        .user(50_000, "A hook's feedback")
        .with(&["isMeta"], json!(true))
        .says(53_000, "c");
    let tasks = log.replay();
    assert_eq!(lengths(&tasks), [1_000, 2_000, 3_000]);
    let prompts: Vec<_> = tasks.iter().map(|task| task.text.prompt.as_deref()).collect();
    assert_eq!(prompts, [Some("Fix it"), Some("/review 7"), None]);
}

#[test]
fn a_response_is_one_turn_with_its_largest_count() {
    let task = (prompted().says(1_000, "a").with(&["message", "usage", "output_tokens"], json!(3)))
        .bash(2_000, "a1", "ls")
        .ok(2_500, "a1")
        .says(4_000, "b")
        .only_task();
    let turns: Vec<_> =
        task.timeline.turns.iter().map(|turn| (turn.interval(), turn.output_tokens())).collect();
    assert_eq!(turns, [(Interval::new(0, 2_000), Some(100)), (Interval::new(2_500, 4_000), Some(100))]);
    assert_eq!(task.trace.usage.unwrap().cost, None);
}

#[test]
fn a_count_from_the_start_of_a_stream_is_no_turn_s_own() {
    let task = prompted().says(60_000, "a").with(&["message", "stop_reason"], Value::Null).only_task();
    assert_eq!(task.timeline.turns[0].output_tokens(), None);
    assert_eq!(task.trace.usage.unwrap().output_tokens, Some(100));
}

#[test]
fn a_call_starts_when_the_log_says_or_else_when_its_queue_is_done() {
    let task = (prompted().bash(1_000, "a1", "make").bash(1_100, "a2", "make install"))
        .row(5_500, json!({"type": "call-started", "toolUseId": "a3"}))
        .bash(1_200, "a3", "make clean")
        .calls(1_300, "a4", "WebFetch", json!({"url": "https://example.com"}))
        .ok(3_000, "a1")
        .ok(5_000, "a2")
        .ok(6_000, "a3")
        .ok(9_000, "a4")
        .with(&["toolUseResult", "durationMs"], json!(700))
        .only_task();
    assert_eq!(spans(&task), [(1_000, 2_000), (3_000, 2_000), (5_500, 500), (8_300, 700)]);
    let estimated: Vec<_> = task.timeline.calls.iter().map(|call| call.estimated).collect();
    assert_eq!(estimated, [true, true, false, false]);
}

#[test]
fn time_that_can_only_have_been_the_user_s_is_a_wait() {
    for (name, input, text, ms, is_wait) in [
        ("Edit", json!({"file_path": "a"}), "ok", 5_000, false),
        ("Edit", json!({"file_path": "a"}), "ok", 5_001, true),
        ("Bash", json!({"command": "make"}), "ok", 135_000, false),
        ("Bash", json!({"command": "make"}), "ok", 135_001, true),
        ("Bash", json!({"command": "make", "timeout": 600_000}), "ok", 500_000, false),
        ("Bash", json!({"command": "make"}), "The user doesn't want to proceed", 900, true),
        ("mcp__app__EnterPlanMode", json!({}), "ok", 900, true),
    ] {
        let task = prompted()
            .calls(1_000, "a1", name, input)
            .result(1_000 + ms, "a1", text, text != "ok")
            .only_task();
        let expected = if is_wait { (0, ms as u64) } else { (ms as u64, 0) };
        assert_eq!((task.timeline.tool_wall_ms, task.timeline.user_wait_ms), expected, "{name} for {ms}");
    }
}

#[test]
fn failures_are_known_by_claude_code_s_own_words() {
    for (name, text, cause) in [
        ("Edit", "<tool_use_error>String to replace not found in file.\nString: x", Failure::TextNotFound),
        ("Edit", "<tool_use_error>Found 2 matches of the string to replace, but", Failure::TextNotUnique),
        ("Edit", "<tool_use_error>File has not been read yet.</tool_use_error>", Failure::FileNotRead),
        ("Read", "File does not exist.", Failure::PathMissing),
        ("Bash", "Exit code 127\nzsh: command not found: rg", Failure::ProgramMissing),
        ("Bash", "Exit code 1\nString to replace not found in file.", Failure::Exit),
        ("Bash", "Exit code 143\nCommand timed out after 5m 0s\nsome output", Failure::Timeout),
        ("Bash", "Exit code 137\n[Request interrupted by user for tool use]", Failure::Aborted),
        ("Edit", "The user doesn't want to proceed with this tool use.", Failure::Aborted),
        ("Bash", "Permission to use Bash with command ls has been denied.", Failure::Refused),
        ("Bash", "Hook PreToolUse:Bash denied this tool", Failure::Refused),
        ("Edit", "<tool_use_error>Edit operation blocked by hook:\n- no test", Failure::Refused),
    ] {
        let task = prompted().calls(1, "a1", name, json!({})).result(2, "a1", text, true).only_task();
        assert_eq!(task.timeline.calls[0].failure, Some(cause), "{text}");
    }
}

#[test]
fn a_command_that_is_moved_to_the_background_has_timed_out() {
    let moved = "Command did not complete within its 120s timeout and was moved to the background (ID: b1).";
    for (text, timed_out) in [(moved, true), ("Command running in background with ID: b1.", false)] {
        let log = prompted()
            .calls(1, "a1", "Bash", json!({"command": "make"}))
            .result(121, "a1", text, false)
            .only_task();
        assert_eq!((log.timeline.calls[0].timed_out, log.timeline.calls[0].is_error), (timed_out, false));
    }
}

#[test]
fn a_made_up_tool_name_is_not_kept() {
    let text = "<tool_use_error>Error: No such tool available: secret</tool_use_error>";
    let log = prompted().calls(1, "a1", "secret", json!({})).result(2, "a1", text, true);
    let task = log.calls(3, "b1", "private", json!({})).only_task();
    assert!(task.timeline.calls.iter().all(|call| call.tool_name == "other"));
    assert_eq!((task.timeline.ending.outcome, task.is_open), (Outcome::Aborted, true));
}

#[test]
fn a_command_is_known_by_its_text_and_its_folder_and_not_its_description() {
    let log =
        prompted().bash(1, "a1", "grep -r x .").bash(2, "a2", "grep -r x .").bash(3, "a3", "grep -r x .");
    let calls = log.with(&["cwd"], json!("/it's/elsewhere")).only_task().timeline.calls;
    assert!(calls[0].same_input(&calls[1]) && !calls[0].same_input(&calls[2]));
    assert_eq!((calls[0].scope, calls[2].scope), (Some(Scope::Project), Some(Scope::Outside)));
}

#[test]
fn a_poll_is_billed_to_its_command() {
    let task = (prompted().bash(1, "a1", "go test ./...").ok(2, "a1"))
        .with(&["toolUseResult", "backgroundTaskId"], json!("job"))
        .calls(3, "b1", "TaskOutput", json!({"task_id": "job"}))
        .ok(9_003, "b1")
        .only_task();
    let poll = &task.timeline.calls[1];
    assert_eq!(
        (poll.program, poll.operation, poll.duration_ms),
        (Some(Program::GoTest), Operation::TestFull, 9_000)
    );
    assert!(poll.input.is_none() && poll.work.is_none());
}

#[test]
fn a_compaction_is_not_the_model_s_time_nor_a_lost_cache() {
    let task = (prompted().bash(1_000, "a1", "ls").ok(2_000, "a1"))
        .row(60_000, json!({"type": "system", "subtype": "compact_boundary"}))
        .user(60_001, "A summary")
        .with(&["isCompactSummary"], json!(true))
        .says(63_000, "b")
        .only_task();
    assert_eq!(task.timeline.compactions, [Interval::new(2_000, 60_000)]);
    assert_eq!(task.timeline.model_wall_ms, 4_000);
    assert!(task.timeline.turns[1].cache.previous_context_tokens.is_none());
}

#[test]
fn a_hook_is_not_the_model_s_time() {
    let hook = json!({"type": "attachment", "attachment": {"type": "hook_cancelled"}});
    let timeline = prompted().row(30_000, hook).says(32_000, "a").only_task().timeline;
    assert_eq!((timeline.ending.wall_ms, timeline.model_wall_ms), (32_000, 2_000));
}

#[test]
fn an_interruption_or_an_error_ends_only_the_task_that_it_struck() {
    let outcome = |log: Rows| log.only_task().timeline.ending.outcome;
    let (running, stop) = (prompted().bash(1, "a1", "ls").ok(2, "a1"), "[Request interrupted by user]");
    assert_eq!(outcome(running.clone().user(3, stop)), Outcome::Aborted);
    assert_eq!(outcome(running.clone().says(3, "b").user(4, "More").user(5, stop)), Outcome::Completed);
    let failed = running.says(3, "b").with(&["message", "model"], json!("<synthetic>"));
    assert_eq!(outcome(failed.with(&["isApiErrorMessage"], json!(true))), Outcome::Error);
}

#[test]
fn copied_rows_and_a_subagent_s_rows_are_passed_over() {
    let mut log = prompted().bash(1, "a1", "ls").ok(2, "a1").says(3, "b").with(&["isSidechain"], json!(true));
    log.0.extend(log.0.clone());
    let task = log.row(9, json!({"type": "something-new"})).only_task();
    assert_eq!((task.timeline.turns.len(), task.timeline.calls.len()), (1, 1));
}

#[test]
fn the_longest_copy_of_a_task_counts_once() {
    let short = prompted().bash(1, "a1", "ls").ok(2, "a1");
    let fork = short.clone().says(9, "b").text().replace(r#""s""#, r#""fork""#);
    let tasks = replay(folder(&[("a.jsonl", &short.text()), ("b.jsonl", &fork)]).path());
    assert_eq!(lengths(&tasks), [9]);
}

#[test]
fn a_real_subagent_has_a_session_of_its_own() {
    let (parent, child) = (&recorded("claude-main.jsonl")[0], &recorded("claude-main")[0]);
    assert!(child.timeline.header.subagent && !parent.timeline.header.subagent);
    assert_ne!(child.timeline.header.session_id, parent.timeline.header.session_id);
    let call = parent.timeline.calls.iter().find(|call| &*call.tool_name == "agent").unwrap();
    assert!(call.estimated, "it may hold a permission prompt");
}

#[test]
fn a_turn_has_its_long_cache_writes_and_its_tier() {
    for (speed, tier, expected) in [
        ("standard", "standard", None),
        ("standard", "priority", Some(ServiceTier::Priority)),
        ("fast", "standard", Some(ServiceTier::Fast)),
    ] {
        let usage = json!({
            "output_tokens": 5, "cache_creation_input_tokens": 900, "speed": speed, "service_tier": tier,
            "cache_creation": {"ephemeral_1h_input_tokens": 700, "ephemeral_5m_input_tokens": 200},
        });
        let ledger = prompted().says(1, "a").with(&["message", "usage"], usage).only_task().trace.ledger;
        assert_eq!((ledger[0].long_write_tokens, ledger[0].service_tier), (700, expected));
    }
}

#[test]
fn a_call_s_hooks_are_neither_its_time_nor_the_user_s() {
    let task = (prompted().calls(1_000, "a1", "Edit", json!({"file_path": "a"})).bash(1_000, "a2", "make"))
        .hook(4_000, "a1", "PreToolUse", 3_000)
        .ok(94_100, "a1")
        .hook(94_099, "a1", "PostToolUse", 89_999)
        .hook(6_100, "a1", "PostToolUse", 2_000)
        .ok(95_100, "a2")
        .says(96_100, "b")
        .only_task();
    assert_eq!(spans(&task), [(4_000, 100), (94_100, 1_000)]);
    assert_eq!(
        (task.timeline.user_wait_ms, task.trace.set_aside_ms(), task.timeline.model_wall_ms),
        (0, 0, 2_000)
    );
}

#[test]
fn a_request_that_failed_is_a_turn_and_its_back_off_is_not_the_model_s() {
    let failing = |log: Rows, at| log.system(at, "api_error").with(&["retryInMs"], json!(3_999.7));
    let turns = |log: Rows| {
        let task = log.only_task();
        (
            task.trace.outcome,
            Vec::from_iter(task.trace.turns.iter().map(|turn| (turn.interval(), turn.stop_reason))),
        )
    };
    let (first, failed) = ((Interval::new(0, 500), StopReason::Error), failing(prompted(), 500));
    let inferred = (Interval::new(4_500, 6_000), StopReason::Stop);
    assert_eq!(turns(failed.clone().says(6_000, "a")), (Outcome::Completed, vec![first, inferred]));

    let asked = failed.row(5_000, json!({"type": "api-request", "id": "r"}));
    let logged = turns(asked.says(6_000, "a").with(&["requestRef"], json!("r")));
    assert_eq!(logged.1[1].0, Interval::new(5_000, 6_000));

    let given_up = failing(prompted().bash(1, "a1", "ls").ok(2, "a1"), 500).says(9_000, "b");
    let given_up =
        given_up.with(&["message", "model"], json!("<synthetic>")).with(&["isApiErrorMessage"], json!(true));
    let (outcome, turns) = turns(given_up);
    assert_eq!((outcome, turns[1]), (Outcome::Error, (Interval::new(2, 500), StopReason::Error)));
}

#[test]
fn responses_and_calls_that_share_an_id_are_told_apart() {
    let step = |log: Rows, at| log.bash(at, "a1", "ls").ok(at + 1, "a1");
    let counts = |log: Rows| {
        Vec::from_iter(log.replay().iter().map(|it| (it.trace.turns.len(), it.trace.calls.len())))
    };
    let two_calls = step(step(prompted(), 10), 20);
    // A result can come between the rows of one response, so it takes more to show that there are two.
    assert_eq!(counts(two_calls.clone()), [(1, 2)]);
    assert_eq!(counts(two_calls.clone().says(30, "a").user(40, "More").says(50, "a")), [(3, 2), (1, 0)]);
    assert_eq!(
        counts(two_calls.says(30, "a").with(&["message", "usage", "input_tokens"], json!(21_000))),
        [(3, 2)]
    );
    let request = |log: Rows, at, id: &str| log.says(at, "a").with(&["requestId"], json!(id));
    assert_eq!(counts(request(request(request(prompted(), 1, "x"), 2, "x"), 3, "y")), [(2, 0)]);
}

#[test]
fn an_advisor_s_tokens_count_once_for_its_own_model() {
    let parts = json!([
        {"type": "message", "output_tokens": 100},
        {"type": "advisor_message", "model": "sage", "input_tokens": 9_000, "output_tokens": 700},
    ]);
    let row = |log: Rows, at| log.says(at, "a").with(&["message", "usage", "iterations"], parts.clone());
    let all = analysis(folder(&[("a.jsonl", &row(row(prompted(), 1), 2).text())]).path());
    assert_eq!(output_by_model(&all), [("opus", 100), ("sage", 700)].into());
}

#[test]
fn what_only_the_session_s_totals_hold_counts_once_over_resumes_and_forks() {
    let first = prompted().says(10, "a");
    let second = |log: Rows| log.user(20, "More").system(30, "compact_boundary").says(40, "b");
    let parent = second(first.clone().exits(1, 1)).exits(2, 3);
    let fork =
        second(first).user(50, "Other").says(60, "c").exits(3, 4).text().replace(r#""s""#, r#""fork""#);
    let output =
        |files: &[(&str, &str)]| analysis(folder(files).path()).totals.usage.unwrap().output_tokens.unwrap();
    assert_eq!(output(&[("b.jsonl", &parent.text())]), 300);
    assert_eq!(output(&[("a.jsonl", &fork)]), 400);
    assert_eq!(output(&[("a.jsonl", &fork), ("b.jsonl", &parent.text())]), 400);
    assert_eq!(output(&[("piped.jsonl", &(parent.text() + &fork))]), 400);

    let between = parent.replay().into_iter().find(|task| task.trace.between_tasks).unwrap().trace;
    assert_eq!(
        (between.ledger[0].purpose, between.ledger[0].model.as_deref()),
        (Some(Purpose::Compaction), Some("opus"))
    );
}

#[test]
fn a_subagent_s_own_log_shows_what_part_of_a_very_long_call_was_work() {
    let parent = prompted().calls(1_000, "a1", "Agent", json!({})).ok(1_000 + 18 * HOUR, "a1");
    let parent = parent.says(2_000 + 18 * HOUR, "b").exits(1, 4).text();
    let child = Rows::default().user(1_000, "Look").bash(61_000, "c1", "rm -r a").ok(18 * HOUR, "c1");
    let child = child.says(1_000 + 18 * HOUR, "d").of_subagent().text();
    let figures = |files: &[(&str, &str)]| {
        let all = analysis(folder(files).path());
        (all.totals.wall().active_ms(), all.set_aside_ms(), all.totals.usage.unwrap().output_tokens.unwrap())
    };
    assert_eq!(figures(&[("s.jsonl", &parent)]), (2_000, 18 * HOUR as u64, 400));
    let together = (63_000, 18 * HOUR as u64 - 61_000, 400);
    assert_eq!(figures(&[("s.jsonl", &parent), ("s/subagents/agent-x.jsonl", &child)]), together);
    assert_eq!(figures(&[("piped.jsonl", &(child + &parent))]), together);
}

#[test]
fn the_pause_behind_a_lost_prompt_is_not_the_model_s() {
    let answered = prompted().says(1_000, "a").says(HOUR / 10, "b").text();
    let damaged = prompted().bash(500, "a1", "ls").ok(1_000, "a1").says(HOUR / 10, "b").text();
    let (start, last_line) = damaged.trim_end().rsplit_once('\n').unwrap();
    for log in [answered, format!("{start}\n{{\"type\n{last_line}")] {
        assert_eq!(analysis(folder(&[("a.jsonl", &log)]).path()).totals.task_wall_ms, 1_000);
    }
}

#[test]
fn a_run_that_was_killed_is_aborted_and_one_that_was_steered_is_not() {
    let outcome = |log: Rows| log.replay()[0].trace.outcome;
    let awaiting = prompted().bash(1, "a1", "ls").ok(2, "a1");
    assert_eq!(outcome(awaiting.clone()), Outcome::Aborted);
    assert_eq!(outcome(awaiting.clone().user(HOUR, "Go on").says(HOUR + 1, "b")), Outcome::Aborted);
    assert_eq!(outcome(awaiting.clone().user(3, "Also this").says(9, "b")), Outcome::Completed);
    assert_eq!(outcome(awaiting.system(3, "turn_duration")), Outcome::Completed);
}

#[test]
fn a_hook_is_known_by_its_name_alone() {
    let hook = json!({"type": "hook_success", "hookName": "PreToolUse:Bash", "toolUseID": "a1", "durationMs": 5_000});
    let log =
        prompted().bash(1_000, "a1", "make").row(6_000, json!({"type": "attachment", "attachment": hook}));
    assert_eq!(spans(&log.ok(6_100, "a1").says(7_000, "b").only_task()), [(6_000, 100)]);
}

#[test]
fn a_poll_far_past_its_timeout_is_no_work() {
    let log = prompted().calls(1_000, "a1", "TaskOutput", json!({"task_id": "b", "timeout": 30_000}));
    let trace = log.ok(601_000, "a1").says(602_000, "b").only_task().trace;
    assert_eq!((trace.tool_wall_ms, trace.set_aside_ms()), (0, 600_000));
}
