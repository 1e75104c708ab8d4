//! What one selection of detector sets finds that another doesn't, on the same tasks.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use serde::Serialize;

use super::Align::{Left, Right};
use super::text::{count, counted, duration};
use super::{Cell, Document, Style};
use crate::model::interval::Union;
use crate::model::time::Ms;
use crate::model::trace::{Finding, Trace};
use crate::registry::Selection;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    finding_count: u64,
    suspected_waste_ms: Ms,
}

/// A finding is gained or lost unless the other side has one of the same code, confidence and calls.
/// Time is gained or lost when only one side flags it.
#[derive(Clone, Copy, Default, Serialize)]
struct Change {
    from: Found,
    to: Found,
    gained: Found,
    lost: Found,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    from_sets: Vec<CompactString>,
    to_sets: Vec<CompactString>,
    task_count: u64,
    total: Change,
    codes: BTreeMap<&'static str, Change>,
}

impl Diff {
    pub fn new(from: &Selection, to: &Selection) -> Self {
        Self {
            from_sets: from.ids(),
            to_sets: to.ids(),
            task_count: 0,
            total: Change::default(),
            codes: BTreeMap::new(),
        }
    }

    /// Adds one task, as each selection judged it.
    pub fn add(&mut self, from: &Trace, to: &Trace) {
        self.task_count += 1;
        self.total.add(&Side::new(from, None), &Side::new(to, None));
        let codes: BTreeSet<_> =
            from.findings.iter().chain(&to.findings).map(|finding| finding.detector.code).collect();
        for code in codes {
            self.codes.entry(code).or_default().add(&Side::new(from, Some(code)), &Side::new(to, Some(code)));
        }
    }

    pub fn document(&self) -> Document {
        let mut document =
            Document::titled(format!("From {} to {}", self.from_sets.join(", "), self.to_sets.join(", ")));
        document.text(
            Style::Dim,
            format!("{}; each cell has the findings, then their time", counted(self.task_count, "task")),
        );
        document.gap();
        let heading = ["Code", "From", "To", "Gained", "Lost"].map(|text| Cell::new(Style::Strong, text));
        let mut rows = vec![heading.to_vec()];
        rows.extend(self.codes.iter().map(|(code, change)| change.row(Cell::plain(*code))));
        rows.push(self.total.row(Cell::new(Style::Strong, "All, overlap counted once")));
        document.table(&[Left, Right, Right, Right, Right], rows);
        document
    }
}

struct Side<'a> {
    findings: Vec<&'a Finding>,
    time: Union,
}

impl<'a> Side<'a> {
    fn new(trace: &'a Trace, code: Option<&str>) -> Self {
        let wanted = |finding: &&Finding| code.is_none_or(|code| code == finding.detector.code);
        let findings: Vec<_> = trace.findings.iter().filter(wanted).collect();
        let calls = findings
            .iter()
            .flat_map(|finding| &finding.call_sequences)
            .filter_map(|&sequence| trace.call(sequence));
        Self { time: calls.map(|call| call.interval()).collect(), findings }
    }
}

impl Found {
    fn add_beyond(&mut self, side: &Side<'_>, other: &Side<'_>) {
        self.finding_count +=
            side.findings.iter().filter(|finding| !other.findings.contains(finding)).count() as u64;
        self.suspected_waste_ms += side.time.length_outside(&other.time);
    }

    fn cell(self, style: Style) -> Cell {
        if self.finding_count == 0 && self.suspected_waste_ms == 0 {
            return Cell::dim("-");
        }
        Cell::new(style, format!("{} · {}", count(self.finding_count), duration(self.suspected_waste_ms)))
    }
}

impl Change {
    fn add(&mut self, from: &Side<'_>, to: &Side<'_>) {
        let nothing = Side { findings: Vec::new(), time: Union::default() };
        self.from.add_beyond(from, &nothing);
        self.to.add_beyond(to, &nothing);
        self.gained.add_beyond(to, from);
        self.lost.add_beyond(from, to);
    }

    fn row(&self, label: Cell) -> Vec<Cell> {
        let (from, to) = (self.from.cell(Style::Plain), self.to.cell(Style::Plain));
        vec![label, from, to, self.gained.cell(Style::Accent), self.lost.cell(Style::Warning)]
    }
}
