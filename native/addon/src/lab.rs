//! Lab, and the parts of Core v1 that are not hot. A trace arrives as the JSON text of `lib/trace-copy.js`.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_app::lab::{self, Compared, Decoding, FormatRequest, SetNames};
use tooltime_core::analyze::{ListAnalysis, MAX_ITEMS};
use tooltime_core::compare::Cohort;
use tooltime_core::detect::Selection;
use tooltime_core::wire::analysis::FullAnalysis;
use tooltime_core::wire::eval_summary::EvalSummary;
use tooltime_core::wire::stored::StoredTrace;
use tooltime_core::wire::{self, Decoded, Decoder, Issue};
use tooltime_report::text::summary;

use crate::core_v1::recorder::finished_trace;
use crate::crossing::{Boxed, Cx, Held, catalog, export, held, request, respond, text};

export! {
    "selectSets" => select_sets,
    "detectorSets" => detector_sets,
    "finishTask" => finish_task,
    "decodeTrace" => decode,
    "summarizeTrace" => summarize,
    "createAnalysis" => create_analysis,
    "addToAnalysis" => add_to_analysis,
    "fullAnalysis" => full_analysis,
    "formatAnalysis" => format_analysis,
    "buildGuidance" => build_guidance,
    "createCohort" => create_cohort,
    "addToCohort" => add_to_cohort,
    "compare" => compare,
}

fn select_sets<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Selection>> {
    let selection =
        request::<SetNames>(cx, 0)?.select(&catalog(cx)).or_else(|error| cx.throw_range_error(error))?;
    Ok(cx.boxed(Held(selection)))
}

fn detector_sets<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let catalog = catalog(cx);
    respond(cx, wire::detectors::list(&catalog, None))
}

fn finish_task<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (trace, catalog) = (finished_trace(cx)?, catalog(cx));
    respond(cx, StoredTrace::of(&trace, &catalog))
}

fn decoded(cx: Cx<'_, '_>, index: usize) -> NeonResult<Result<Decoded, Issue>> {
    Ok(wire::line::decode(&text(cx, index)?, Decoder(catalog(cx).everything())))
}

fn decode<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (decoded, catalog) = (decoded(cx, 0)?, catalog(cx));
    let decoding = match &decoded {
        Ok(Decoded { normalized: false, .. }) => Decoding::Unchanged,
        Ok(Decoded { trace, .. }) => {
            Decoding::Normalized { trace: Box::new(StoredTrace::of(trace, &catalog)) }
        }
        Err(code) => Decoding::Refused { code: *code },
    };
    respond(cx, decoding)
}

fn summarize<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    match decoded(cx, 0)? {
        Ok(decoded) => respond(cx, EvalSummary::of(&decoded.trace)),
        Err(issue) => cx.throw_type_error(format!("The trace is refused: {issue}")),
    }
}

fn create_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<ListAnalysis>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn add_to_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (analysis, decoded) = (held::<RefCell<ListAnalysis>>(cx, 0)?, decoded(cx, 1)?);
    let added = analysis.borrow_mut().add(decoded.ok().map(|decoded| decoded.trace));
    added.map(|()| cx.undefined()).or_else(|error| cx.throw_range_error(error.to_string()))
}

fn full_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let mut analysis = held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut();
    match FullAnalysis::of(analysis.finish(), catalog(cx).everything()) {
        Ok(figures) => respond(cx, figures),
        Err(error) => cx.throw_range_error(error.to_string()),
    }
}

fn format_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsString> {
    let FormatRequest { audience, title } = request(cx, 1)?;
    let mut analysis = held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut();
    let text = summary::format(analysis.finish(), audience, title.as_deref(), &catalog(cx));
    Ok(cx.string(text))
}

fn build_guidance<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (settings, mut analysis) = (request(cx, 1)?, held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut());
    match lab::build_guidance(analysis.finish(), &settings, &catalog(cx)) {
        Ok(guidance) => respond(cx, guidance),
        Err(refused) if refused.is_out_of_range => cx.throw_range_error(refused.message),
        Err(refused) => cx.throw_type_error(refused.message),
    }
}

fn create_cohort<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<Cohort>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn add_to_cohort<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let mut cohort = held::<RefCell<Cohort>>(cx, 0)?.borrow_mut();
    if cohort.item_count() == MAX_ITEMS {
        return cx.throw_range_error("compareTraces takes at most 100,000 items a side");
    }
    match decoded(cx, 1)? {
        Ok(decoded) => cohort.add(&decoded.trace),
        Err(_) => cohort.rejected_trace_count += 1,
    }
    Ok(cx.undefined())
}

/// Empties the cohorts, whose size JavaScript's collector can't see.
fn compare<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (baseline, candidate) =
        (held::<RefCell<Cohort>>(cx, 0)?.take(), held::<RefCell<Cohort>>(cx, 1)?.take());
    respond(cx, Compared::new(&baseline, &candidate))
}
