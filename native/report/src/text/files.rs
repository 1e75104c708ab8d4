//! The table of files.

use tooltime_core::analyze::files::{FileGroups, FileRow};

use crate::Align::{Left, Right};
use crate::format::{count, counted, money, tokens};
use crate::{Cell, Document, Style};

pub fn add_to(document: &mut Document, groups: &FileGroups, limit: usize) {
    let rows = groups.rows();
    let without_log = "A trace holds no paths, so only the tasks that have a log are here.";
    if rows.is_empty() {
        return document.text(
            Style::Plain,
            if groups.has_tasks_without_log { without_log } else { "No file tool was called." },
        );
    }
    let (shown, rest) = rows.split_at(limit.min(rows.len()));
    let all = FileRow::sum("All files".to_owned(), &rows);
    let more = (!rest.is_empty())
        .then(|| FileRow::sum(counted(rest.len() as u64, "more file") + " (--limit)", rest));
    let texts = |row: &FileRow| {
        let path = if row.short_path.is_empty() { "." } else { &row.short_path };
        [
            row.cost_usd.map_or("-".to_owned(), money),
            tokens(row.carried_tokens),
            tokens(row.result_tokens),
            count(row.call_count),
            path.to_owned(),
        ]
    };
    let lines = [(["Cost", "Sent", "Added", "Calls", "File"].map(str::to_owned), Style::Strong)]
        .into_iter()
        .chain(shown.iter().map(|row| (texts(row), Style::Plain)))
        .chain(more.iter().map(|row| (texts(row), Style::Dim)))
        .chain([(texts(&all), Style::Strong)]);
    let first = usize::from(all.cost_usd.is_none());
    document.gap();
    document.table(
        &[Right, Right, Right, Right, Left][first..],
        lines.map(|(texts, style)| texts.map(|text| Cell::new(style, text))[first..].to_vec()),
    );
    document.gap();
    let note = "The file tools' results added so many tokens to the context, which every later turn was sent again, in later tasks too.";
    document.text(
        Style::Dim,
        if groups.has_tasks_without_log { format!("{note} {without_log}") } else { note.to_owned() },
    );
}
