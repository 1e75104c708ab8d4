//! The findings that are gained, lost and changed between two selections.

use tooltime_core::analyze::diff::{Change, Changed, Diff, Found};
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
        format!(
            "{}; each cell has the findings, then their time in tools and the model",
            counted(diff.task_count, "task")
        ),
    );
    document.gap();
    let heading =
        ["Code", "From", "To", "Gained", "Lost", "Changed"].map(|text| Cell::new(Style::Strong, text));
    let mut rows = vec![heading.to_vec()];
    rows.extend(diff.codes.iter().map(|(code, change)| row(Cell::plain(code.as_str()), change)));
    rows.push(row(Cell::new(Style::Strong, "All, overlap counted once"), &diff.total));
    document.table(&[Left, Right, Right, Right, Right, Right], rows);
    document
}

fn row(label: Cell, change: &Change) -> Vec<Cell> {
    let (from, to) = (cell(change.from, Style::Plain), cell(change.to, Style::Plain));
    let changed = match change.changed {
        Changed { finding_count: 0, .. } => Cell::dim("-"),
        Changed { finding_count, from_ms, to_ms } => {
            Cell::plain(format!("{} · {} → {}", count(finding_count), duration(from_ms), duration(to_ms)))
        }
    };
    vec![label, from, to, cell(change.gained, Style::Accent), cell(change.lost, Style::Warning), changed]
}

fn cell(found: Found, style: Style) -> Cell {
    if found.finding_count == 0 {
        return Cell::dim("-");
    }
    Cell::new(style, format!("{} · {}", count(found.finding_count), duration(found.avoidable_ms())))
}
