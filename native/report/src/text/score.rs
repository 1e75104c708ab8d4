//! How well some findings agree with labels, and where they don't.

use tooltime_core::analyze::score::{Disagreement, Score, Tally};
use tooltime_core::detect::Selection;

use crate::Align::{Left, Right, Whole};
use crate::format::{count, counted};
use crate::{Cell, Document, Style};

const LISTED: usize = 10;

pub fn document(score: &Score, selection: &Selection) -> Document {
    let mut document =
        Document::titled(format!("{selection} against {}", counted(score.label_count(), "label")));
    let key = "A call is right if it is flagged and labelled avoidable, wrong if it is flagged and labelled \
               otherwise, and missed if it is only labelled avoidable.";
    document.text(Style::Dim, format!("{}. {key}", counted(score.task_count, "task")));
    document.gap();
    let headings = ["Code", "Precision", "Recall", "Right", "Wrong", "Missed", "Unlabelled"];
    let mut rows = vec![headings.map(|text| Cell::new(Style::Strong, text)).to_vec()];
    let codes = score.codes.iter().filter(|(_, tally)| **tally != Tally::default());
    rows.extend(codes.map(|(code, tally)| row(Cell::plain(code.as_str()), tally)));
    rows.push(row(Cell::new(Style::Strong, "All"), &score.total));
    document.table(&[Left, Right, Right, Right, Right, Right, Right], rows);

    for (heading, avoidable) in [("Wrong", false), ("Missed", true)] {
        let calls: Vec<_> = score.disagreements.iter().filter(|it| it.label.avoidable == avoidable).collect();
        if !calls.is_empty() {
            document.heading(heading);
            calls.iter().take(LISTED).for_each(|call| describe(&mut document, call));
            mention_the_rest(&mut document, calls.len());
        }
    }
    let unmatched = score.unmatched();
    if !unmatched.is_empty() {
        document.heading(format!("{} matched no call", counted(unmatched.len() as u64, "label")));
        unmatched.iter().take(LISTED).for_each(|label| {
            let session = label.session_id.as_ref().map(|id| format!(" in session {id}")).unwrap_or_default();
            document.indented(2, Style::Plain, format!("{}{session}", label.call_id));
        });
        mention_the_rest(&mut document, unmatched.len());
    }
    document
}

fn row(label: Cell, tally: &Tally) -> Vec<Cell> {
    let share = |share: Option<f64>| share.map_or(Cell::dim("-"), |share| Cell::plain(format!("{share:.2}")));
    let counts = [tally.true_positives, tally.false_positives, tally.false_negatives, tally.unlabelled];
    let counts =
        counts.map(|number| Cell::new(if number == 0 { Style::Dim } else { Style::Plain }, count(number)));
    [label, share(tally.precision()), share(tally.recall())].into_iter().chain(counts).collect()
}

fn describe(document: &mut Document, Disagreement { label, flagged_by, command }: &Disagreement) {
    let code = flagged_by.first().or(label.code.as_ref()).map_or("any code", |code| code.as_str());
    document
        .table(&[Whole, Left], [vec![Cell::new(Style::Accent, format!("  {code}")), Cell::plain(command)]]);
    let note = label.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    document.indented(4, Style::Dim, format!("{}{note}", label.call_id));
}

fn mention_the_rest(document: &mut Document, all: usize) {
    if all > LISTED {
        document.indented(
            2,
            Style::Dim,
            format!("and {} more, which --json lists", count((all - LISTED) as u64)),
        );
    }
}
