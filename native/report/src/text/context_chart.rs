//! The size of a task's context turn by turn, in two lines.

use tooltime_core::analyze::context_curve::{Column, Outline, columns};
use tooltime_core::model::task::Task;

use crate::Align::Whole;
use crate::overview::money::context_outline;
use crate::{Cell, Document, Style};

const COLUMNS: usize = 60;
const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MARKS: [(char, &str); 3] = [('c', "compacted"), ('m', "cache missed"), ('+', "past a price step")];

pub(super) fn add(document: &mut Document, task: &Task) {
    let Some(outline) = Outline::of(task) else { return };
    let (size, growth) = context_outline(&outline);
    document.heading(format!("Context: {size}"));
    let Some(growth) = growth else { return };
    document.indented(2, Style::Dim, growth);

    let (drawn, largest) = (columns(task, COLUMNS), outline.largest_tokens);
    let height = |column: &Column| {
        BLOCKS[((column.tokens as f64 / largest as f64 * 8.0).ceil() as usize).clamp(1, 8) - 1]
    };
    let marks: String = drawn.iter().map(|column| mark(column).unwrap_or(' ')).collect();
    let line = |style, text: &str| vec![Cell::new(style, format!("  {}", text.trim_end()))];
    let mut rows = vec![line(Style::Accent, &drawn.iter().map(height).collect::<String>())];
    let key: Vec<_> = MARKS
        .iter()
        .filter(|(mark, _)| marks.contains(*mark))
        .map(|(mark, words)| format!("{mark} {words}"))
        .collect();
    if !key.is_empty() {
        rows.extend([line(Style::Warning, &marks), line(Style::Dim, &key.join(", "))]);
    }
    document.table(&[Whole], rows);
}

fn mark(column: &Column) -> Option<char> {
    let holds = [column.follows_compaction, column.has_miss, column.above_tokens.is_some()];
    MARKS.iter().zip(holds).find_map(|(&(mark, _), holds)| holds.then_some(mark))
}
