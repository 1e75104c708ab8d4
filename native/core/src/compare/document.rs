//! A comparison for a terminal. Means and changes have a table each, so that a narrow one loses no interval.

use super::{Comparison, Contrast, Estimate, Metric, NAMES, Sides, TITLE, Verdict};
use crate::report::Align::{Left, Right};
use crate::report::{Align, Cell, Document, Style, plain_text};

const NAMED_TASKS: usize = 8;
const TEXT_WIDTH: usize = 100;

impl Comparison {
    pub fn document(&self, title: &str, names: Sides<&str>) -> Document {
        let mut document = Document::titled(title);
        document.text(Style::Dim, self.overall.extent());
        document.heading(self.overall.conclusion(names));
        self.warnings.iter().for_each(|warning| document.text(Style::Warning, warning));
        self.overall.add_means(&mut document, names);
        self.overall.add_changes(&mut document);

        for policy in &self.policies {
            document.heading(format!("Policy {}", policy.policy_version));
            document.text(Style::Dim, policy.contrast.extent());
            document.text(Style::Plain, policy.contrast.conclusion(names));
            policy.contrast.add_changes(&mut document);
        }

        if self.overall.has_both_sides() || self.randomized {
            document.gap();
            document.text(Style::Plain, self.reading());
        }
        self.notes().into_iter().for_each(|note| document.text(Style::Dim, note));
        if let ids @ [_, ..] = &self.left_out.task_ids[..] {
            let named: Vec<_> = ids.iter().take(NAMED_TASKS).map(|id| id.as_str()).collect();
            let more = if ids.len() > NAMED_TASKS { ", and more" } else { "" };
            document.text(Style::Dim, format!("Unmatched: {}{more}.", named.join(", ")));
        }
        document
    }

    /// For `formatComparison`.
    pub fn format(&self) -> String {
        plain_text(&self.document(TITLE, NAMES).lay_out(TEXT_WIDTH))
    }
}

impl Contrast {
    fn add_means(&self, document: &mut Document, names: Sides<&str>) {
        let headings = ["Per task", names.baseline, names.candidate];
        self.add_table(document, &headings, &[Left, Right, Right], |metric, estimate| {
            [estimate.baseline, estimate.candidate].map(|mean| Cell::plain(metric.amount(mean))).to_vec()
        });
    }

    fn add_changes(&self, document: &mut Document) {
        if !self.metrics.values().any(|estimate| estimate.is_tested) {
            return;
        }
        let headings = ["Per task", "Change", "95% interval", "Verdict"];
        self.add_table(document, &headings, &[Left, Right, Right, Left], |metric, estimate| {
            let style = if estimate.verdict == Verdict::Inconclusive { Style::Dim } else { Style::Accent };
            let interval =
                if estimate.is_tested { metric.range(estimate.interval) } else { "none".to_owned() };
            let change = Cell::plain(metric.change(estimate.difference));
            vec![change, Cell::new(style, interval), Cell::new(style, estimate.verdict.as_str())]
        });
    }

    fn add_table(
        &self,
        document: &mut Document,
        headings: &[&str],
        columns: &[Align],
        cells: impl Fn(Metric, &Estimate) -> Vec<Cell>,
    ) {
        if self.has_both_sides() {
            let headings = headings.iter().map(|&heading| Cell::new(Style::Strong, heading)).collect();
            let rows = (self.metrics.iter()).map(|(&metric, estimate)| {
                [vec![Cell::plain(metric.label())], cells(metric, estimate)].concat()
            });
            document.gap();
            document.table(columns, std::iter::once(headings).chain(rows));
        }
    }
}
