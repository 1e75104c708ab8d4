//! The guidance that Coach Mode would give.

use serde::Serialize;
use tooltime_core::analyze::{Analysis, FindingGroup};
use tooltime_core::coach::{self, Guidance, RuleProgress};
use tooltime_core::model::vocabulary::Confidence;
use tooltime_files::formats::Details;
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
    reader.read(&query.source, &query.filter, Details::default(), |task| analysis.add(&task))?;
    let (selection, thresholds) = (&reader.config.selection, &reader.config.thresholds);
    let guidance = &match &reader.asker.inside_pi {
        Some(pi) => pi.guidance.clone(),
        None => Guidance::build(&analysis, selection, thresholds),
    };
    let standings = &coach::progress(&analysis, selection, thresholds);
    let uncounted = high_count(analysis.findings()) - high_count(&analysis.evidence(selection));
    let document = promotion::document(guidance, standings, thresholds, uncounted);
    Ok(Output::new(document, &PromptJson { guidance, standings }))
}

fn high_count<'a>(groups: impl IntoIterator<Item = &'a FindingGroup>) -> u64 {
    let high = groups.into_iter().filter(|group| group.confidence == Confidence::High);
    high.map(|group| group.occurrence_count).sum()
}
