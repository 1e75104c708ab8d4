//! The report: where the time went.

use std::path::Path;

use serde::Serialize;
use tooltime_core::analyze::Analysis;
use tooltime_core::model::count::counted;
use tooltime_core::wire::analysis::FullAnalysis;
use tooltime_report::page::{self, PageData, Words};
use tooltime_report::text::summary::{self, Audience, DEFAULT_TITLE, SlowestCommands};
use tooltime_report::{Document, Style};

use super::{Output, named_paths};
use crate::output_file::OutputFile;
use crate::query::{Query, QueryError};
use crate::reader::{Reader, describe};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportJson<'a> {
    #[serde(flatten)]
    analysis: FullAnalysis<'a>,
    skipped_line_count: u64,
}

pub fn for_people(
    query: &Query,
    reader: &mut Reader<'_>,
    html: Option<&Path>,
    with_commands: bool,
) -> Result<Output, QueryError> {
    let page_file = html.map(|path| OutputFile::check(path, named_paths(query))).transpose()?;
    let (mut data, mut slowest) = (PageData::new(reader.context.clone()), SlowestCommands::default());
    data.with_commands = with_commands;
    reader.keeps_text = true;
    let read = reader.read(&query.source, &query.filter, |task| {
        data.add(&task.trace, &if with_commands { task.words() } else { Words::default() });
        for call in &task.trace.calls {
            task.text.command(call.sequence).into_iter().for_each(|command| slowest.offer(call, command));
        }
    })?;
    data.analysis.rejected_trace_count = read.rejected_trace_count;
    (data.skipped_line_count, data.warnings) = (read.skipped_line_count, reader.warnings.clone());

    let scope = describe(&query.source, &query.filter);
    let title = scope.map_or(DEFAULT_TITLE.to_owned(), |scope| format!("{DEFAULT_TITLE}: {scope}"));
    let mut document = summary::report(&title, &data.analysis, &slowest, &reader.context);
    if read.envelope_count > 0 {
        let envelopes = counted(read.envelope_count, "Remote Export envelope");
        let lack = "no programs, no waiting time, and only its findings";
        document.text(Style::Dim, format!("Read {envelopes}, which hold only the Core v1 view: {lack}."));
    }
    let analysis = FullAnalysis::of(&data.analysis, reader.context.catalog.everything())
        .map_err(|error| QueryError::NoTasks(error.to_string()))?;
    if let Some(file) = page_file {
        file.write(&page::report(&title, &data))?;
    }
    Ok(Output::new(document, &ReportJson { analysis, skipped_line_count: read.skipped_line_count }))
}

/// A model's copy is laid out already, so the document is one block of text that is to be sent as it is.
pub fn for_a_model(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut analysis = Analysis::default();
    reader.read(&query.source, &query.filter, |task| analysis.add(&task.trace))?;
    if analysis.totals.task_count == 0 {
        return Err(QueryError::NoTasks("There are no tasks to analyze.".to_owned()));
    }
    let text = summary::format(&analysis, Audience::Model, None, &reader.context.catalog);
    Ok(Output::new(Document::titled(text), &()))
}
