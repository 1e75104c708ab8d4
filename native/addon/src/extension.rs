//! The Pi extension's state. Whatever touches disk returns a promise.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use neon::prelude::*;
use tooltime_app::extension::{self, Entries, History, LiveSession, PiLog, Settings};
use tooltime_core::detect::{Catalog, Selection};
use tooltime_core::model::trace::Trace;
use tooltime_core::record::Timeline;
use tooltime_files::config::{Config, Environment, Purpose};

use crate::crossing::{
    Boxed, Cx, Held, export, held, linked, off_thread, request, respond, respond_later, text,
};

export! {
    "loadConfig" => load_config,
    "describeConfig" => describe_config,
    "createSession" => create,
    "configure" => configure,
    "arm" => arm,
    "beginTask" => begin,
    "recordEvent" => record,
    "footer" => footer,
    "endTask" => end,
    "rebuildSession" => rebuild,
    "followSession" => follow,
    "traceInBrief" => trace_in_brief,
    "exportBody" => export_body,
    "setClaim" => set_claim,
    "saveTrace" => save,
    "loadStore" => load,
    "tidyStore" => tidy,
    "eraseStore" => erase,
    "importSessions" => import,
    "status" => status,
    "answer" => answer,
"adviseSetting" => advise_setting,
}

fn session<'cx>(cx: Cx<'_, 'cx>) -> NeonResult<RefMut<'cx, LiveSession>> {
    Ok(held::<RefCell<LiveSession>>(cx, 0)?.borrow_mut())
}

fn history(cx: Cx<'_, '_>) -> NeonResult<History> {
    Ok(session(cx)?.history())
}

fn load_config<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let environment: Environment = request(cx, 0)?;
    let catalog = if cx.len() > 1 { held::<Catalog>(cx, 1)? } else { linked() }.clone();
    let load = move || Ok(Arc::new(Config::load(&environment, Purpose::Recording, &catalog)));
    off_thread(cx, load, |cx, config| Ok(cx.boxed(Held(config))))
}

fn describe_config<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let settings = Settings::of(held::<Arc<Config>>(cx, 0)?);
    respond(cx, settings)
}

fn create<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<LiveSession>>> {
    let session = LiveSession::new(Arc::clone(held(cx, 0)?), &text(cx, 1)?);
    Ok(cx.boxed(Held(RefCell::new(session))))
}

fn configure<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    session(cx)?.configure(Arc::clone(held(cx, 1)?));
    Ok(cx.undefined())
}

fn arm<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let arm = history(cx)?.arm(request(cx, 1)?);
    respond(cx, arm)
}

fn begin<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsString> {
    let (start, mut session) = (request(cx, 1)?, session(cx)?);
    Ok(cx.string(session.begin(&start)))
}

fn record<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let event = request(cx, 1)?;
    session(cx)?.record(event);
    Ok(cx.undefined())
}

fn footer<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let request = request(cx, 1)?;
    let footer = session(cx)?.footer(&request);
    respond(cx, footer)
}

fn end<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let end = request(cx, 1)?;
    Ok(match session(cx)?.end(&end) {
        Some(timeline) => cx.boxed(Held(RefCell::new(Some(timeline)))).upcast(),
        None => cx.undefined().upcast(),
    })
}

fn rebuild<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (log, leaf_id): (PiLog, Option<String>) = (request(cx, 1)?, request(cx, 2)?);
    let (history, follower) = (history(cx)?, session(cx)?.follower());
    respond_later(cx, move || {
        follower.rebuild(&history, &log, leaf_id.as_deref());
        Ok(())
    })
}

/// Takes the new entries, and what `endTask` gave if a task has ended. Gives a list of traces.
fn follow<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let entries: Entries = request(cx, 1)?;
    let task = if cx.len() > 2 { held::<RefCell<Option<Timeline>>>(cx, 2)?.take() } else { None };
    let (history, follower) = (history(cx)?, session(cx)?.follower());
    off_thread(
        cx,
        move || Ok(follower.follow(&history, &entries, task)),
        |cx, traces| {
            let list = cx.empty_array();
            for (index, trace) in (0..).zip(traces) {
                let trace = cx.boxed(Held(trace));
                list.set(cx, index, trace)?;
            }
            Ok(list)
        },
    )
}

/// A trace that is no task has none.
fn trace_in_brief<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let trace = held::<Arc<Trace>>(cx, 0)?;
    respond(cx, (!trace.between_tasks).then(|| extension::in_brief(trace)))
}

fn export_body<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (trace, sets) = (Arc::clone(held::<Arc<Trace>>(cx, 0)?), held::<Selection>(cx, 1)?.clone());
    off_thread(cx, move || Ok(extension::export_body(&trace, &sets)), |cx, body| Ok(cx.string(body)))
}

fn set_claim<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, is_running) = (history(cx)?, request(cx, 1)?);
    respond_later(cx, move || {
        history.set_claim(is_running);
        Ok(())
    })
}

fn save<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, trace) = (history(cx)?, Arc::clone(held::<Arc<Trace>>(cx, 1)?));
    respond_later(cx, move || history.save(&trace).map_err(|error| error.to_string()))
}

fn load<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let history = history(cx)?;
    respond_later(cx, move || Ok(history.load()))
}

fn tidy<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let history = history(cx)?;
    respond_later(cx, move || Ok(history.tidy()))
}

fn erase<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let history = history(cx)?;
    respond_later(cx, move || Ok(history.erase()))
}

fn import<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, request) = (history(cx)?, request(cx, 1)?);
    respond_later(cx, move || history.import(&request).map_err(|error| error.to_string()))
}

fn status<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, request) = (history(cx)?, request(cx, 1)?);
    respond_later(cx, move || Ok(history.status(&request)))
}

fn answer<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, question) = (history(cx)?, request(cx, 1)?);
    respond_later(cx, move || history.answer(question))
}

fn advise_setting<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (history, request) = (history(cx)?, request(cx, 1)?);
    respond_later(cx, move || history.advise_setting(request))
}
