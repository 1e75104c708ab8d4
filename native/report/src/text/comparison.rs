//! A comparison for a terminal. Means and changes have a table each, so that a narrow one loses no interval.

use tooltime_core::compare::{Comparison, Contrast, Estimate, Metric, Sides, Verdict};

use crate::Align::{Left, Right};
use crate::comparison_words::{self as words, NAMES, TITLE};
use crate::{Align, Cell, Document, Style, plain_text};

const NAMED_TASKS: usize = 8;
const NAMED_CASES: usize = 30;
const TEXT_WIDTH: usize = 100;

pub fn document(comparison: &Comparison, title: &str, names: Sides<&str>) -> Document {
    let mut document = Document::titled(title);
    document.text(Style::Dim, words::extent(&comparison.overall));
    document.heading(words::conclusion(&comparison.overall, names));
    comparison.warnings.iter().for_each(|warning| document.text(Style::Warning, warning));
    add_means(&comparison.overall, &mut document, names);
    add_changes(&comparison.overall, &mut document);
    add_changed_scores(comparison, &mut document, names);

    for policy in &comparison.policies {
        document.heading(format!("Policy {}", policy.policy_version));
        document.text(Style::Dim, words::extent(&policy.contrast));
        document.text(Style::Plain, words::conclusion(&policy.contrast, names));
        add_changes(&policy.contrast, &mut document);
    }

    if comparison.overall.has_both_sides() || comparison.randomized {
        document.gap();
        document.text(Style::Plain, words::reading(comparison));
    }
    words::notes(comparison, names).into_iter().for_each(|note| document.text(Style::Dim, note));
    let left_out = &comparison.left_out;
    let ids: Vec<_> = left_out
        .case_ids
        .iter()
        .map(|id| id.as_str())
        .chain(left_out.task_ids.iter().map(|id| id.as_str()))
        .collect();
    if !ids.is_empty() {
        let named = &ids[..ids.len().min(NAMED_TASKS)];
        let more = if ids.len() > NAMED_TASKS { ", and more" } else { "" };
        document.text(Style::Dim, format!("Unmatched: {}{more}.", named.join(", ")));
    }
    document
}

/// For `formatComparison`.
pub fn format(comparison: &Comparison) -> String {
    plain_text(&document(comparison, TITLE, NAMES).lay_out(TEXT_WIDTH))
}

fn add_means(contrast: &Contrast, document: &mut Document, names: Sides<&str>) {
    let headings = ["Per task", names.baseline, names.candidate];
    add_table(contrast, document, &headings, &[Left, Right, Right], |metric, estimate| {
        [estimate.baseline, estimate.candidate].map(|mean| Cell::plain(words::amount(metric, mean))).to_vec()
    });
}

fn add_changes(contrast: &Contrast, document: &mut Document) {
    if !contrast.metrics.values().any(|estimate| estimate.is_tested) {
        return;
    }
    let headings = ["Per task", "Change", "95% interval", "Verdict"];
    add_table(contrast, document, &headings, &[Left, Right, Right, Left], |metric, estimate| {
        let style = if estimate.verdict == Verdict::Inconclusive { Style::Dim } else { Style::Accent };
        let interval =
            if estimate.is_tested { words::range(metric, estimate.interval) } else { "none".to_owned() };
        let change = Cell::plain(words::change(metric, estimate.difference));
        vec![change, Cell::new(style, interval), Cell::new(style, estimate.verdict.as_str())]
    });
}

fn add_changed_scores(comparison: &Comparison, document: &mut Document, names: Sides<&str>) {
    let changed = changed_scores(comparison);
    if changed.is_empty() {
        return;
    }
    let headings = ["Score changed", names.baseline, names.candidate].map(|it| Cell::new(Style::Strong, it));
    let rows = changed.iter().take(NAMED_CASES).map(|&(case, scores)| {
        let scores = scores.map(|score| Cell::plain(words::amount(Metric::Score, score)));
        [&[Cell::plain(case)][..], &scores].concat()
    });
    document.gap();
    document.table(&[Left, Right, Right], std::iter::once(headings.to_vec()).chain(rows));
    if let more @ 1.. = changed.len().saturating_sub(NAMED_CASES) {
        document.text(Style::Dim, format!("And {more} more, which are among the cases in the JSON."));
    }
}

/// The cases whose mean score differs, with the score on each side. The largest fall comes first.
fn changed_scores(comparison: &Comparison) -> Vec<(&str, [f64; 2])> {
    let scores = comparison.cases.iter().filter_map(|case| {
        Some((
            case.case_id.as_str(),
            [*case.baseline.get(&Metric::Score)?, *case.candidate.get(&Metric::Score)?],
        ))
    });
    let mut changed: Vec<_> = scores.filter(|(_, [before, after])| (after - before).abs() > 1e-9).collect();
    changed.sort_by(|(_, one), (_, other)| (one[1] - one[0]).total_cmp(&(other[1] - other[0])));
    changed
}

fn add_table(
    contrast: &Contrast,
    document: &mut Document,
    headings: &[&str],
    columns: &[Align],
    cells: impl Fn(Metric, &Estimate) -> Vec<Cell>,
) {
    if contrast.has_both_sides() {
        let headings = headings.iter().map(|&heading| Cell::new(Style::Strong, heading)).collect();
        let rows = words::shown(contrast).map(|(metric, estimate)| {
            [vec![Cell::plain(words::label(metric))], cells(metric, estimate)].concat()
        });
        document.gap();
        document.table(columns, std::iter::once(headings).chain(rows));
    }
}
