//! The turns, usage and compactions of a Pi session.

mod support;

use serde_json::{Value, json};
use support::{HOUR, Logged, START, Script, case, folder, moment, replay};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::vocabulary::{Outcome, StopReason, ThinkingLevel};

fn used(input: u64, output: u64) -> Value {
    json!({"usage": {"input": input, "output": output, "cost": {"total": output as f64 / 1e3}}})
}

fn output_tokens(tasks: &[Logged]) -> Vec<Option<u64>> {
    tasks.iter().map(|task| task.trace.usage?.output_tokens).collect()
}

#[test]
fn each_response_is_a_turn_with_its_time_model_level_and_sizes() {
    let content = json!([
        {"type": "thinking", "thinking": "a \"b\"\n\u{1}é😀"},
        {"type": "text", "text": "Now"},
        {"type": "toolCall", "id": "call", "name": "write", "arguments": {"path": "a", "content": "x".repeat(900)}},
    ]);
    let script = Script::new("s").entry("thinking_level_change", json!({"thinkingLevel": "high"})).user("Go");
    let script = script.response(json!([]), "error", 300).wait(2_000).response(content, "toolUse", 700);
    let script = script.with("/message", json!({"model": "acme/large-1"})).with("/message", used(10, 20));
    let tasks = script.result(50).answer(100).with("/message", json!({"thinkingLevel": "low"})).replay();

    let timeline = &tasks[0].timeline;
    let turns = timeline.turns.iter();
    let turns: Vec<_> = turns
        .map(|turn| (turn.start_offset_ms, turn.duration_ms, turn.stop_reason, turn.thinking_level))
        .collect();
    assert_eq!(
        turns,
        [
            (0, 300, StopReason::Error, Some(ThinkingLevel::High)),
            (2_300, 700, StopReason::ToolUse, Some(ThinkingLevel::High)),
            (3_050, 100, StopReason::Stop, Some(ThinkingLevel::Low)),
        ]
    );
    let turn = &timeline.turns[1];
    assert_eq!(turn.model.as_deref(), Some("large-1"));
    assert_eq!((turn.thinking_chars, turn.prose_chars, turn.edit_chars / 100), (10, 3, 9));
    assert_eq!(turn.usage.unwrap().cost.unwrap().dollars(), 0.02);
    assert_eq!((timeline.calls[0].turn, timeline.model_wall_ms), (Some(2), 1_100));
}

#[test]
fn the_sum_takes_all_that_pis_own_totals_take() {
    let script = Script::new("s")
        .entry("usage", used(0, 1))
        .user("First")
        .bash("make", 5)
        .with("/message", used(0, 2));
    let script = script.answer(5).with("/message", used(9, 4)).wait(HOUR).entry("compaction", used(0, 8));
    let script =
        script.entry("custom", used(0, 1_000)).user("Unanswered").entry("branch_summary", used(0, 16));
    let script = script.wait(9).user("Second").answer(5).entry("usage", used(0, 32));
    let tasks = script.replay();
    assert_eq!(output_tokens(&tasks), [Some(1), Some(6), Some(8), Some(16), None, Some(32)]);
    let is_task: Vec<_> = tasks.iter().map(|task| !task.trace.between_tasks).collect();
    assert_eq!(is_task, [false, true, false, false, true, false]);
}

#[test]
fn a_forks_own_usage_is_not_lost_with_the_tasks_that_it_copied() {
    let parent = Script::new("parent").user("First").answer(5).entry("usage", used(0, 1));
    let mut fork = parent.clone().wait(HOUR).entry("compaction", used(0, 2)).user("Second").answer(5);
    fork.entries[0] = json!({"type": "session", "id": "fork", "timestamp": moment(START + HOUR), "parentSession": "a.jsonl"});
    let files = folder(&[("a.jsonl", &parent.text()), ("b.jsonl", &fork.text())]);
    assert_eq!(output_tokens(&replay(files.path())), [None, Some(1), Some(2), None]);
}

