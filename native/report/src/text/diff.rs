//! The findings that are gained and lost between two selections.

use tooltime_core::analyze::diff::{Change, Diff, Found};
use tooltime_core::model::names::SetId;

use crate::Align::{Left, Right};
use crate::format::{count, counted, duration};
use crate::{Cell, Document, Style};

pub fn document(diff: &Diff) -> Document {
    let listed = |sets: &[SetId]| sets.iter().map(SetId::as_str).collect::<Vec<_>>().join(", ");
    let mut document =
        Document::titled(format!("From {} to {}", listed(&diff.from_sets), listed(&diff.to_sets)));
    document.text(
        Style::Dim,
        format!("{}; each cell has the findings, then their time", counted(diff.task_count, "task")),
    );
    document.gap();
    let heading = ["Code", "From", "To", "Gained", "Lost"].map(|text| Cell::new(Style::Strong, text));
    let mut rows = vec![heading.to_vec()];
    rows.extend(diff.codes.iter().map(|(code, change)| row(Cell::plain(code.as_str()), change)));
    rows.push(row(Cell::new(Style::Strong, "All, overlap counted once"), &diff.total));
    document.table(&[Left, Right, Right, Right, Right], rows);
    document
}

fn row(label: Cell, change: &Change) -> Vec<Cell> {
    let (from, to) = (cell(change.from, Style::Plain), cell(change.to, Style::Plain));
    vec![label, from, to, cell(change.gained, Style::Accent), cell(change.lost, Style::Warning)]
}

fn cell(found: Found, style: Style) -> Cell {
    if found.finding_count == 0 && found.suspected_waste_ms == 0 {
        return Cell::dim("-");
    }
    Cell::new(style, format!("{} · {}", count(found.finding_count), duration(found.suspected_waste_ms)))
}
