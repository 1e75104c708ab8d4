//! The file that `--html` names.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::query::QueryError;
use tooltime_files::scan::{STANDARD_INPUT, expand, is_jsonl};

/// A file that is safe to write.
pub struct OutputFile<'a>(&'a Path);

impl<'a> OutputFile<'a> {
    /// Refuses, before anything is read, a file whose writing could destroy a session or traces.
    pub fn check(path: &'a Path, inputs: &[PathBuf]) -> Result<Self, QueryError> {
        let file = Self(path);
        if is_jsonl(path) || path.canonicalize().is_ok_and(|target| is_jsonl(&target)) {
            Err(file.refusal(".jsonl is for sessions and traces. --html takes a name such as report.html."))
        } else if is_among(path, inputs) {
            Err(file.refusal("it is one of the inputs."))
        } else {
            Ok(file)
        }
    }

    pub fn write(&self, page: &str) -> Result<(), QueryError> {
        fs::write(self.0, page).map_err(|error| self.refusal(error))
    }

    fn refusal(&self, reason: impl Display) -> QueryError {
        QueryError::Usage(format!("Can't write the page to {}: {reason}", self.0.display()))
    }
}

/// Under any name or link. A pipe is never opened, as that could take its content.
fn is_among(path: &Path, inputs: &[PathBuf]) -> bool {
    let handle = |path: &Path| match path.is_file() {
        _ if path == Path::new(STANDARD_INPUT) => Handle::stdin().ok(),
        true => Handle::from_path(path).ok(),
        false => None,
    };
    handle(path).is_some_and(|page| {
        expand(inputs, &mut Vec::new()).iter().filter_map(|input| handle(input)).any(|input| input == page)
    })
}
