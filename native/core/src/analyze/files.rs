//! The file tools' calls added up by file, with what their results cost to keep in the context.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use super::totals::grow;
use crate::model::fingerprint::Digest;
use crate::model::task::Task;
use crate::model::usage::{Usd, add_cost};

/// Past twice this many files, only the costliest keep a row.
const KEPT_FILES: usize = 20_000;

/// Every call that a log gives a file for.
#[derive(Default)]
pub struct FileGroups {
    files: HashMap<Digest, FileRow>,
    pub has_tasks_without_log: bool,
}

/// One file, or a folder that was listed or searched.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileRow {
    pub key: String,
    /// The same without its project's folder.
    #[serde(skip)]
    pub short_path: String,
    pub call_count: u64,
    /// What the results added to the context.
    pub result_tokens: u64,
    /// Those again for each turn that was sent them.
    pub carried_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<Usd>,
}

impl FileGroups {
    pub fn add(&mut self, task: &Task) {
        let text = &task.text;
        self.has_tasks_without_log |= text.calls.is_empty() && !task.calls.is_empty();
        let in_project = |file: Digest| Digest::of((&text.project, file));
        for call in task.known_calls() {
            let Some((file, path)) = text.call(call.sequence).and_then(|it| it.file.as_ref()) else {
                continue;
            };
            let row = self.files.entry(in_project(*file)).or_insert_with(|| {
                let project = Path::new(text.project.as_deref().unwrap_or_default());
                let whole = project.join(path.trim_start_matches("./"));
                let short_path = whole.strip_prefix(project).unwrap_or(&whole).display().to_string();
                FileRow { key: whole.display().to_string(), short_path, ..FileRow::default() }
            });
            row.call_count += 1;
            grow(&mut row.result_tokens, call.tokens.unwrap_or(0));
        }
        for carried in &text.carried {
            let Some(row) = carried.subject.and_then(|file| self.files.get_mut(&in_project(file))) else {
                continue;
            };
            grow(&mut row.carried_tokens, carried.tokens);
            add_cost(&mut row.cost_usd, carried.usd);
        }
        if self.files.len() > 2 * KEPT_FILES {
            let mut all: Vec<_> = self.files.drain().collect();
            all.sort_by(|(_, a), (_, b)| a.rank().cmp(&b.rank()));
            self.files.extend(all.into_iter().take(KEPT_FILES));
        }
    }

    /// The costliest come first.
    pub fn rows(&self) -> Vec<&FileRow> {
        let mut rows: Vec<_> = self.files.values().collect();
        rows.sort_by_key(|row| row.rank());
        rows
    }
}

impl FileRow {
    pub const HEADINGS: &[&str] = &["key", "callCount", "resultTokens", "carriedTokens", "costUsd"];

    fn rank(&self) -> impl Ord + '_ {
        (Reverse((self.cost_usd, self.carried_tokens, self.call_count)), &self.key)
    }

    pub fn sum(short_path: String, rows: &[&Self]) -> Self {
        let mut sum = Self { short_path, ..Self::default() };
        for row in rows {
            sum.call_count += row.call_count;
            grow(&mut sum.result_tokens, row.result_tokens);
            grow(&mut sum.carried_tokens, row.carried_tokens);
            add_cost(&mut sum.cost_usd, row.cost_usd);
        }
        sum
    }
}
