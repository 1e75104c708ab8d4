//! Decoding and adding up traces that cross as a tape.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_core::analyze::ListAnalysis;
use tooltime_core::detect::Selection;
use tooltime_core::wire::analysis::CoreAnalysis;
use tooltime_core::wire::core_v1::TaskTrace;
use tooltime_core::wire::{Decoded, Decoder, Issue};

use super::tape;
use crate::crossing::{Cx, export, held, respond};

export! {
    "decodeTape" => decode,
    "addTape" => add,
    "coreAnalysis" => core_analysis,
}

/// Takes three arguments: the known sets, and a tape's slots and texts.
fn decoded(cx: Cx<'_, '_>, index: usize) -> NeonResult<Result<Decoded, Issue>> {
    let decoder = Decoder(held::<Selection>(cx, index)?);
    tape::with_raw_trace(cx, index + 1, |raw| decoder.decode(raw.ok_or(Issue::Invalid)?))
}

/// Gives the texts of a tape, or the issue.
fn decode<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    match decoded(cx, 0)? {
        Ok(Decoded { trace, normalized }) => {
            let trace = TaskTrace::of(&trace, held(cx, 0)?);
            Ok(tape::hand_over(cx, 3, &trace, normalized)?.upcast())
        }
        Err(issue) => respond(cx, serde_json::json!({ "code": issue })),
    }
}

fn add<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (analysis, decoded) = (held::<RefCell<ListAnalysis>>(cx, 0)?, decoded(cx, 1)?);
    let added = analysis.borrow_mut().add(decoded.ok().map(|decoded| decoded.trace));
    added.map(|()| cx.undefined()).or_else(|error| cx.throw_range_error(error.to_string()))
}

fn core_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let mut analysis = held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut();
    match CoreAnalysis::of(analysis.finish(), held(cx, 1)?) {
        Ok(figures) => respond(cx, figures),
        Err(error) => cx.throw_range_error(error.to_string()),
    }
}
