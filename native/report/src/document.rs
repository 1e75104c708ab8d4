//! A report that has its content but not yet its width.
//!
//! Pi's session files hold these as JSON, in `pi-tooltime-report` entries: add to the format, never change it.

use serde::{Deserialize, Serialize};

use tooltime_core::model::vocabulary::vocabulary;

vocabulary! {
    /// A role; the terminal or Pi's theme picks the colour.
    Style { Plain = "plain", Strong = "strong", Dim = "dim", Accent = "accent", Warning = "warning" }
}

vocabulary! {
    /// How a column holds its text.
    Align {
        Left = "left",
        Right = "right",
        /// On the left, and cut only when no other column remains.
        Whole = "whole",
        /// On the left, going on over further lines. A table has one such column at most.
        Wrap = "wrap",
    }
}

/// A report with no width yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Document(pub Vec<Block>);

/// A paragraph, a table, or the gap between two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Block {
    Gap,
    /// Wrapped to the width.
    Text {
        text: String,
        style: Style,
        indent: usize,
    },
    /// Where room is short, bars and text give way first, then the columns on the right. An empty row is a gap.
    Table {
        columns: Vec<Align>,
        rows: Vec<Vec<Cell>>,
    },
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(untagged)]
pub enum Cell {
    Text {
        text: String,
        style: Style,
    },
    /// Filled between two fractions of its column.
    Bar {
        from: f64,
        to: f64,
        style: Style,
    },
}

impl Cell {
    pub fn new(style: Style, text: impl Into<String>) -> Self {
        Self::Text { text: text.into(), style }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(Style::Plain, text)
    }

    pub fn dim(text: impl Into<String>) -> Self {
        Self::new(Style::Dim, text)
    }

    pub fn bar(style: Style, from: u64, to: u64, whole: u64) -> Self {
        let fraction = |part: u64| part as f64 / whole.max(1) as f64;
        Self::Bar { from: fraction(from), to: fraction(to), style }
    }
}

impl Document {
    pub fn titled(title: impl Into<String>) -> Self {
        let mut document = Self::default();
        document.text(Style::Strong, title);
        document
    }

    pub fn gap(&mut self) {
        self.0.push(Block::Gap);
    }

    pub fn text(&mut self, style: Style, text: impl Into<String>) {
        self.indented(0, style, text);
    }

    pub fn indented(&mut self, indent: usize, style: Style, text: impl Into<String>) {
        self.0.push(Block::Text { text: text.into(), style, indent });
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.gap();
        self.text(Style::Strong, text);
    }

    pub fn table(&mut self, columns: &[Align], rows: impl IntoIterator<Item = Vec<Cell>>) {
        self.0.push(Block::Table { columns: columns.to_vec(), rows: rows.into_iter().collect() });
    }
}
