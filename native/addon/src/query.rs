//! The command line's work, and reading trace files.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use neon::prelude::*;
use tooltime_app::command::Command;
use tooltime_app::stream::TraceStream;
use tooltime_report::Document;

use crate::crossing::{
    Boxed, Cx, Held, catalog, export, held, number, quietly, request, respond, respond_later,
};

export! {
    "runCommand" => run,
    "openTraces" => open_traces,
    "nextTraces" => next_traces,
    "closeTraces" => close_traces,
    "layOut" => lay_out,
}

const PROGRESS_EVERY: Duration = Duration::from_millis(150);

type Stream = Arc<Mutex<Option<TraceStream>>>;

fn run<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (command, catalog): (Command, _) = (request(cx, 0)?, catalog(cx));
    let (on_progress, channel) = (Arc::new(cx.argument::<JsFunction>(1)?.root(cx)), cx.channel());
    respond_later(cx, move || {
        let told_at = Cell::new(Instant::now());
        let progress = |done: usize, all: usize| {
            if told_at.get().elapsed() >= PROGRESS_EVERY {
                told_at.set(Instant::now());
                let on_progress = Arc::clone(&on_progress);
                let _ = channel.try_send(move |mut cx| {
                    let tell = |cx: &mut _| {
                        on_progress.to_inner(cx).bind(cx).args((done as f64, all as f64))?.exec()
                    };
                    Ok(quietly(&mut cx, tell))
                });
            }
        };
        Ok(command.run(&catalog, &progress))
    })
}

fn open_traces<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Stream>> {
    let stream =
        TraceStream::open(request(cx, 0)?, catalog(cx)).or_else(|error| cx.throw_error(error.to_string()))?;
    Ok(cx.boxed(Held(Arc::new(Mutex::new(Some(stream))))))
}

fn next_traces<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let stream = Arc::clone(held::<Stream>(cx, 0)?);
    let next = move || stream.lock().ok()?.as_mut()?.next();
    respond_later(cx, move || next().ok_or_else(|| "The reading of traces broke off".to_owned()))
}

/// Never called while a `nextTraces` is pending, so it doesn't wait for the lock.
fn close_traces<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    if let Ok(mut stream) = held::<Stream>(cx, 0)?.try_lock() {
        *stream = None;
    }
    Ok(cx.undefined())
}

fn lay_out<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let lines = request::<Document>(cx, 0)?.lay_out(number(cx, 1)? as usize);
    respond(cx, lines)
}
