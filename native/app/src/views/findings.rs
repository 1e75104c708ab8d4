//! The costliest findings, one by one.

use tooltime_report::text::findings::{CostliestFindings, DEFAULT_LIMIT};

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

pub fn show(query: &Query, reader: &mut Reader<'_>, limit: Option<usize>) -> Result<Output, QueryError> {
    let mut costliest = CostliestFindings::new(limit.unwrap_or(DEFAULT_LIMIT));
    reader.keeps_text = true;
    reader.read(&query.source, &query.filter, |task| {
        costliest.add(&task.trace, |sequence| task.text.command(sequence));
    })?;
    Ok(Output::new(costliest.document(&reader.context), &costliest.json(&reader.context)))
}
