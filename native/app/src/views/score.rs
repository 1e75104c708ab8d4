//! A selection's findings, held against labels.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::Continue;
use std::path::Path;

use serde::Serialize;
use tooltime_core::analyze::score::{Disagreement, Label, LoggedCall, Score, Tally};
use tooltime_core::detect::detect;
use tooltime_core::model::count::counted;
use tooltime_core::model::names::{Code, SetId};
use tooltime_files::labels;
use tooltime_report::text;

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::{Reader, has_only_traces};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ScoreJson<'a> {
    detector_sets: &'a [SetId],
    task_count: u64,
    label_count: u64,
    total: Tally,
    codes: &'a BTreeMap<Code, Tally>,
    disagreements: &'a [Disagreement],
    unmatched_label_count: usize,
    unmatched_labels: &'a [&'a Label],
}

pub fn show(query: &Query, reader: &mut Reader<'_>, label_file: &Path) -> Result<Output, QueryError> {
    let labels = labels::read(label_file).map_err(QueryError::Usage)?;
    let codes: BTreeSet<_> = labels.iter().filter_map(|label| label.code.as_ref()).collect();
    for code in codes.into_iter().filter(|code| reader.context.catalog.detector(code).is_none()) {
        reader.warnings.push(format!("Some labels name the code {code}, which no detector has."));
    }

    let (mut score, selection) = (Score::new(labels), reader.config.selection.clone());
    let mut faults = BTreeSet::new();

    // The timeline has every call of a task, where its trace would keep only the first few hundred.
    let read = reader.read_timelines(&query.source, &query.filter, true, |timeline, text| {
        let detection = detect(timeline, &selection);
        faults.extend(detection.faults.iter().map(ToString::to_string));
        let calls = (1..).zip(&text.calls).map(|(sequence, call)| LoggedCall {
            sequence,
            id: call.call_id.as_deref(),
            command: &call.label,
        });
        score.add(&timeline.header.session_id, &detection.findings, calls);
        Continue(())
    })?;
    reader.warn_of_traces(&read, true);
    reader.warnings.extend(faults);
    if has_only_traces(&read) {
        return Err(QueryError::NoTasks("score needs session files: a trace keeps no call ids".to_owned()));
    }
    if let ambiguous @ [first, ..] = &score.ambiguous()[..] {
        reader.warnings.push(format!(
            "{} matched several calls and counted for each, first {:.80?}. A sessionId narrows a label.",
            counted(ambiguous.len() as u64, "label"),
            first.call_id,
        ));
    }

    let (sets, unmatched) = (selection.ids(), score.unmatched());
    if reader.asker.is_a_program && !unmatched.is_empty() {
        reader.warnings.push(format!("{} matched no call.", counted(unmatched.len() as u64, "label")));
    }
    let json = ScoreJson {
        detector_sets: &sets,
        task_count: score.task_count,
        label_count: score.label_count(),
        total: score.total,
        codes: &score.codes,
        disagreements: &score.disagreements,
        unmatched_label_count: unmatched.len(),
        unmatched_labels: &unmatched,
    };
    Ok(Output::new(text::score::document(&score, &selection), &json))
}
