//! The file that `--html` or `--perfetto` names.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::query::QueryError;
use tooltime_files::scan::{STANDARD_INPUT, expand, is_jsonl};

/// What goes into a file, in the words of an error message.
#[derive(Clone, Copy)]
pub struct Content {
    noun: &'static str,
    advice: &'static str,
}

pub const PAGE: Content = Content { noun: "page", advice: "--html takes a name such as report.html." };
pub const PERFETTO: Content =
    Content { noun: "timeline", advice: "--perfetto takes a name such as task.json." };

/// A file that is safe to write.
pub struct OutputFile<'a>(&'a Path, Content);

impl<'a> OutputFile<'a> {
    /// Refuses, before anything is read, a file whose writing could destroy a session or traces.
    pub fn check(content: Content, path: &'a Path, inputs: &[PathBuf]) -> Result<Self, QueryError> {
        let file = Self(path, content);
        if is_jsonl(path) || path.canonicalize().is_ok_and(|target| is_jsonl(&target)) {
            Err(file.refusal(format!(".jsonl is for sessions and traces. {}", content.advice)))
        } else if is_among(path, inputs) {
            Err(file.refusal("it is one of the inputs."))
        } else {
            Ok(file)
        }
    }

    pub fn write(&self, text: &str) -> Result<(), QueryError> {
        fs::write(self.0, text).map_err(|error| self.refusal(error))
    }

    fn refusal(&self, reason: impl Display) -> QueryError {
        QueryError::Usage(format!("Can't write the {} to {}: {reason}", self.1.noun, self.0.display()))
    }
}

/// Under any name or link. A pipe is never opened, as that could take its content.
fn is_among(path: &Path, inputs: &[PathBuf]) -> bool {
    let handle = |path: &Path| match path.is_file() {
        _ if path == Path::new(STANDARD_INPUT) => Handle::stdin().ok(),
        true => Handle::from_path(path).ok(),
        false => None,
    };
    handle(path).is_some_and(|output| {
        expand(inputs, &mut Default::default())
            .iter()
            .filter_map(|input| handle(input))
            .any(|input| input == output)
    })
}
