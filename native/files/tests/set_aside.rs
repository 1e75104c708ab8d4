//! Time that cannot have been work leaves its task, and a run that was killed did not complete.

mod support;

use serde_json::{Value, json};
use support::{HOUR, Script};
use tooltime_core::model::set_aside::elapsed_ms;
use tooltime_core::model::vocabulary::Outcome::{Aborted, Completed};

const MINUTE: i64 = 60_000;

fn go() -> Script {
    Script::new("s").user("Go")
}

/// The length of the only task, its tools' time, and what it has set aside.
fn times(script: Script) -> [i64; 3] {
    let [task] = &script.replay()[..] else { panic!("there is not one task") };
    [task.trace.task_wall_ms, task.trace.tool_wall_ms, task.trace.set_aside_ms()].map(|ms| ms as i64)
}

#[test]
fn over_a_minute_in_which_nothing_runs_is_no_work() {
    let held = |ms| go().ask("bash", json!({"command": "ls"})).wait(ms).result(50).answer(10);
    assert_eq!(times(held(MINUTE)), [MINUTE + 1_060, 50, 0]);
    assert_eq!(times(held(MINUTE + 1)), [1_060, 50, MINUTE + 1]);
    assert_eq!(
        times(go().wait(2 * MINUTE).bash("ls", 50).wait(9 * MINUTE).answer(10)),
        [1_060, 50, 11 * MINUTE]
    );
}

#[test]
fn a_turn_s_time_by_the_wall_clock_can_still_be_told() {
    let trace = &go().bash("ls", 50).wait(9 * MINUTE).answer(10).replay()[0].trace;
    let starts: Vec<_> =
        trace.turns.iter().map(|it| elapsed_ms(&trace.set_aside, it.start_offset_ms)).collect();
    assert_eq!(starts, [0, 541_050]);
}

#[test]
fn a_back_off_and_a_compaction_are_work() {
    assert_eq!(times(go().response(json!([]), "error", 10).wait(2 * MINUTE).answer(10))[2], 0);
    let compacted = go().bash("ls", 50).wait(4 * MINUTE).entry("compaction", json!({}));
    assert_eq!(times(compacted.answer(10))[2], 0);
}

#[test]
fn a_compaction_that_outlasts_any_summary_is_no_work() {
    let compacted = go().bash("ls", 50).wait(50 * MINUTE).entry("compaction", json!({}));
    assert_eq!(times(compacted.answer(10)), [1_060, 50, 50 * MINUTE]);
}

#[test]
fn a_call_that_cannot_have_run_so_long_gets_no_time() {
    let limited = json!({"command": "make", "timeout": 600});
    for (tool, input, ms, is_work) in [
        ("bash", &limited, 21 * MINUTE, true),
        ("bash", &limited, 22 * MINUTE, false),
        ("bash", &json!({"command": "make"}), 9 * HOUR, true),
        ("edit", &json!({"path": "a"}), 2 * MINUTE, true),
        ("read", &json!({"path": "a"}), 9 * HOUR, false),
        ("grep", &json!({"pattern": "a", "path": "/"}), 15 * MINUTE, true),
        ("find", &json!({"pattern": "a"}), 2 * HOUR, false),
        ("mcp__ci__run", &json!({"timeout_ms": 30_000}), 2 * MINUTE, true),
        ("mcp__ci__run", &json!({"timeout_ms": 30_000}), 40 * MINUTE, false),
        ("mcp", &json!({"tool": "ci_run", "args": {"timeoutSeconds": 30}}), 40 * MINUTE, false),
        ("mcp__ci__run", &json!({"timeout": 30}), 40 * MINUTE, true),
        ("subagent", &json!({"timeout": 1, "timeoutMs": 1}), 9 * HOUR, true),
    ] {
        let script = go().call(tool, input.clone(), ms).answer(10);
        let expected = if is_work { [ms + 1_010, ms, 0] } else { [1_010, 0, ms] };
        assert_eq!([times(script.clone()), times(script.untimed())], [expected; 2], "{tool} for {ms}");
    }
}

