//! Keeps what was wrong with the files of a scan, and says once what is wrong with many of them.

use std::collections::HashMap;
use std::fmt::Display;

use tooltime_core::model::count::count;

/// This many files with the same problem still get a line each.
const MAX_NAMED: usize = 2;

/// The problems of one scan, in the order in which they were found.
#[derive(Default)]
pub struct Problems(Vec<Problem>);

struct Problem {
    /// What it has in common with the same problem in another file.
    kind: String,
    sentence: String,
}

impl Problems {
    /// For a problem that is put in the same words wherever it is found.
    pub fn add(&mut self, file: &str, what: impl Display) {
        self.add_of_kind(&what.to_string(), file, what);
    }

    pub fn add_of_kind(&mut self, kind: &str, file: &str, what: impl Display) {
        self.0.push(Problem { kind: kind.to_owned(), sentence: format!("{file}: {what}") });
    }

    pub fn one_by_one(&self) -> Vec<String> {
        self.0.iter().map(|problem| problem.sentence.clone()).collect()
    }

    /// The first of many that are alike stands for them all.
    pub fn in_brief(&self) -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        self.0.iter().for_each(|problem| *counts.entry(&problem.kind).or_default() += 1);
        let lines = self.0.iter().filter_map(|Problem { kind, sentence }| {
            if *counts.get(&**kind)? <= MAX_NAMED {
                return Some(sentence.clone());
            }
            let files = count(counts.remove(&**kind)? as u64);
            Some(format!(
                "{files} files have the same problem (report --json lists them), such as {sentence}"
            ))
        });
        lines.collect()
    }
}
