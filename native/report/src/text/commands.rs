//! The table of commands.

use tooltime_core::analyze::commands::{CommandGroups, CommandRow, KEPT_COMMANDS, POOL_KEY};

use super::shorten::beginning;
use crate::Align::{Right, Wrap};
use crate::format::{count, counted, duration, money, percent, tokens};
use crate::{Cell, Document, Style};

/// About three lines at 80 columns.
const SHOWN_COLUMNS: usize = 140;

/// What the user must be told in any format, as the figures alone don't show it.
pub fn warning(groups: &CommandGroups) -> Option<String> {
    groups.has_pool().then(|| {
            format!(
                "There are over {} different commands, so the quickest share the row {POOL_KEY}. It may hold some runs of a listed command. Narrow the period for exact figures.",
                count(2 * KEPT_COMMANDS as u64)
            )
        })
}

pub fn add_to(document: &mut Document, groups: &CommandGroups, limit: usize) {
    let mut rest = groups.rows();
    if rest.is_empty() {
        return document.text(Style::Plain, "No tool calls.");
    }
    let all = CommandRow::sum("All calls".to_owned(), &rest);
    let shown = CommandRow::take_weightiest(&mut rest, limit);
    let more = (!rest.is_empty())
        .then(|| CommandRow::sum(counted(rest.len() as u64, "more row") + " (--limit)", &rest));
    let (heading, meaning) = match all.cost_usd {
        Some(_) => ("Cost", " The cost is that of keeping the results in the context, in later tasks too."),
        None if all.carried_tokens > 0 => {
            ("Sent", " The results' tokens count for each turn that was sent them.")
        }
        None => ("", ""),
    };
    let headings =
        ["Time", "Share", heading, "Calls", "Failed", "Command"].map(|it| Cell::new(Style::Strong, it));
    let lines = (shown.iter().map(|row| (row, Style::Plain)))
        .chain(more.iter().map(|row| (row, Style::Dim)))
        .chain([(&all, Style::Strong)])
        .map(|(row, style)| cells(row, &all, style));
    document.gap();
    document.table(&[Right, Right, Right, Right, Right, Wrap], [headings.to_vec()].into_iter().chain(lines));
    document.gap();
    let note = if groups.has_untyped_commands {
        "A trace holds no commands, so its calls are in parentheses, under their program or tool."
    } else {
        "Runs that differ only in their output filters are one command. Other tools are in parentheses."
    };
    document.text(Style::Dim, [note, meaning].concat());
}

fn cells(row: &CommandRow, all: &CommandRow, style: Style) -> Vec<Cell> {
    let failures = if row.failure_count > 0 { count(row.failure_count) } else { String::new() };
    let carried = match all.cost_usd {
        None if row.carried_tokens > 0 => tokens(row.carried_tokens),
        _ => row.cost_usd.map(money).unwrap_or_default(),
    };
    let texts = [
        duration(row.call_ms),
        percent(row.call_ms, all.call_ms),
        carried,
        count(row.call_count),
        failures,
        beginning(&row.key, SHOWN_COLUMNS),
    ];
    texts.map(|text| Cell::new(style, text)).to_vec()
}
