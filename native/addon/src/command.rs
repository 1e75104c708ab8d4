//! The command line's work, and reading trace files.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use neon::prelude::*;
use serde_json::json;
use tooltime_core::report::Document;
use tooltime_files::command::{Command, Input, TraceStream};

use crate::crossing::{Boxed, Call, Held, export, held, json, json_off_thread, number, registry, to_json};

export! {
    "runCommand" => run,
    "openTraces" => open_traces,
    "nextTraces" => next_traces,
    "closeTraces" => close_traces,
    "layOut" => lay_out,
}

const PROGRESS_EVERY: Duration = Duration::from_millis(150);

type Stream = Arc<Mutex<Option<TraceStream>>>;

fn run<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (command, input): (Command, Input) = (json(cx, 0)?, json(cx, 1)?);
    let (on_progress, channel) = (Arc::new(cx.argument::<JsFunction>(2)?.root(cx)), cx.channel());
    json_off_thread(cx, move || {
        let told_at = Cell::new(Instant::now());
        let progress = |done: usize, all: usize| {
            if told_at.get().elapsed() >= PROGRESS_EVERY {
                told_at.set(Instant::now());
                let on_progress = Arc::clone(&on_progress);
                channel.send(move |mut cx| {
                    on_progress.to_inner(&mut cx).bind(&mut cx).args((done as f64, all as f64))?.exec()
                });
            }
        };
        let mut warnings = Vec::new();
        let outcome = command.run(&input, registry(), &progress, &mut warnings);
        Ok(
            json!({ "warnings": warnings, "output": outcome.as_ref().ok(), "failure": outcome.as_ref().err() }),
        )
    })
}

fn open_traces<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<Stream>> {
    let stream =
        TraceStream::open(json(cx, 0)?, registry()).or_else(|error| cx.throw_error(error.to_string()))?;
    Ok(cx.boxed(Held(Arc::new(Mutex::new(Some(stream))))))
}

fn next_traces<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let stream = Arc::clone(held::<Stream>(cx, 0)?);
    let next = move || stream.lock().ok()?.as_mut()?.next();
    json_off_thread(cx, move || next().ok_or_else(|| "The reading of traces broke off".to_owned()))
}

/// Never called while a `nextTraces` is pending, so it doesn't wait for the lock.
fn close_traces<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    if let Ok(mut stream) = held::<Stream>(cx, 0)?.try_lock() {
        *stream = None;
    }
    Ok(cx.undefined())
}

fn lay_out<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let lines = json::<Document>(cx, 0)?.lay_out(number(cx, 1)? as usize);
    to_json(cx, &lines)
}
