//! The costliest findings, one by one.

use tooltime_core::detect::DetectorKind;
use tooltime_report::text::detectors::unknown_code;
use tooltime_report::text::findings::{CallWords, CostliestFindings, DEFAULT_LIMIT};

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

pub fn show(
    query: &Query,
    reader: &mut Reader<'_>,
    limit: Option<usize>,
    code: Option<&str>,
) -> Result<Output, QueryError> {
    if let Some(code) = code {
        let catalog = &reader.context.catalog;
        let detector =
            catalog.detector(code).ok_or_else(|| QueryError::Usage(unknown_code(catalog, code)))?;
        if detector.kind == DetectorKind::Overhead {
            return Err(QueryError::Usage(format!(
                "{code} finds overheads, not findings. The report adds them up."
            )));
        }
    }
    let mut costliest = CostliestFindings::new(limit.unwrap_or(DEFAULT_LIMIT), code);
    reader.keeps_text = true;
    reader.read(&query.source, &query.filter, |task| {
        costliest.add(&task.trace, task.text.project.as_deref(), |sequence| CallWords {
            call_id: task.text.call(sequence).and_then(|call| call.call_id.as_deref()),
            command: task.text.command(sequence),
        });
    })?;
    costliest.rank();
    let output = Output::new(costliest.document(&reader.context), &costliest.json(&reader.context));
    Ok(Output { csv: Some(costliest.csv()), ..output })
}
