//! Lab, and the parts of Core v1 that are not hot. A trace arrives as the JSON text of `lib/crossing/trace-copy.js`.

use std::cell::RefCell;

use neon::prelude::*;
use tooltime_app::lab::{
    self, AdvisedAnalysis, Compared, Decoding, FormatRequest, ListCohort, SetNames, TaskResult,
};
use tooltime_core::analyze::budget::Budget;
use tooltime_core::analyze::{ListAnalysis, MAX_ITEMS};
use tooltime_core::detect::Selection;
use tooltime_core::model::task::Task;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::Failure;
use tooltime_core::session::Session;
use tooltime_core::wire::eval_summary::EvalSummary;
use tooltime_core::wire::{self, Decoded, Decoder, Issue};
use tooltime_report::text::plain;

use crate::core_v1::recorder::{finished_trace, with_recorder};
use crate::crossing::{Boxed, Cx, Held, catalog, export, held, number, request, respond, text};
use crate::strings::with_utf16;

export! {
    "selectSets" => select_sets,
    "detectorSets" => detector_sets,
    "createLabSession" => create_session,
    "recordTurn" => record_turn,
    "stateFailure" => state_failure,
    "finishTask" => finish_task,
    "decodeTrace" => decode,
    "summarizeTrace" => summarize,
    "checkBudget" => check_budget,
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

fn create_session<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<Session>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn record_turn<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let (slot, event, now) = (held(cx, 0)?, request(cx, 1)?, number(cx, 2)?);
    with_recorder(cx, slot, |recorder| recorder.record_turn(event, now)).map(|()| cx.undefined())
}

fn state_failure<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsBoolean> {
    let (slot, id, cause) = (held(cx, 0)?, cx.argument(1)?, Failure::parse(&text(cx, 2)?));
    with_utf16(cx, id, |cx, id| with_recorder(cx, slot, |recorder| recorder.state_failure(id, cause)))?;
    Ok(cx.boolean(cause.is_some()))
}

fn finish_task<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let score = request::<TaskResult>(cx, 5)?.score().or_else(|error| cx.throw_range_error(error))?;
    let session = if cx.len() > 6 { held::<RefCell<Session>>(cx, 6)? } else { &RefCell::default() };
    let mut session =
        session.try_borrow_mut().or_else(|_| cx.throw_type_error("A session takes one task at a time"))?;
    let trace = Trace { score, ..finished_trace(cx, &mut session)? };
    respond(cx, trace)
}

fn decoded(cx: Cx<'_, '_>, index: usize) -> NeonResult<Result<Decoded, Issue>> {
    Ok(wire::line::decode(&text(cx, index)?, Decoder(catalog(cx).everything())))
}

fn decode<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let decoding = match decoded(cx, 0)? {
        Ok(Decoded { normalized: false, .. }) => Decoding::Unchanged,
        Ok(Decoded { trace, .. }) => Decoding::Normalized { trace: Box::new(trace) },
        Err(code) => Decoding::Refused { code },
    };
    respond(cx, decoding)
}

fn priced(trace: Trace) -> Task {
    Task::from(trace).priced(&Default::default())
}

/// A trace that must be sound, with list prices where it has none.
fn trace(cx: Cx<'_, '_>, index: usize) -> NeonResult<Trace> {
    let refuse = |cx: Cx<'_, '_>, issue| cx.throw_type_error(format!("The trace is refused: {issue}"));
    decoded(cx, index)?.map(|decoded| priced(decoded.trace).trace).or_else(|issue| refuse(cx, issue))
}

fn summarize<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let trace = trace(cx, 0)?;
    respond(cx, EvalSummary::of(&trace))
}

fn check_budget<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let budget = Budget::new(&request(cx, 1)?).or_else(|error| cx.throw_type_error(error.to_string()))?;
    let trace = trace(cx, 0)?;
    respond(cx, budget.check(&trace.into()))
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
    match AdvisedAnalysis::of(analysis.finish(), &tooltime_report::Context::plain(&catalog(cx))) {
        Ok(figures) => respond(cx, figures),
        Err(error) => cx.throw_range_error(error.to_string()),
    }
}

fn format_analysis<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsString> {
    let FormatRequest { audience, title } = request(cx, 1)?;
    let mut analysis = held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut();
    let text = plain::format(analysis.finish(), audience, title.as_deref(), &catalog(cx));
    Ok(cx.string(text))
}

fn build_guidance<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (settings, mut analysis) = (request(cx, 1)?, held::<RefCell<ListAnalysis>>(cx, 0)?.borrow_mut());
    let core_set: String = request(cx, 2)?;
    match lab::build_guidance(analysis.finish(), &settings, &core_set, &catalog(cx)) {
        Ok(guidance) => respond(cx, guidance),
        Err(refused) if refused.is_out_of_range => cx.throw_range_error(refused.message),
        Err(refused) => cx.throw_type_error(refused.message),
    }
}

fn create_cohort<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<ListCohort>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn add_to_cohort<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let mut cohort = held::<RefCell<ListCohort>>(cx, 0)?.borrow_mut();
    if cohort.item_count == MAX_ITEMS {
        return cx.throw_range_error("compareTraces takes at most 100,000 items a side");
    }
    cohort.add(decoded(cx, 1)?.ok().map(|decoded| decoded.trace));
    Ok(cx.undefined())
}

/// Empties the cohorts, whose size JavaScript's collector can't see.
fn compare<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let (baseline, candidate) =
        (held::<RefCell<ListCohort>>(cx, 0)?.take(), held::<RefCell<ListCohort>>(cx, 1)?.take());
    respond(cx, Compared::new(baseline, candidate))
}
