//! The report: where the money and the time went, and what would have saved some.

use serde::Serialize;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::groups::Grouping;
use tooltime_core::analyze::slowest::SlowestCommands;
use tooltime_core::model::count::counted;
use tooltime_files::formats::Details;
use tooltime_report::page::{self, PageData};
use tooltime_report::text::advice;
use tooltime_report::text::plain::{self, Audience};
use tooltime_report::text::summary::{DEFAULT_TITLE, Report};
use tooltime_report::{Document, Style, overview};

use super::gates::BudgetGate;
use super::groups::{Groups, Rows};
use super::{Output, named_paths};
use crate::filter::{describe, describe_without_names, titled};
use crate::lab::AdvisedAnalysis;
use crate::output_file::{OutputFile, PAGE};
use crate::query::{Query, QueryError, ReportOptions};
use crate::reader::Reader;
use crate::when::{self, Edge};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportJson<'a> {
    #[serde(flatten)]
    analysis: AdvisedAnalysis<'a>,
    skipped_line_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Rows<'a>>,
    #[serde(flatten)]
    gate: Option<&'a BudgetGate>,
}

pub fn for_people(
    query: &Query,
    reader: &mut Reader<'_>,
    options: &ReportOptions,
) -> Result<Output, QueryError> {
    let page_file =
        options.html.as_deref().map(|path| OutputFile::check(PAGE, path, named_paths(query))).transpose()?;
    let mut gate = options.budget.as_deref().map(BudgetGate::new).transpose()?;
    let mut groups = options.by.map(|by| Groups::new(by, &reader.context));
    let with_commands = options.with_commands == Some(true);
    let (mut data, mut slowest) =
        (PageData::new(reader.context.clone(), with_commands), SlowestCommands::default());

    let details =
        Details { carried: matches!(options.by, Some(Grouping::File | Grouping::Command)), ..Details::TEXT };
    let read = reader.read(&query.source, &query.filter, details, |task| {
        if page_file.is_some() {
            data.add(&task);
        } else {
            data.analysis.add(&task);
        }
        groups.iter_mut().for_each(|groups| groups.add(&task));
        gate.iter_mut().for_each(|gate| gate.add(&task));
        slowest.add(&task);
    })?;
    data.analysis.rejected_trace_count = read.rejected_trace_count;
    (data.skipped_line_count, data.warnings) = (read.skipped_line_count, reader.warnings.clone());

    reader.warnings.extend(groups.iter().filter_map(Groups::warning));

    let scope = describe(&query.source, &query.filter);
    if read.envelope_count > 0 {
        let envelopes = counted(read.envelope_count, "Remote Export envelope");
        let lack = "no programs, no waiting time, and only its findings";
        let hold = if read.envelope_count == 1 { "holds" } else { "hold" };
        data.notes.push(format!("Read {envelopes}, which {hold} only the Core v1 view: {lack}."));
    }
    let analysis = AdvisedAnalysis::of(&data.analysis, &reader.context)
        .map_err(|error| QueryError::NoTasks(error.to_string()))?;
    let mut document = match (&groups, options.by) {
        (Some(groups), Some(by)) => {
            let mut document =
                groups.document(&titled(&format!("{DEFAULT_TITLE} by {by}"), scope.clone()), options.limit);
            data.notes
                .iter()
                .cloned()
                .chain(overview::money::list_prices(&data.analysis))
                .chain(overview::money::no_prices(&data.analysis))
                .for_each(|note| document.text(Style::Dim, note));
            document
        }
        _ => {
            let title = &titled(DEFAULT_TITLE, scope.clone());
            let (advice, notes) = (&analysis.advice, &data.notes);
            Report { title, analysis: &data.analysis, advice, slowest: &slowest, notes }
                .document(&reader.context)
        }
    };
    if options.by == Some(Grouping::Project) && query.source.widened().is_some() {
        document.text(Style::Dim, "Add --all to see every project.");
    }
    if let Some(file) = page_file {
        let scope = if with_commands { scope } else { describe_without_names(&query.source, &query.filter) };
        file.write(&page::report(&titled(DEFAULT_TITLE, scope), &data))?;
    }
    // There can be very many groups, and people see only a few.
    let all_groups = groups.as_ref().filter(|_| reader.asker.is_a_program);
    let json = ReportJson {
        analysis,
        skipped_line_count: read.skipped_line_count,
        groups: all_groups.map(Groups::rows),
        gate: gate.as_ref(),
    };
    let output = Output::new(document, &json);
    Ok(Output {
        csv: all_groups.map(Groups::csv),
        gate: gate.map(|gate| gate.result(&reader.lacks)).unwrap_or_default(),
        ..output
    })
}

pub fn advice(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut analysis = Analysis::default();
    reader.read(&query.source, &query.filter, Details::TEXT, |task| analysis.add(&task))?;
    let list = overview::advice(&analysis, &reader.context);
    let title = titled("What would have saved most", describe(&query.source, &query.filter));
    Ok(Output::new(advice::document(&title, &list, &analysis), &list))
}

pub fn today(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let midnight = when::parse("since", "today", Edge::Start)?;
    let (mut all, mut today) = (Analysis::default(), Analysis::default());
    reader.read(&query.source, &query.filter, Details::default(), |task| {
        all.add(&task);
        if task.completed_at >= midnight {
            today.add(&task);
        }
    })?;
    Ok(Output::new(advice::today(&today, &overview::advice(&all, &reader.context)), &()))
}

/// A model's copy is laid out already, so the document is one block of text that is to be sent as it is.
pub fn for_a_model(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut analysis = Analysis::default();
    reader.read(&query.source, &query.filter, Details::default(), |task| analysis.add(&task))?;
    if analysis.totals.task_count == 0 {
        return Err(QueryError::NoTasks("There are no tasks to analyze.".to_owned()));
    }
    let text = plain::format(&analysis, Audience::Model, None, &reader.context.catalog);
    Ok(Output::new(Document::titled(text), &()))
}
