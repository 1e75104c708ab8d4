//! Two cohorts: each from a path of its own, or the tasks on either side of a moment.

use std::path::Path;

use tooltime_core::compare::{Cohort, Comparison, Sides};
use tooltime_core::model::task::Task;
use tooltime_files::formats::Details;
use tooltime_files::scan::{STANDARD_INPUT, ScanSummary, name_of};
use tooltime_report::comparison_words::{NAMES, TITLE};
use tooltime_report::page::{self, PageData};
use tooltime_report::text::comparison;

use super::gates::VerdictGate;
use super::{Output, named_paths};
use crate::filter::{describe, describe_without_names, titled};
use crate::output_file::{OutputFile, PAGE};
use crate::query::{CompareOptions, Query, QueryError, TaskSource};
use crate::reader::Reader;
use crate::when::{self, Edge};

const SPLIT_NAMES: Sides<&str> = Sides { baseline: "Earlier", candidate: "Later" };

/// What one half of the page needs.
struct Side {
    page: Option<PageData>,
    /// Where it came from, in words for the page.
    input: String,
}

/// All that was read for a comparison.
struct Reading {
    figures: Comparison,
    sides: Sides<Side>,
    /// For the page: the damage in an input that both sides share. It has no time, and so no side.
    shared: Option<PageData>,
}

impl Side {
    fn new(input: String, options: &CompareOptions, reader: &Reader<'_>) -> Self {
        let with_commands = options.with_commands == Some(true);
        let page = options.html.as_ref().map(|_| PageData::new(reader.context.clone(), with_commands));
        Self { page, input }
    }

    fn add(&mut self, task: &Task) {
        self.page.iter_mut().for_each(|page| page.add(task));
    }

    fn note_damage(&mut self, read: &ScanSummary, warnings: &[String]) {
        if let Some(page) = &mut self.page {
            page.analysis.rejected_trace_count = read.rejected_trace_count;
            (page.skipped_line_count, page.warnings) = (read.skipped_line_count, warnings.to_vec());
        }
    }
}

pub fn show(query: &Query, reader: &mut Reader<'_>, options: &CompareOptions) -> Result<Output, QueryError> {
    let gate = options.fail_on.as_deref().map(VerdictGate::new).transpose()?;
    let page_file =
        options.html.as_deref().map(|path| OutputFile::check(PAGE, path, named_paths(query))).transpose()?;
    let (reading, title, names) = match &options.split {
        Some(split) => {
            let title = format!("{TITLE}, split at {}", when::point(split));
            (read_split(query, reader, options, split)?, title, SPLIT_NAMES)
        }
        None => {
            let names =
                options.names.as_ref().map_or(NAMES, |[baseline, candidate]| Sides { baseline, candidate });
            (read_paths(query, reader, options)?, TITLE.to_owned(), names)
        }
    };

    let Reading { figures, sides: Sides { baseline, candidate }, shared } = reading;
    if let (Some(file), Some(first), Some(second)) = (page_file, &baseline.page, &candidate.page) {
        let inputs = Sides { baseline: baseline.input.as_str(), candidate: candidate.input.as_str() };
        let scope = if first.with_commands { describe } else { describe_without_names };
        let title = titled(&title, scope(&query.source, &query.filter));
        let sides = Sides { baseline: first, candidate: second };
        file.write(&page::comparison(&figures, &title, names, sides, inputs, shared.as_ref()))?;
    }

    let gate = gate.map(|gate| gate.result(&figures, &reader.lacks, reader.warnings)).unwrap_or_default();
    let title = titled(&title, describe(&query.source, &query.filter));
    Ok(Output { gate, ..Output::new(comparison::document(&figures, &title, names), &figures) })
}

fn details_for(options: &CompareOptions) -> Details {
    Details { text: options.with_commands == Some(true), ..Details::default() }
}

fn read_split(
    query: &Query,
    reader: &mut Reader<'_>,
    options: &CompareOptions,
    split: &str,
) -> Result<Reading, QueryError> {
    let (moment, point) = (when::parse("split", split, Edge::Start)?, when::point(split));
    let mut baseline = Side::new(format!("before {point}"), options, reader);
    let mut candidate = Side::new(format!("from {point} on"), options, reader);
    let mut tasks = Cohort::default();
    let read = reader.read(&query.source, &query.filter, details_for(options), |task| {
        tasks.add(&task);
        if task.completed_at < moment { &mut baseline } else { &mut candidate }.add(&task);
    })?;
    tasks.rejected_trace_count = read.rejected_trace_count;
    let mut shared = Side::new(String::new(), options, reader);
    shared.note_damage(&read, reader.warnings);
    Ok(Reading {
        figures: Comparison::split(&tasks, moment),
        sides: Sides { baseline, candidate },
        shared: shared.page,
    })
}

fn read_paths(
    query: &Query,
    reader: &mut Reader<'_>,
    options: &CompareOptions,
) -> Result<Reading, QueryError> {
    let [baseline, candidate] = named_paths(query) else {
        return Err(QueryError::usage(
            "compare needs two paths, the baseline and then the candidate, or --split WHEN.",
        ));
    };
    if baseline == candidate && baseline == Path::new(STANDARD_INPUT) {
        return Err(QueryError::usage("Only one of the cohorts can come from standard input."));
    }
    let mut read = |name: &str, place: &str, path: &Path| {
        let input = if options.with_commands == Some(true) { name_of(path) } else { place.to_owned() };
        let (mut side, earlier_warnings) = (Side::new(input, options, reader), reader.warnings.len());
        let source = TaskSource::Paths { paths: vec![path.to_owned()] };
        let mut cohort = Cohort::default();
        let read = reader
            .read(&source, &query.filter, details_for(options), |task| {
                cohort.add(&task);
                side.add(&task);
            })
            .map_err(|error| match error {
                QueryError::NoTasks(why) => QueryError::NoTasks(format!("The {name} is empty. {why}")),
                other => other,
            })?;
        side.note_damage(&read, &reader.warnings[earlier_warnings..]);
        cohort.rejected_trace_count = read.rejected_trace_count;
        Ok((side, cohort))
    };
    let (baseline, first) = read("baseline", "first path", baseline)?;
    let (candidate, second) = read("candidate", "second path", candidate)?;
    Ok(Reading {
        figures: Comparison::new(&first, &second),
        sides: Sides { baseline, candidate },
        shared: None,
    })
}
