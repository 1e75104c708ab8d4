//! `createTaskRecorder`: one call for each event.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_core::coach::Policy;
use tooltime_core::decode::View;
use tooltime_core::record::{RecordError, Recorder, RecorderOptions};
use tooltime_core::registry::Selection;

use crate::crossing::{
    Boxed, Call, Held, classify_result, export, held, number, optional_number, optional_text, registry,
    to_utf8,
};
use crate::tape;

export! {
    "selectSets" => select_sets,
    "createRecorder" => create,
    "recordStart" => start,
    "recordUpdate" => update,
    "recordFinish" => finish_call,
    "finishTask" => finish,
}

/// Emptied at `finish`, so that memory needn't wait for the garbage collector.
type Slot = RefCell<Option<Box<Recorder>>>;
type Text<'cx> = Handle<'cx, JsString>;

fn throw<T>(cx: Call<'_, '_>, error: RecordError) -> NeonResult<T> {
    let code = match error {
        RecordError::Type(message) => return cx.throw_type_error(message),
        RecordError::Range(message) => return cx.throw_range_error(message),
        RecordError::DuplicateCall => "duplicate-call",
        RecordError::UnknownCall => "unknown-call",
        RecordError::CallLimit => "call-limit",
        RecordError::TaskFinished => "task-finished",
    };
    let thrown = cx.error(error.to_string())?;
    thrown.prop(cx, "code").set(code)?;
    cx.throw(thrown)
}

fn with_recorder<T>(
    cx: Call<'_, '_>,
    slot: &Slot,
    act: impl FnOnce(&mut Recorder) -> Result<T, RecordError>,
) -> NeonResult<T> {
    let outcome = slot.borrow_mut().as_deref_mut().map_or(Err(RecordError::TaskFinished), act);
    outcome.or_else(|error| throw(cx, error))
}

fn select_sets<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<Selection>> {
    match optional_text(cx, 0)
        .map_or_else(|| Ok(registry().default_selection()), |sets| registry().select(&[sets]))
    {
        Ok(selection) => Ok(cx.boxed(Held(selection))),
        Err(error) => cx.throw_range_error(error.to_string()),
    }
}

fn create<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<Slot>> {
    let selection = held::<Selection>(cx, 0)?.clone();
    let [session_id, task_id, cwd, home, mode, prompt, intent, policy] =
        std::array::from_fn(|at| optional_text(cx, at + 1));
    let [slow_call_ms, max_calls] = [9, 10].map(|index| optional_number(cx, index));
    let policy = match policy.map(|json| Policy::of_guidance(&json, registry())) {
        Some(None) => return cx.throw_type_error("guidance must come from buildGuidance"),
        policy => policy.flatten(),
    };
    let options = RecorderOptions {
        session_id: session_id.as_deref().unwrap_or_default(),
        task_id: task_id.as_deref(),
        cwd: cwd.as_deref().unwrap_or_default(),
        home: home.as_deref(),
        mode: mode.as_deref(),
        prompt: prompt.as_deref(),
        intent: intent.as_deref(),
        slow_call_ms,
        max_calls,
        policy,
    };
    let recorder = Recorder::new(options, selection, number(cx, 11)?, number(cx, 12)?)
        .or_else(|error| throw(cx, error))?;
    Ok(cx.boxed(Held(RefCell::new(Some(Box::new(recorder))))))
}

fn start<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, tool, input, now): (Handle<Boxed<Slot>>, Text, String, Text, f64) = cx.args()?;
    let (id, input) = (id.to_utf16(cx), to_utf8(&input.to_utf16(cx)));
    with_recorder(cx, &slot.0, |recorder| recorder.start(id, tool, input, now)).map(|()| cx.undefined())
}

fn update<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, tool, input): (Handle<Boxed<Slot>>, Text, Option<String>, Option<String>) = cx.args()?;
    let id = id.to_utf16(cx);
    with_recorder(cx, &slot.0, |recorder| recorder.update(&id, tool, input)).map(|()| cx.undefined())
}

fn finish_call<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, text, extent, is_error, now): (Handle<Boxed<Slot>>, Text, Text, f64, bool, f64) =
        cx.args()?;
    let (id, result) = (id.to_utf16(cx), classify_result(&text.to_utf16(cx), extent, is_error));
    with_recorder(cx, &slot.0, |recorder| recorder.finish_call(&id, result, now)).map(|()| cx.undefined())
}

fn finish<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let (slot, view, outcome) = (held::<Slot>(cx, 0)?, held::<View>(cx, 1)?, optional_text(cx, 2));
    let (now, wall_now) = (number(cx, 3)?, number(cx, 4)?);
    let ending = with_recorder(cx, slot, |recorder| recorder.ending(outcome.as_deref(), now, wall_now))?;
    let mut trace = slot.take().expect("it has just given its ending").finish(ending);
    view.reduce(&mut trace);
    tape::hand_over(cx, 5, &trace, false)
}
