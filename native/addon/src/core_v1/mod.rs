//! Core v1's hot calls. A naive binding is slower than plain JavaScript, so these have forms of their own.

mod analysis;
pub mod recorder;
mod tape;

use neon::prelude::*;
use serde_json::json;
use tooltime_core::analyze::groups::Grouping;
use tooltime_core::classify::MAX_PROMPT_CHARS;
use tooltime_core::classify::agents::CORE_V1;
use tooltime_core::classify::excerpt::{HEAD_CHARS, MAX_CONTENT_ITEMS, TAIL_CHARS};
use tooltime_core::classify::input::{BUDGET, INSPECTED_KEYS};
use tooltime_core::model::trace::{MAX_CALLS, MAX_FINDINGS, MAX_RULE_IDS};
use tooltime_core::wire::line;

use crate::crossing::{Cx, guarded, respond};

pub fn export(cx: &mut ModuleContext<'_>) -> NeonResult<()> {
    cx.export_function("constants", |mut cx| guarded(&mut cx, constants))?;
    analysis::export(cx)?;
    recorder::export(cx)
}

/// The words and limits that JavaScript's side of each crossing works with.
fn constants<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsValue> {
    let constants = json!({
        "words": *tape::WORDS,
        "traceKeys": line::keys(),
        "caps": { "calls": MAX_CALLS, "findings": MAX_FINDINGS, "ruleIds": MAX_RULE_IDS },
        "input": { "inspectedKeys": INSPECTED_KEYS, "budget": BUDGET },
        "result": { "headChars": HEAD_CHARS, "tailChars": TAIL_CHARS, "items": MAX_CONTENT_ITEMS, "longestEmptyChars": CORE_V1.empty_results.iter().map(|text| text.len()).max() },
        "agents": tooltime_app::agent_words(),
        "groupings": Grouping::WORDS,
        "promptChars": MAX_PROMPT_CHARS,
    });
    respond(cx, constants)
}