#[test]
fn a_compaction_is_timed_when_a_task_waited_for_it() {
    let script = Script::new("s").user("First").wait(4_000).entry("compaction", json!({})).bash("make", 500);
    let script = script.wait(9_000).entry("compaction", json!({})).wait(10).answer(5);
    let tasks = script.wait(HOUR).entry("compaction", json!({})).wait(HOUR).user("Second").answer(5).replay();
    assert_eq!(tasks[0].timeline.compactions, [Interval::new(0, 4_000), Interval::new(5_500, 14_500)]);
    assert_eq!(tasks[1].timeline.compactions, []);
}

#[test]
fn the_previous_context_is_that_of_the_branch_and_outlives_a_task() {
    let answer = |script: Script, input| script.answer(5).with("/message", used(input, 1)).wait(9);
    let script = answer(answer(Script::new("s").user("First"), 100).user("Second"), 200);
    let script = answer(script.user("Second again").with("", json!({"parentId": "e2"})), 300);
    let tasks = answer(script.entry("compaction", json!({})).user("Third"), 50).replay();
    let contexts: Vec<_> =
        tasks.iter().map(|task| task.timeline.turns[0].cache.previous_context_tokens).collect();
    assert_eq!(contexts, [None, Some(100), Some(100), None]);
}

#[test]
fn calls_that_share_one_measured_length_share_a_batch() {
    let call = json!({"type": "toolCall", "id": "call", "name": "bash", "arguments": {"command": "make"}});
    let untimed = |script: Script| script.with("/message", json!({"durationMs": null}));
    let pair = |script: Script| {
        untimed(untimed(untimed(script.response(json!([call, call]), "toolUse", 5)).result(900)).result(0))
    };
    let tasks = pair(pair(Script::new("s").user("Go"))).bash("make", 5).replay();
    let batches: Vec<_> = tasks[0].timeline.calls.iter().map(|call| call.batch).collect();
    assert_eq!(batches, [Some(1), Some(1), Some(3), Some(3), None]);
}

#[test]
fn escape_is_an_abort_even_where_pi_wrote_it_as_an_error() {
    let timeline = &replay(&case("escape-as-error.jsonl"))[0].timeline;
    assert_eq!(
        (timeline.ending.outcome, timeline.turns[1].stop_reason),
        (Outcome::Aborted, StopReason::Aborted)
    );
}

#[test]
fn the_output_of_json_mode_is_a_session() {
    let tasks = replay(&case("json-mode-events.jsonl"));
    let [Logged { timeline, .. }] = &tasks[..] else { panic!("{} tasks", tasks.len()) };
    assert_eq!((timeline.calls.len(), timeline.tool_wall_ms), (1, 1_121));
    assert_eq!((timeline.turns.len(), timeline.model_wall_ms), (2, 769 + 233));
    assert_eq!(timeline.ending.outcome, Outcome::Completed);
}

#[test]
fn json_mode_tells_of_compactions_and_aborts_by_events() {
    let events = std::fs::read_to_string(case("json-mode-events.jsonl")).unwrap();
    let before = output_tokens(&replay(&case("json-mode-events.jsonl")))[0].unwrap();
    let compaction = json!({"type": "compaction_end", "result": used(0, 7)});
    let events = format!("{events}{compaction}\n{}\n", json!({"type": "agent_settled", "aborted": true}));
    let tasks = replay(folder(&[("a.jsonl", &events)]).path());
    assert_eq!(
        (output_tokens(&tasks), tasks[0].timeline.ending.outcome),
        (vec![Some(before), Some(7)], Outcome::Aborted)
    );
}

#[test]
fn a_turn_is_its_answering_model_s_and_a_host_s_own_rows_are_no_turns() {
    let usage = |output: u64| json!({"output": output});
    let script =
        (Script::new("s").user("Go").entry("model_usage", json!({"model": "tiny", "usage": usage(7)})))
            .answer(5)
            .with("/message", json!({"model": "auto", "responseModel": "cloud/large", "usage": usage(50)}))
            .wait(60_000)
            .answer(0)
            .with("/message", json!({"model": "gateway-injected"}));
    let all = support::analysis(support::folder(&[("s.jsonl", &script.text())]).path());
    assert_eq!((all.totals.task_count, all.turns.count), (1, 1));
    assert_eq!(support::output_by_model(&all), [("large", 50), ("tiny", 7)].into());
}
