//! Cohorts, and their comparison.

use std::cell::RefCell;

use neon::prelude::*;
use serde::Serialize;
use tooltime_core::analyze::MAX_ITEMS;
use tooltime_core::compare::{Cohort, Comparison};

use crate::analysis::decoded;
use crate::crossing::{Boxed, Call, Held, export, held, to_json};

export! {
    "createCohort" => create,
    "addToCohort" => add,
    "compare" => compare,
}

fn create<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, Boxed<RefCell<Cohort>>> {
    Ok(cx.boxed(Held(RefCell::default())))
}

fn add<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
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
fn compare<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    #[derive(Serialize)]
    struct Json {
        text: String,
        comparison: Comparison,
    }

    let (baseline, candidate) =
        (held::<RefCell<Cohort>>(cx, 0)?.take(), held::<RefCell<Cohort>>(cx, 1)?.take());
    let comparison = Comparison::new(&baseline, &candidate);
    to_json(cx, &Json { text: comparison.format(), comparison })
}
