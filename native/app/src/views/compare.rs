//! Two cohorts, each from a path of its own.

use std::path::Path;

use tooltime_core::compare::{Cohort, Comparison, Sides};
use tooltime_files::scan::STANDARD_INPUT;
use tooltime_report::comparison_words::{NAMES, TITLE};
use tooltime_report::page::{self, PageData};
use tooltime_report::text::comparison;

use super::{Output, named_paths};
use crate::output_file::OutputFile;
use crate::query::{Query, QueryError, TaskSource};
use crate::reader::Reader;

pub fn show(query: &Query, reader: &mut Reader<'_>, html: Option<&Path>) -> Result<Output, QueryError> {
    let paths @ [baseline, candidate] = named_paths(query) else {
        return Err(QueryError::usage("compare needs two paths: the baseline, then the candidate."));
    };
    if baseline == candidate && baseline == Path::new(STANDARD_INPUT) {
        return Err(QueryError::usage("Only one of the cohorts can come from standard input."));
    }
    let page_file = html.map(|path| OutputFile::check(path, paths)).transpose()?;

    let mut read = |name: &str, path: &Path| {
        let (mut cohort, mut data) = (Cohort::default(), PageData::new(reader.context.clone()));
        let earlier_warnings = reader.warnings.len();
        let read = reader.read(&TaskSource::Paths { paths: vec![path.to_owned()] }, &query.filter, |task| {
            cohort.add(&task.trace);
            if page_file.is_some() {
                data.add(&task.trace, &task.words());
            }
        });
        match read {
            Ok(read) => {
                cohort.rejected_trace_count = read.rejected_trace_count;
                data.analysis.rejected_trace_count = read.rejected_trace_count;
                data.skipped_line_count = read.skipped_line_count;
                data.warnings = reader.warnings[earlier_warnings..].to_vec();
            }
            Err(QueryError::NoTasks(why)) => {
                return Err(QueryError::NoTasks(format!("The {name} is empty. {why}")));
            }
            Err(other) => return Err(other),
        }
        Ok((cohort, data))
    };
    let (baseline, baseline_data) = read("baseline", baseline)?;
    let (candidate, candidate_data) = read("candidate", candidate)?;

    let figures = Comparison::new(&baseline, &candidate);
    if let Some(file) = page_file {
        file.write(&page::comparison(
            &figures,
            Sides { baseline: &baseline_data, candidate: &candidate_data },
            Sides { baseline: "first path", candidate: "second path" },
        ))?;
    }
    Ok(Output::new(comparison::document(&figures, TITLE, NAMES), &figures))
}
