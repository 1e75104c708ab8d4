//! Advice: briefly for the report, and in full.

use tooltime_core::analyze::Analysis;

use super::shorten::beginning;
use crate::Align::{Right, Wrap};
use crate::format::counted;
use crate::overview::{self, ASSUMPTION, WordedAdvice};
use crate::{Cell, Document, Style};

/// The first `limit` pieces. Each is cut at so many columns.
pub fn add_briefly(document: &mut Document, advice: &[WordedAdvice], limit: usize, columns: usize) {
    if advice.is_empty() {
        return;
    }
    let more =
        if advice.len() > limit { format!("{} more", advice.len() - limit) } else { "details".to_owned() };
    document.heading(format!("What would have saved most, by estimate ({more}: advice)"));
    let rows = advice.iter().take(limit).map(|it| {
        vec![
            Cell::new(Style::Accent, format!("  {}", it.saving())),
            Cell::plain(beginning(&it.summary, columns)),
        ]
    });
    document.table(&[Right, Wrap], rows);
}

/// What bare `/tooltime` shows.
pub fn today(today: &Analysis, advice: &[WordedAdvice]) -> Document {
    let mut document = Document::titled(match today.totals.task_count {
        0 => "Tooltime: no task has ended in this project today".to_owned(),
        tasks => format!(
            "Today, in {}: {}",
            counted(tasks, "task"),
            overview::headline(today).replace("The agent", "the agent")
        ),
    });
    add_briefly(&mut document, advice, 1, usize::MAX);
    document.gap();
    document.text(Style::Dim, "/tooltime report says where it went, and /tooltime help lists the commands.");
    document
}

pub fn document(title: &str, advice: &[WordedAdvice], analysis: &Analysis) -> Document {
    let mut document = Document::titled(title);
    overview::money::origin(analysis).into_iter().for_each(|note| document.text(Style::Dim, note));
    if advice.is_empty() && analysis.totals.task_count == 0 {
        document.text(Style::Plain, "No tasks.");
        return document;
    }
    if advice.is_empty() {
        let what = if analysis.totals.cost().is_some() { "enough" } else { "enough time" };
        document.text(Style::Plain, format!("No change would have saved {what} to be worth making."));
        return document;
    }
    for (number, piece) in (1..).zip(advice) {
        document.heading(format!("{number}. {} ({})", piece.saving(), piece.code));
        document.indented(3, Style::Plain, &piece.text);
        if let Some(settings) = &piece.settings {
            document.indented(3, Style::Plain, "Or merge this into Pi's settings.json:");
            let json = serde_json::to_string_pretty(settings).expect("settings are plain data");
            json.lines().for_each(|line| {
                document.indented(5 + line.len() - line.trim_start().len(), Style::Accent, line.trim_start())
            });
        }
        piece
            .evidence
            .iter()
            .for_each(|code| document.indented(3, Style::Dim, format!("The cases: findings --code {code}")));
    }
    document.gap();
    document.text(Style::Dim, ASSUMPTION);
    document
}
