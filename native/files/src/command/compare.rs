//! `pi-tooltime compare`.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use jiff::tz::TimeZone;
use tooltime_core::compare::{Cohort, Comparison, NAMES, Sides, TITLE};
use tooltime_core::page::{self, Digest};

use super::{Failure, Output, PageFile, Reader};
use crate::scan::STANDARD_INPUT;

pub(super) fn run(reader: &mut Reader<'_>, html: Option<&Path>) -> Result<Output, Failure> {
    let wrong_call = |reason: &str| Err(Failure::WrongCall(reason.to_owned()));
    let [baseline, candidate] = reader.paths() else {
        return wrong_call("compare needs two paths: the baseline, then the candidate.");
    };
    if baseline == candidate && baseline == Path::new(STANDARD_INPUT) {
        return wrong_call("Only one of the cohorts can come from standard input.");
    }
    let page_file = html.map(|path| PageFile::check(path, reader.paths())).transpose()?;

    let mut read = |name: &str, path: &Path| {
        let (mut cohort, mut digest) = (Cohort::default(), Digest::new(TimeZone::system()));
        let read = reader.read_paths(vec![path.to_owned()], |task| {
            cohort.add(&task.trace);
            if page_file.is_some() {
                digest.add(&task.trace);
            }
            Continue(())
        });
        match read {
            Ok(read) => cohort.rejected_trace_count = read.rejected_trace_count,
            Err(Failure::NothingUsable(why)) => {
                return Err(Failure::NothingUsable(format!("The {name} is empty. {why}")));
            }
            Err(other) => return Err(other),
        }
        Ok((cohort, digest))
    };
    let (baseline, baseline_digest) = read("baseline", baseline)?;
    let (candidate, candidate_digest) = read("candidate", candidate)?;

    let comparison = Comparison::new(&baseline, &candidate);
    if let Some(file) = page_file {
        file.write(&page::comparison(
            &comparison,
            Sides { baseline: &baseline_digest, candidate: &candidate_digest },
        ))?;
    }
    Ok(Output::new(comparison.document(TITLE, NAMES), &comparison))
}
