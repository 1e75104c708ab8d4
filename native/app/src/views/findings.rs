//! Every kind of finding and overhead, and the costliest one by one.

use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::top_findings::CostliestFindings;
use tooltime_files::formats::Details;
use tooltime_report::csv;
use tooltime_report::text::detectors::unknown_code;
use tooltime_report::text::findings;

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

const LIMIT_FOR_PEOPLE: usize = 10;

pub fn show(
    query: &Query,
    reader: &mut Reader<'_>,
    limit: Option<usize>,
    code: Option<&str>,
) -> Result<Output, QueryError> {
    if let Some(code) = code {
        let catalog = &reader.context.catalog;
        catalog.detector(code).ok_or_else(|| QueryError::Usage(unknown_code(catalog, code)))?;
    }
    let default_limit = if reader.asker.is_a_program { usize::MAX } else { LIMIT_FOR_PEOPLE };
    let mut costliest = CostliestFindings::new(limit.unwrap_or(default_limit), code);
    let mut analysis = Analysis::default();
    reader.read(&query.source, &query.filter, Details::TEXT, |task| {
        analysis.add(&task);
        costliest.add(&task);
    })?;
    costliest.rank();
    let (headings, rows) = costliest.table();
    let output = Output::new(findings::document(&costliest, &analysis, &reader.context), &costliest.cases);
    Ok(Output { csv: Some(csv::table(&headings, rows)), ..output })
}
