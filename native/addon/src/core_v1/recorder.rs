//! `createTaskRecorder`: one call for each event.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_app::lab::RecorderRequest;
use tooltime_core::classify::ToolResult;
use tooltime_core::classify::excerpt::ResultForm;
use tooltime_core::detect::Selection;
use tooltime_core::model::trace::Trace;
use tooltime_core::record::{RecordError, Recorder};
use tooltime_core::session::Session;
use tooltime_core::wire::core_v1::TaskTrace;
use tooltime_core::wire::packed_input::unpack;

use super::tape;
use crate::crossing::{Boxed, Cx, Held, catalog, export, held, number, request};
use crate::strings::{Text, to_utf8, with_utf16};

export! {
    "createRecorder" => create,
    "recordStart" => start,
    "recordUpdate" => update,
    "recordFinish" => finish_call,
    "recordNonempty" => finish_nonempty,
    "finishToTape" => finish,
}

/// Emptied at `finish`, so that memory needn't wait for the garbage collector.
pub type Slot = RefCell<Option<Box<Recorder>>>;
type Sets<'cx> = Handle<'cx, Boxed<Selection>>;

fn throw<T>(cx: Cx<'_, '_>, error: RecordError) -> NeonResult<T> {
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

pub fn with_recorder<T>(
    cx: Cx<'_, '_>,
    slot: &Slot,
    act: impl FnOnce(&mut Recorder) -> Result<T, RecordError>,
) -> NeonResult<T> {
    let outcome = slot.borrow_mut().as_deref_mut().map_or(Err(RecordError::TaskFinished), act);
    outcome.or_else(|error| throw(cx, error))
}

fn with_call<'cx>(
    cx: Cx<'_, 'cx>,
    slot: &Slot,
    id: Text<'_>,
    act: impl FnOnce(&mut Recorder, &[u16]) -> Result<(), RecordError>,
) -> JsResult<'cx, JsUndefined> {
    with_utf16(cx, id, |cx, id| with_recorder(cx, slot, |recorder| act(recorder, id)))?;
    Ok(cx.undefined())
}

fn create<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Slot>> {
    let (request, now, wall_now): (RecorderRequest, _, _) = (request(cx, 0)?, number(cx, 1)?, number(cx, 2)?);
    let recorder =
        request.into_options(&catalog(cx)).and_then(|options| Recorder::new(options, now, wall_now));
    let recorder = recorder.or_else(|error| throw(cx, error))?;
    Ok(cx.boxed(Held(RefCell::new(Some(Box::new(recorder))))))
}

fn start<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, tool, input, now): (Handle<Boxed<Slot>>, Text, Text, Text, f64) = cx.args()?;
    let (tool, input) = (to_utf8(cx, tool), unpack(&to_utf8(cx, input)));
    with_call(cx, &slot.0, id, |recorder, id| recorder.start(id, tool, input, now))
}

fn update<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, tool, input): (Handle<Boxed<Slot>>, Text, Option<String>, Option<String>) = cx.args()?;
    with_call(cx, &slot.0, id, |recorder, id| recorder.update(id, tool, input.as_deref().map(unpack)))
}

fn finish_call<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, form, text, length, is_error, now): (
        Handle<Boxed<Slot>>,
        Text,
        String,
        Text,
        f64,
        bool,
        f64,
    ) = cx.args()?;
    let text = to_utf8(cx, text);
    let result = ToolResult::of_form(
        ResultForm::parse(&form).unwrap_or(ResultForm::Unreadable),
        &text,
        length as usize,
    );
    with_call(cx, &slot.0, id, |recorder, id| recorder.finish_call(id, result, is_error, now))
}

/// Finishes a call that succeeded with something to say. Most do, and each argument less is time saved.
fn finish_nonempty<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, id, now): (Handle<Boxed<Slot>>, Text, f64) = cx.args()?;
    with_call(cx, &slot.0, id, |recorder, id| recorder.finish_call(id, ToolResult::Data(None), false, now))
}

/// Takes five arguments: a recorder, the sets to judge its task with, the outcome, and two clock readings.
pub fn finished_trace<'cx>(cx: Cx<'_, 'cx>, session: &mut Session) -> NeonResult<Trace> {
    let (slot, sets, outcome, now, wall_now): (Handle<Boxed<Slot>>, Sets, Option<String>, f64, f64) =
        cx.args()?;
    let ending = with_recorder(cx, &slot.0, |recorder| recorder.ending(outcome.as_deref(), now, wall_now))?;
    let timeline = slot.0.take().expect("it has just given its ending").finish(ending);
    Ok(session.judge(timeline, &sets.0, &Default::default()).trace)
}

fn finish<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsString> {
    let (trace, sets) = (finished_trace(cx, &mut Session::default())?, held(cx, 1)?);
    tape::hand_over(cx, 5, &TaskTrace::of(&trace, sets), false)
}
