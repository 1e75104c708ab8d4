//! The views of detector sets: what they are, and how two selections differ.

use std::ops::ControlFlow::Continue;

use tooltime_core::analyze::diff::Diff;
use tooltime_core::wire;
use tooltime_report::text;

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::{Reader, has_only_traces};

pub fn list(reader: &Reader<'_>, code: Option<&str>) -> Result<Output, QueryError> {
    let catalog = &reader.context.catalog;
    let document = text::detectors::document(catalog, &reader.config.selection, code);
    Ok(Output::new(document.map_err(QueryError::Usage)?, &wire::detectors::list(catalog, code)))
}

pub fn diff(query: &Query, reader: &mut Reader<'_>, from: &str, to: &str) -> Result<Output, QueryError> {
    let select = |sets| reader.context.catalog.select(&[sets]).map_err(QueryError::usage);
    let mut diff = Diff::new(select(from)?, select(to)?);
    let read = reader.read_timelines(&query.source, &query.filter, false, |timeline, _| {
        diff.add(timeline);
        Continue(())
    })?;
    reader.warn_of_traces(&read, true);
    if has_only_traces(&read) {
        let reason = "diff needs session files: a trace lacks the facts that detectors judge";
        return Err(QueryError::NoTasks(reason.to_owned()));
    }
    Ok(Output::new(text::diff::document(&diff), &diff))
}
