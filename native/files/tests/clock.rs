//! A sleeping machine and a clock that is set back change no task's length.

mod support;

use serde_json::json;
use support::{HOUR, Script, case, lengths, moment, replay};

#[test]
fn hours_with_the_lid_closed_are_no_work() {
    let tasks = replay(&case("laptop-sleep.jsonl"));
    assert_eq!(tasks.len(), 6);
    assert!(lengths(&tasks).iter().all(|&ms| ms < 3_000), "{:?}", lengths(&tasks));
    let after_step_back = tasks.iter().find(|task| task.text.prompt.as_deref() == Some("back 1h")).unwrap();
    let calls: Vec<_> = after_step_back.timeline.calls.iter().map(|call| call.duration_ms).collect();
    assert_eq!(calls, [1_032, 56]);
    assert_eq!(after_step_back.timeline.model_wall_ms, 80 + 83 + 34);
}

#[test]
fn a_task_is_as_long_whenever_the_clock_jumps_in_it() {
    for jump in [8 * HOUR, HOUR / 6, -20_000, -HOUR, -1_000 * HOUR] {
        let asked = || Script::new("s").user("Go").ask("bash", json!({"command": "make"}));
        let in_a_call = asked().wait(jump).result(60_000).bash("make", 500).answer(200);
        let slept = asked().result(60_000).ask("bash", json!({"command": "make"})).wait(jump);
        let written_at = moment(slept.now);
        let in_a_response = slept.with("", json!({"timestamp": written_at})).result(500).answer(200);
        for script in [in_a_call, in_a_response] {
            let tasks = script.replay();
            assert_eq!(lengths(&tasks), [62_700], "{jump}");
            let timeline = &tasks[0].timeline;
            assert_eq!((timeline.tool_wall_ms, timeline.model_wall_ms), (60_500, 2_200), "{jump}");
        }
    }
}

#[test]
fn a_long_call_beside_a_short_one_is_no_sleep() {
    let call = |id| json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "make"}});
    let script = Script::new("s").user("Go").response(json!([call("call"), call("long")]), "toolUse", 0);
    let script = script.wait(HOUR - 5).result(5).result(100);
    let script = script.with("/message", json!({"toolCallId": "long", "durationMs": HOUR}));
    assert_eq!(lengths(&script.replay()), [HOUR as u64 + 100]);
}

#[test]
fn a_prompt_after_the_clock_was_set_back_is_not_a_queued_one() {
    let script = Script::new("s").user("First").bash("make", 2 * HOUR).answer(10);
    assert_eq!(script.wait(-HOUR).user("Second").answer(10).replay().len(), 2);
}

#[test]
fn an_absurd_duration_does_not_stretch_its_task() {
    let script = Script::new("s").user("Go").bash("make", 50).with("/message", json!({"durationMs": 9e15}));
    assert_eq!(lengths(&script.answer(10).replay()), [1_060]);
}
