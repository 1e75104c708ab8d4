//! One task in Chrome's Trace Event format, which Perfetto and speedscope open.

use serde_json::{Value, json};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;

use crate::text::step_table::call_text;

const PROCESS: usize = 1;
const MODEL_THREAD: usize = 1;
const FIRST_TOOL_THREAD: usize = 2;

/// The model has one thread, and calls have as many as ran at once. Times count from the task's start.
pub fn trace_events(Task { trace, text, .. }: &Task) -> String {
    let (mut slices, mut model_is_free_at) = (Vec::new(), 0);
    for turn in &trace.turns {
        let (start, end) = microseconds(turn.interval(), model_is_free_at);
        slices.push(turn_slice(turn, (start, end), trace));
        model_is_free_at = end;
    }
    let mut calls: Vec<_> = trace.calls.iter().collect();
    calls.sort_by_key(|call| call.interval());
    // Slices on one thread must not overlap, so each call takes the first thread that is free.
    let mut busy_until: Vec<u64> = Vec::new();
    for call in calls {
        let (start, end) = microseconds(call.interval(), 0);
        let lane = busy_until.iter().position(|&until| until <= start).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(lane + 1), 0);
        busy_until[lane] = end;
        slices.push(call_slice(call, FIRST_TOOL_THREAD + lane, (start, end), trace, text));
    }

    let name = |kind: &str, thread: usize, name: String| json!({ "name": kind, "ph": "M", "pid": PROCESS, "tid": thread, "args": { "name": name } });
    let mut events = vec![
        name("process_name", MODEL_THREAD, format!("Task {}", trace.task_id)),
        name("thread_name", MODEL_THREAD, "Model".to_owned()),
    ];
    events.extend(
        (0..busy_until.len())
            .map(|lane| name("thread_name", FIRST_TOOL_THREAD + lane, format!("Tools {}", lane + 1))),
    );
    events.extend(slices);
    let about = json!({
        "taskId": trace.task_id,
        "sessionId": trace.session_id,
        "startedAt": trace.started_at,
        "project": text.project.as_deref(),
        "prompt": text.prompt,
    });
    json!({ "traceEvents": events, "displayTimeUnit": "ms", "otherData": known(about) }).to_string()
}

/// A start and an end. They are never equal, as speedscope would then leave the slice open to the task's end.
fn microseconds(interval: Interval, not_before: u64) -> (u64, u64) {
    let start = interval.start.saturating_mul(1_000).max(not_before);
    (start, interval.end.saturating_mul(1_000).max(start.saturating_add(1)))
}

fn turn_slice(turn: &Turn, span: (u64, u64), trace: &Trace) -> Value {
    let args = json!({
        "turn": turn.sequence,
        "stopReason": turn.stop_reason,
        "thinkingLevel": turn.thinking_level,
        "usage": turn.usage,
        "findings": codes(trace.findings.iter().map(|it| (&*it.code, &it.turn_sequences)), turn.sequence),
        "overheads": codes(trace.overheads.iter().map(|it| (&*it.code, &it.turn_sequences)), turn.sequence),
    });
    slice(turn.model.as_deref().unwrap_or("model"), "turn", MODEL_THREAD, span, args)
}

fn call_slice(call: &Call, thread: usize, span: (u64, u64), trace: &Trace, text: &TaskText) -> Value {
    let args = json!({
        "call": call.sequence,
        "tool": call.tool_name,
        "program": call.program,
        "turn": call.turn,
        "parent": call.parent,
        "isError": call.is_error,
        "failure": call.failure,
        "estimated": call.estimated.then_some(true),
        "findings": codes(trace.findings.iter().map(|it| (&*it.code, &it.call_sequences)), call.sequence),
        "overheads": codes(trace.overheads.iter().map(|it| (&*it.code, &it.call_sequences)), call.sequence),
    });
    slice(&call_text(call, text), "call", thread, span, args)
}

fn slice(name: &str, category: &str, thread: usize, (start, end): (u64, u64), args: Value) -> Value {
    json!({ "name": name, "cat": category, "ph": "X", "pid": PROCESS, "tid": thread, "ts": start, "dur": end - start, "args": known(args) })
}

/// The codes of those that name this sequence, if any does.
fn codes<'a>(named: impl Iterator<Item = (&'a str, &'a Vec<u64>)>, sequence: u64) -> Option<String> {
    let codes: Vec<_> =
        named.filter(|(_, sequences)| sequences.contains(&sequence)).map(|(code, _)| code).collect();
    (!codes.is_empty()).then(|| codes.join(", "))
}

fn known(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
    object
}
