//! Decoding traces, and all that is made of an analysis.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_core::analyze::{Analysis, EvalSummary, MAX_ITEMS};
use tooltime_core::coach::Guidance;
use tooltime_core::decode::{Decoded, Issue, View};
use tooltime_core::registry::Selection;
use tooltime_core::report::detectors;
use tooltime_core::report::summary::{self, Audience};
use tooltime_files::config::{Config, Surroundings};

use crate::crossing::{Boxed, Call, Held, export, flag, held, json, optional_text, registry, to_json};
use crate::tape;

export! {
    "coreView" => core_view,
    "fullView" => full_view,
    "decode" => decode,
    "summarize" => summarize,
    "createAnalysis" => create,
    "addToAnalysis" => add,
    "analysisJson" => analysis_json,
    "formatAnalysis" => format,
    "buildGuidance" => build_guidance,
    "detectorSets" => detector_sets,
}

fn core_view<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<View>> {
    let known = held::<Selection>(cx, 0)?.clone();
    Ok(cx.boxed(Held(View::core(known))))
}

fn full_view<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<View>> {
    Ok(cx.boxed(Held(View::full(registry()))))
}

/// Takes three arguments: a view, and a tape's slots and texts.
pub fn decoded(cx: Call<'_, '_>, index: usize) -> NeonResult<Result<Decoded, Issue>> {
    let view = held::<View>(cx, index)?;
    tape::with_raw_trace(cx, index + 1, |raw| view.decode(raw.ok_or(Issue::Invalid)?))
}

/// Gives the texts of a tape, or the issues.
fn decode<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsValue> {
    match decoded(cx, 0)? {
        Ok(Decoded { trace, normalized }) => Ok(tape::hand_over(cx, 3, &trace, normalized)?.upcast()),
        Err(issue) => {
            let refusal = cx.empty_object();
            refusal.prop(cx, "code").set(issue.as_str())?;
            Ok(refusal.upcast())
        }
    }
}

fn summarize<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    match decoded(cx, 0)? {
        Ok(decoded) => to_json(cx, &EvalSummary::of(&decoded.trace)),
        Err(issue) => cx.throw_type_error(format!("The trace is refused: {issue}")),
    }
}

fn create<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<Analysis>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn add<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let mut analysis = held::<RefCell<Analysis>>(cx, 0)?.borrow_mut();
    if analysis.totals.task_count + analysis.rejected_trace_count == MAX_ITEMS {
        return cx.throw_range_error("analyzeTraces takes at most 100,000 items");
    }
    match decoded(cx, 1)? {
        Ok(decoded) => analysis.add(&decoded.trace),
        Err(_) => analysis.rejected_trace_count += 1,
    }
    Ok(cx.undefined())
}

fn analysis_json<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let analysis = held::<RefCell<Analysis>>(cx, 0)?.borrow();
    match analysis.to_json(held::<View>(cx, 1)?.has_additions()) {
        Ok(json) => to_json(cx, &json),
        Err(error) => cx.throw_range_error(error.to_string()),
    }
}

fn format<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let analysis = held::<RefCell<Analysis>>(cx, 0)?.borrow();
    let audience = if flag(cx, 1)? { Audience::Human } else { Audience::Model };
    let text = summary::format(&analysis, audience, optional_text(cx, 2).as_deref());
    Ok(cx.string(text))
}

fn build_guidance<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let analysis = held::<RefCell<Analysis>>(cx, 0)?.borrow();
    match Config::of_settings(&Surroundings::default(), &json(cx, 1)?, registry()) {
        Ok(config) => to_json(cx, &Guidance::build(&analysis, &config.judging.selection, &config.thresholds)),
        Err(refused) if refused.is_out_of_range => cx.throw_range_error(refused.message),
        Err(refused) => cx.throw_type_error(refused.message),
    }
}

fn detector_sets<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    to_json(cx, &detectors::to_json(registry(), None))
}
