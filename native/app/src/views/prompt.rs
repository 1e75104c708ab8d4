//! The guidance that Coach Mode would give.

use serde::Serialize;
use tooltime_core::analyze::Analysis;
use tooltime_core::coach::{self, Guidance, RuleProgress};
use tooltime_report::text::promotion;

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

#[derive(Serialize)]
struct PromptJson<'a> {
    #[serde(flatten)]
    guidance: &'a Guidance,
    standings: &'a [RuleProgress],
}

pub fn show(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut analysis = Analysis::default();
    reader.read(&query.source, &query.filter, |task| analysis.add(&task.trace))?;
    let (selection, thresholds) = (&reader.config.selection, &reader.config.thresholds);
    let guidance = &match &reader.inside_pi {
        Some(pi) => pi.guidance.clone(),
        None => Guidance::build(&analysis, selection, thresholds),
    };
    let standings = &coach::progress(&analysis, selection, thresholds);
    Ok(Output::new(promotion::document(guidance, standings, thresholds), &PromptJson { guidance, standings }))
}
