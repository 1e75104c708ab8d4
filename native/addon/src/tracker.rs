//! The Pi extension's engine. Whatever touches disk returns a promise.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use neon::prelude::*;
use serde_json::json;
use tooltime_core::decode::View;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Arm, Mode, Outcome};
use tooltime_core::record::{Ending, LiveTask, LiveTool};
use tooltime_files::config::{Config, Surroundings};
use tooltime_files::envelope;
use tooltime_files::tracker::{Question, Tracker};

use crate::crossing::{
    Boxed, Call, Held, classify_result, export, flag, held, json, json_off_thread, number, off_thread,
    optional_number, optional_text, registry, text, to_json, utf16,
};

export! {
    "loadConfig" => load_config,
    "describeConfig" => describe_config,
    "createTracker" => create,
    "configure" => configure,
    "arm" => arm,
    "settleGuidance" => settle_guidance,
    "beginTask" => begin,
    "callStarted" => call_started,
    "callReturned" => call_returned,
    "callEnded" => call_ended,
    "dialogOpened" => dialog_opened,
    "dialogClosed" => dialog_closed,
    "endTask" => end,
    "traceInBrief" => trace_in_brief,
    "envelope" => envelope_of,
    "saveTrace" => save,
    "loadStore" => load,
    "expireStore" => expire,
    "eraseStore" => erase,
    "importSessions" => import,
    "answer" => answer,
}

fn tracker<'cx>(cx: Call<'_, 'cx>) -> NeonResult<RefMut<'cx, Tracker>> {
    Ok(held::<RefCell<Tracker>>(cx, 0)?.borrow_mut())
}

fn with_task<'cx>(cx: Call<'_, 'cx>, act: impl FnOnce(&mut LiveTask)) -> JsResult<'cx, JsUndefined> {
    tracker(cx)?.running().map(act);
    Ok(cx.undefined())
}

fn ms(cx: Call<'_, '_>, index: usize) -> NeonResult<Ms> {
    Ok(number(cx, index)?.round() as Ms)
}

fn moment(cx: Call<'_, '_>, index: usize) -> NeonResult<Moment> {
    Ok(Moment::from_epoch_ms(number(cx, index)?).unwrap_or_default())
}

fn mode(cx: Call<'_, '_>, index: usize) -> NeonResult<Mode> {
    Ok(Mode::parse(&text(cx, index)?).unwrap_or(Mode::Analytics))
}

fn load_config<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let surroundings: Surroundings = json(cx, 0)?;
    off_thread(
        cx,
        move || Ok(Arc::new(Config::load(&surroundings, registry()))),
        |cx, config| Ok(cx.boxed(Held(config))),
    )
}

fn describe_config<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let description = held::<Arc<Config>>(cx, 0)?.describe();
    to_json(cx, &description)
}

fn create<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<Tracker>>> {
    let tracker = Tracker::new(Arc::clone(held(cx, 0)?), &text(cx, 1)?, registry());
    Ok(cx.boxed(Held(RefCell::new(tracker))))
}

fn configure<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    tracker(cx)?.configure(Arc::clone(held(cx, 1)?));
    Ok(cx.undefined())
}

fn arm<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let arm = tracker(cx)?.archive().arm(mode(cx, 1)?);
    Ok(cx.string(arm.map_or("", Arm::as_str)))
}

fn settle_guidance<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let (mut tracker, mode) = (tracker(cx)?, mode(cx, 1)?);
    Ok(cx.string(tracker.settle_guidance(mode)))
}

fn begin<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    tracker(cx)?.begin(mode(cx, 1)?, optional_text(cx, 2).as_deref(), moment(cx, 3)?);
    Ok(cx.undefined())
}

fn call_started<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (id, parent_id, name, input) = (text(cx, 1)?, optional_text(cx, 2), text(cx, 3)?, text(cx, 5)?);
    let (tool, now): (LiveTool, _) = (json(cx, 4)?, ms(cx, 6)?);
    with_task(cx, |task| task.start(id, parent_id.as_deref(), &name, tool, &input, now))
}

fn call_returned<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (id, input, now) = (text(cx, 1)?, text(cx, 2)?, ms(cx, 3)?);
    with_task(cx, |task| task.returned(&id, &input, now))
}

fn call_ended<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let result = classify_result(&utf16(cx, 2)?, number(cx, 3)?, flag(cx, 4)?);
    let (id, now) = (text(cx, 1)?, ms(cx, 6)?);
    let duration_ms = optional_number(cx, 5).map(|ms| ms.round() as Ms);
    with_task(cx, |task| task.end(&id, result, duration_ms, now))
}

fn dialog_opened<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let now = ms(cx, 1)?;
    with_task(cx, |task| task.open_dialog(now))
}

fn dialog_closed<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let now = ms(cx, 1)?;
    with_task(cx, |task| task.close_dialog(now))
}

fn end<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let outcome = Outcome::parse(&text(cx, 1)?).unwrap_or(Outcome::Error);
    let ending = Ending { outcome, wall_ms: ms(cx, 2)?, completed_at: moment(cx, 3)? };
    Ok(match tracker(cx)?.end(ending) {
        Some(trace) => cx.boxed(Held(trace)).upcast(),
        None => cx.undefined().upcast(),
    })
}

fn trace_in_brief<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let brief = tooltime_core::report::timeline::in_brief(held::<Arc<Trace>>(cx, 0)?);
    Ok(cx.string(brief))
}

fn envelope_of<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (trace, view) = (Arc::clone(held::<Arc<Trace>>(cx, 0)?), held::<View>(cx, 1)?.clone());
    let sent_at = moment(cx, 2)?;
    json_off_thread(cx, move || Ok(envelope::body(&trace, &view, sent_at)))
}

fn save<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (archive, trace) = (tracker(cx)?.archive(), Arc::clone(held::<Arc<Trace>>(cx, 1)?));
    json_off_thread(cx, move || archive.save(&trace).map_err(|error| error.to_string()))
}

fn load<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let archive = tracker(cx)?.archive();
    json_off_thread(cx, move || Ok(archive.load()))
}

fn expire<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let archive = tracker(cx)?.archive();
    json_off_thread(cx, move || {
        archive.expire();
        Ok(json!(null))
    })
}

fn erase<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let archive = tracker(cx)?.archive();
    json_off_thread(cx, move || Ok(archive.erase()))
}

fn import<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (archive, session_dir, now) = (tracker(cx)?.archive(), optional_text(cx, 1), moment(cx, 2)?);
    json_off_thread(cx, move || {
        archive.import(session_dir.as_deref(), now).map_err(|error| error.to_string())
    })
}

fn answer<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (archive, question, now): (_, Question, _) = (tracker(cx)?.archive(), json(cx, 1)?, moment(cx, 2)?);
    json_off_thread(cx, move || archive.answer(&question, now))
}
