//! One task, call by call.

use tooltime_report::Document;
use tooltime_report::text::timeline;

use super::Output;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

/// The last task of the session that asks, or else the last of any.
pub fn last(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let own_session = reader.inside_pi.as_ref().map(|pi| pi.session_id.clone());
    let (mut last, mut last_own) = (None, None);
    reader.read(&query.source, &query.filter, |task| {
        let is_own = own_session.as_ref() == Some(&task.trace.session_id);
        *(if is_own { &mut last_own } else { &mut last }) = Some(task.trace);
    })?;
    let document = last_own.or(last).map(|trace| timeline::document(&trace, &reader.context));
    Ok(Output::new(document.unwrap_or_else(|| Document::titled("No task yet")), &()))
}
