//! The table of failed calls.

use tooltime_core::analyze::failures::FailureGroups;

use crate::Align::{Left, Right};
use crate::format::{count, counted, duration, money};
use crate::{Cell, Document, Style};

pub fn add_to(document: &mut Document, groups: &FailureGroups, limit: usize) {
    let rows = groups.rows();
    if rows.is_empty() {
        return document.text(Style::Plain, "No call failed.");
    }
    let has_money = rows.iter().any(|row| row.cost_usd.is_some());
    let line = |style, [cost, others @ ..]: [String; 4]| {
        has_money.then_some(cost).into_iter().chain(others).map(|text| Cell::new(style, text)).collect()
    };
    let note =
        |calls: u64, text: String| line(Style::Dim, [String::new(), String::new(), count(calls), text]);

    let (shown, rest) = rows.split_at(limit.min(rows.len()));
    let mut lines = vec![line(Style::Strong, ["Cost", "Time", "Calls", "Tool and cause"].map(str::to_owned))];
    for row in shown {
        let cause =
            row.failure.map_or("cause not stored".to_owned(), |cause| cause.as_str().replace('-', " "));
        let (cost, name) =
            (row.cost_usd.map_or("-".to_owned(), money), format!("{}: {cause}", row.tool_name.as_str()));
        lines.push(line(Style::Plain, [cost, duration(row.ms()), count(row.call_count), name]));
        lines.extend(row.messages.iter().map(|message| note(message.count, format!("  {}", message.text))));
    }
    if !rest.is_empty() {
        let calls = rest.iter().fold(0, |sum, row| row.call_count.saturating_add(sum));
        lines.push(note(calls, counted(rest.len() as u64, "more group") + " (--limit)"));
    }
    document.gap();
    document.table(&[Right, Right, Right, Left][usize::from(!has_money)..], lines);
    document.gap();
    document.text(
        Style::Dim,
        "A call counts with its share of the turn that asked for it. Not every failure was avoidable: a test is run to see whether it fails.",
    );
    if groups.has_tasks_without_log {
        document.text(Style::Dim, "A trace holds no messages, so only the tasks that have a log give any.");
    }
}
