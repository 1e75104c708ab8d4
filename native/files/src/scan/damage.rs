//! Counts what could not be read in a file, and says where it began.

use std::io;

use serde_json::Deserializer;
use serde_json::value::RawValue;
use tooltime_core::model::count::counted;
use tooltime_core::wire::Issue;

use super::ScanSummary;
use crate::formats::{Line, LogReader};
use crate::lines::Chunk;

/// What could not be read in one file.
#[derive(Default)]
pub struct Damage {
    skipped_count: u64,
    has_just_skipped: bool,
    first_skipped: Option<(u64, &'static str)>,
    rejected_count: u64,
    first_rejected: Option<(u64, Issue)>,
    error: Option<io::Error>,
    /// What the agent itself left out of the file.
    pub omission: Option<&'static str>,
}

impl Damage {
    /// `read` says whether it could make sense of a line.
    pub fn read_lines(
        &mut self,
        chunk: io::Result<Chunk>,
        mut read: impl FnMut(&mut Self, u64, &str) -> bool,
    ) {
        let chunk = match chunk {
            Ok(chunk) => chunk,
            Err(error) => return self.error = Some(error),
        };
        for (number, line) in chunk.lines() {
            let cause = match line {
                Some(line) if read(self, number, &line) => continue,
                Some(line) if read_joined(&line, |record| read(self, number, record)) => continue,
                Some(_) => "not one whole JSON record",
                None => "longer than 32 MiB",
            };
            (self.skipped_count, self.has_just_skipped) = (self.skipped_count + 1, true);
            self.first_skipped.get_or_insert((number, cause));
        }
    }

    /// Hands each line to the reader of its log, and tells that reader of those that are lost.
    pub fn read_log(&mut self, chunk: io::Result<Chunk>, reader: &mut dyn LogReader) {
        self.read_lines(chunk, |damage, _, line| {
            if std::mem::take(&mut damage.has_just_skipped) {
                reader.add_damage();
            }
            reader.add_line(line) != Line::Damaged
        });
    }

    pub fn reject(&mut self, line_number: u64, issue: Issue) {
        self.rejected_count += 1;
        self.first_rejected.get_or_insert((line_number, issue));
    }

    pub fn merge(&mut self, later: Self) {
        self.skipped_count += later.skipped_count;
        self.rejected_count += later.rejected_count;
        self.first_skipped = self.first_skipped.or(later.first_skipped);
        self.first_rejected = self.first_rejected.or(later.first_rejected);
        self.error = self.error.take().or(later.error);
        self.omission = self.omission.or(later.omission);
    }

    pub fn report(&self, name: &str, summary: &mut ScanSummary) {
        summary.skipped_line_count += self.skipped_count;
        summary.rejected_trace_count += self.rejected_count;
        let (skipped, rejected) =
            (counted(self.skipped_count, "damaged line"), counted(self.rejected_count, "trace"));
        let problems = &mut summary.problems;
        if let Some((line, cause)) = self.first_skipped {
            problems.add_of_kind(cause, name, format!("skipped {skipped}, first at line {line} ({cause})"));
        }
        if let Some((line, issue)) = self.first_rejected {
            problems.add_of_kind(
                "rejected",
                name,
                format!("rejected {rejected}, first at line {line} ({issue})"),
            );
        }
        self.error.iter().for_each(|error| problems.add(name, error));
        self.omission.iter().for_each(|omission| problems.add(name, omission));
    }
}

/// Reads a line that is several whole records, as when a file with no last newline is added to, or joined by `cat`.
fn read_joined(line: &str, mut read: impl FnMut(&str) -> bool) -> bool {
    let records = || Deserializer::from_str(line).into_iter::<&RawValue>();
    let is_joined = records().nth(1).is_some() && records().all(|record| record.is_ok());
    is_joined && records().flatten().filter(|record| !read(record.get())).count() == 0
}