#[test]
fn a_call_that_timed_out_keeps_its_timeout() {
    let failure = json!({"isError": true, "content": "Command timed out after 30 seconds"});
    let script = go().call("bash", json!({"command": "make", "timeout": 30}), HOUR).with("/message", failure);
    assert_eq!(times(script.answer(10)), [31_010, 30_000, HOUR - 30_000]);
}

#[test]
fn calls_that_share_one_length_are_judged_together() {
    let batch = |second: Value, ms| {
        let call = |input| json!({"type": "toolCall", "id": "call", "name": "bash", "arguments": input});
        let calls = json!([call(json!({"command": "ls", "timeout": 5})), call(second)]);
        times(go().response(calls, "toolUse", 0).result(ms).result(0).answer(0).untimed())[1]
    };
    assert_eq!(batch(json!({"command": "make"}), 50 * MINUTE), 50 * MINUTE);
    assert_eq!(batch(json!({"command": "make"}), 61 * MINUTE), 0);
    assert_eq!(batch(json!({"command": "make", "timeout": 60}), 4 * MINUTE), 0);
}

#[test]
fn a_response_that_spans_a_night_keeps_what_its_output_explains() {
    let answered = |ms| go().answer(ms).with("/message", json!({"usage": {"output": 500}}));
    assert_eq!(times(answered(8 * HOUR)), [10_000, 0, 8 * HOUR - 10_000]);
    assert_eq!(times(answered(2 * HOUR)), [2 * HOUR, 0, 0], "a measured length is doubted later");
    assert_eq!(times(answered(2 * HOUR).untimed()), [10_000, 0, 2 * HOUR - 10_000]);
}

#[test]
fn a_question_with_options_is_the_user_s_whatever_its_tool() {
    let one = json!({"question": "Which?", "options": ["a", "b"]});
    for (tool, input, is_the_user_s) in [
        ("mcp__ide__clarify", json!({"questions": [one]}), true),
        ("interview", json!({"question": "Which?", "choices": [{"label": "a"}]}), true),
        ("mcp__ide__AskChoice", json!({"prompt": "Which?", "options": ["a"]}), true),
        ("mcp", json!({"tool": "ide_clarify", "args": one.to_string()}), true),
        ("mcp__ui__request_input", json!({"message": "Which?", "options": ["a", "b"]}), true),
        ("mcp__ui__get_user_choice", json!({"prompt": "Pick one.", "predefinedOptions": ["a"]}), true),
        ("mcp__art__draw", json!({"prompt": "A cat.", "options": ["hd"]}), false),
        ("mcp__deepwiki__ask_question", json!({"question": "How?"}), false),
        ("mcp__chat__create_poll", one.clone(), false),
        ("consult", json!({"question": "How?", "options": {"temperature": 1}}), false),
        ("browser_select", json!({"options": ["a"]}), false),
    ] {
        let wall = go().call(tool, input, 90_000).answer(10).replay()[0].trace.wall();
        let expected = if is_the_user_s { (90_000, 0) } else { (0, 90_000) };
        assert_eq!((wall.user_wait_ms, wall.tool_ms), expected, "{tool}");
    }
}

#[test]
fn a_run_that_ends_while_the_model_is_awaited_was_aborted() {
    let outcomes = |script: Script| Vec::from_iter(script.replay().iter().map(|task| task.trace.outcome));
    assert_eq!(outcomes(go().bash("ls", 5).wait(HOUR).user("Go on").bash("ls", 5)), [Aborted, Aborted]);
    assert_eq!(outcomes(go().answer(500).wait(-100).user("A follow-up")), [Aborted]);
    assert_eq!(outcomes(go().call("structured_output", json!({}), 5)), [Completed]);
    assert_eq!(outcomes(go().call("hand_in", json!({}), 5).entry("agent_settled", json!({}))), [Completed]);
    assert_eq!(outcomes(go().response(json!([]), "length", 5)), [Completed]);
}
