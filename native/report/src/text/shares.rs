//! The rows that divide the money and the time. They go in one table, so that all their numbers and bars line up.

use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::breakdown::{Breakdown, Share};

use super::shorten::beginning;
use crate::Align::{Left, Right, Whole};
use crate::format::{count, counted, duration};
use crate::overview::money::amount;
use crate::{Cell, Document, Style};

const LABEL_COLUMNS: usize = 26;
const DETAIL_COLUMNS: usize = 26;

/// A table that is being written. Each row has a label, an amount, a share, a bar and a detail.
#[derive(Default)]
pub(super) struct Shares {
    rows: Vec<Vec<Cell>>,
    /// The index of the latest heading, if it names a command.
    command_at: Option<usize>,
}

impl Shares {
    /// Begins a section. `command` is what opens it.
    pub fn heading(&mut self, title: &str, command: &str) {
        let gaps = ["", "", ""].map(Cell::plain);
        self.rows.extend([
            vec![],
            [Cell::new(Style::Strong, title)]
                .into_iter()
                .chain(gaps)
                .chain([Cell::new(Style::Accent, command)])
                .collect(),
        ]);
        self.command_at = (!command.is_empty()).then(|| self.rows.len() - 1);
    }

    /// A folded row takes the command from its heading, in place of its own detail.
    fn move_command_to_last_row(&mut self) {
        let command = self.command_at.take().and_then(|at| self.rows[at].pop());
        if let Some((command, detail)) = command.zip(self.rows.last_mut().and_then(|row| row.last_mut())) {
            *detail = command;
        }
    }

    fn row(
        &mut self,
        depth: usize,
        label: &str,
        figures: [String; 2],
        (part, whole): (u64, u64),
        detail: &str,
    ) {
        let [amount, percent] = figures;
        self.rows.push(vec![
            Cell::plain("  ".repeat(depth) + &beginning(label, LABEL_COLUMNS + 2 - 2 * depth)),
            Cell::plain(amount),
            Cell::dim(percent),
            Cell::bar(if depth > 1 { Style::Dim } else { Style::Accent }, 0, part, whole),
            Cell::dim(detail),
        ]);
    }

    pub fn item(&mut self, depth: usize, item: &Item, bill: &Bill, detail: &str) {
        self.row(
            depth,
            &item.label,
            [amount(item, bill), item.percent_text()],
            (item.size, bill.total.size),
            detail,
        );
        if item.is_folded {
            self.move_command_to_last_row();
        }
    }

    /// A part that overlaps the rows above it.
    pub fn aside(&mut self, item: &Item, bill: &Bill) {
        let texts = ["  (left by earlier tasks)".to_owned(), amount(item, bill), item.percent_text()];
        self.rows.push(texts.map(Cell::dim).to_vec());
    }

    /// The bill by source, in so many rows. A model is shown no names of tools.
    pub fn money(&mut self, bill: &Bill, limit: usize, command: &str, has_names: bool) {
        self.heading(if bill.has_prices { "Where the money went" } else { "Where the tokens went" }, command);
        for item in Item::at_most(limit, bill.by_source.clone()) {
            self.item(1, &item, bill, &if has_names { largest_parts(&item) } else { String::new() });
        }
    }

    pub fn models(&mut self, models: Vec<Item>, bill: &Bill, command: &str) {
        self.heading("By model", command);
        for item in models {
            let turns = item.turns.clone().unwrap_or_default();
            self.item(
                1,
                &item,
                bill,
                &format!("{} in {}", duration(turns.model_ms), counted(turns.turn_count, "turn")),
            );
        }
    }

    /// `has_parts` adds what the model's time went on, which is an estimate.
    pub fn time(&mut self, breakdown: &Breakdown, command: &str, has_parts: bool) {
        self.heading("Where the time went", command);
        let mut add = |depth, row: &Share, about: &str, detail: String| {
            let figures = [format!("{about}{}", duration(row.ms)), row.percent_text()];
            self.row(depth, &row.label, figures, (row.active_ms, breakdown.active_ms), &detail);
            if row.is_folded {
                self.move_command_to_last_row();
            }
        };
        if let Some(model) = &breakdown.model {
            let thinking =
                model.rows.iter().find(|row| row.label == "Thinking" && row.percent > 0 && !has_parts);
            let thinking =
                thinking.map(|row| format!(", ~{} thinking", row.percent_text())).unwrap_or_default();
            add(1, &model.total, "", counts(&model.total) + &thinking);
            model.rows.iter().filter(|_| has_parts).for_each(|row| add(2, row, "~", String::new()));
        }
        add(1, &breakdown.tools.total, "", counts(&breakdown.tools.total));
        breakdown.tools.rows.iter().for_each(|row| add(2, row, "", counts(row)));
        breakdown
            .rest
            .iter()
            .filter(|row| has_parts || row.percent > 0)
            .for_each(|row| add(1, row, "", String::new()));
    }

    pub fn add_to(self, document: &mut Document) {
        document.table(&[Whole, Right, Right, Left, Whole], self.rows);
    }
}

/// As many as fit, such as `read 21%, git diff 9%`.
fn largest_parts(item: &Item) -> String {
    let parts = item.parts.iter().filter(|part| part.percent > 0);
    let mut parts =
        parts.map(|part| format!("{} {}", beginning(&part.label, DETAIL_COLUMNS - 5), part.percent_text()));
    let mut text = parts.next().unwrap_or_default();
    for part in parts {
        if text.len() + part.len() + 2 > DETAIL_COLUMNS {
            break;
        }
        text += &format!(", {part}");
    }
    text
}

fn counts(row: &Share) -> String {
    match (row.calls, row.turn_count) {
        (Some(calls), _) if calls.failure_count > 0 => {
            format!("{}, {} failed", counted(calls.call_count, "call"), count(calls.failure_count))
        }
        (Some(calls), _) => counted(calls.call_count, "call"),
        (_, turns) => turns.map(|turns| counted(turns, "turn")).unwrap_or_default(),
    }
}
