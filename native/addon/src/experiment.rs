//! The judging in `pi-tooltime experiment`, and the lock on its folder.

use std::fs::{File, TryLockError};

use neon::prelude::*;
use tooltime_app::experiment::{ArmRequest, PlanRequest, SpendingRequest};
use tooltime_app::query::QueryError;

use crate::crossing::{Cx, catalog, export, request, respond_later, text};

export! {
    "planExperiment" => plan,
    "spendingOfRuns" => spending,
    "tracesOfArm" => traces,
    "lockUntilExit" => lock,
}

fn plan<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (request, catalog): (PlanRequest, _) = (request(cx, 0)?, catalog(cx));
    respond_later(cx, move || request.run(&catalog).map_err(QueryError::into_message))
}

fn spending<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (request, catalog): (SpendingRequest, _) = (request(cx, 0)?, catalog(cx));
    respond_later(cx, move || request.run(&catalog).map_err(QueryError::into_message))
}

fn traces<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsPromise> {
    let (request, catalog): (ArmRequest, _) = (request(cx, 0)?, catalog(cx));
    respond_later(cx, move || request.run(&catalog).map_err(QueryError::into_message))
}

/// Node has no file locks. The system frees this one however the process ends, so none is ever stale.
fn lock<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsBoolean> {
    let path = text(cx, 0)?;
    let file = File::options().create(true).append(true).open(&path).map_err(TryLockError::Error);
    match file.and_then(|file| file.try_lock().map(|()| std::mem::forget(file))) {
        Ok(()) => Ok(cx.boolean(true)),
        Err(TryLockError::WouldBlock) => Ok(cx.boolean(false)),
        Err(TryLockError::Error(error)) => cx.throw_error(format!("{path}: {error}")),
    }
}
