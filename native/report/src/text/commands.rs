//! Calls added up by their exact command.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use tooltime_core::analyze::CallTotals;
use tooltime_core::model::Program;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};

use super::shorten::beginning;
use crate::Align::{Right, Wrap};
use crate::format::{count, counted, duration, percent};
use crate::{Cell, Document, Style, csv};

/// Most commands run only once, so their number grows with the input. Past twice this many, only the
/// costliest keep a row.
const KEPT_COMMANDS: usize = 5_000;
const POOL_KEY: &str = "(quicker commands)";
const UNLISTED_KEY: &str = "(unlisted calls)";
/// About three lines at 80 columns.
const SHOWN_COLUMNS: usize = 140;

/// Every call, under its command if a log gave one, and else under its program or tool.
#[derive(Default)]
pub struct CommandGroups {
    /// The text is that of the shortest run, which has the fewest output filters.
    typed: HashMap<Digest, (Box<str>, CallTotals)>,
    untyped: BTreeMap<String, CallTotals>,
    /// The commands that lost their row.
    pool: CallTotals,
    /// The calls of which a trace has only the number.
    unlisted_count: u64,
    has_untyped_commands: bool,
}

/// One command. The key of a row that is no command is in parentheses.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRow {
    key: String,
    call_count: u64,
    call_ms: Ms,
    failure_count: u64,
}

impl CommandGroups {
    /// `dropped` has the calls that the trace only adds up, if they are still known. `text_of` gives a call's
    /// label, and the digest that its reruns share.
    pub fn add<'a>(
        &mut self,
        trace: &Trace,
        dropped: &[Call],
        text_of: impl Fn(u64) -> Option<(&'a str, Option<Digest>)>,
    ) {
        for call in trace.calls.iter().chain(dropped) {
            match text_of(call.sequence).filter(|(_, group)| group.is_some() || is_command(call.program)) {
                Some((text, group)) => self.add_typed(text, group, CallTotals::of(call)),
                None => self.add_untyped(call.program, &call.tool_name, CallTotals::of(call)),
            }
        }
        if dropped.is_empty() {
            let mut unlisted = trace.dropped_call_count;
            for row in &trace.dropped_calls {
                let (call_count, failure_count, call_ms) = (row.call_count, row.failure_count, row.call_ms);
                self.add_untyped(
                    row.program,
                    &row.tool_name,
                    CallTotals { call_count, failure_count, call_ms },
                );
                unlisted = unlisted.saturating_sub(call_count);
            }
            self.unlisted_count = self.unlisted_count.saturating_add(unlisted);
        }
    }

    fn add_typed(&mut self, text: &str, group: Option<Digest>, totals: CallTotals) {
        let entry = self.typed.entry(group.unwrap_or_else(|| Digest::of(text)));
        let (shortest, sum) = entry.or_insert_with(|| (text.into(), CallTotals::default()));
        if (text.len(), text) < (shortest.len(), shortest) {
            *shortest = text.into();
        }
        sum.add(totals);
        if self.typed.len() > 2 * KEPT_COMMANDS {
            let mut all: Vec<_> = self.typed.drain().collect();
            all.select_nth_unstable_by(KEPT_COMMANDS, |(_, a), (_, b)| {
                (b.1.call_ms, &b.0).cmp(&(a.1.call_ms, &a.0))
            });
            all.drain(KEPT_COMMANDS..).for_each(|(_, (_, totals))| self.pool.add(totals));
            self.typed.extend(all);
        }
    }

    fn add_untyped(&mut self, program: Option<Program>, tool_name: &str, totals: CallTotals) {
        self.has_untyped_commands |= is_command(program);
        let label = program.filter(|&program| program != Program::Other).map_or(tool_name, |it| it.as_str());
        self.untyped.entry(format!("({label})")).or_default().add(totals);
    }

    /// The costliest come first.
    pub fn rows(&self) -> Vec<CommandRow> {
        let unlisted = CallTotals { call_count: self.unlisted_count, ..CallTotals::default() };
        let groups = (self.typed.values().map(|(text, totals)| (&**text, *totals)))
            .chain(self.untyped.iter().map(|(label, totals)| (label.as_str(), *totals)))
            .chain([(POOL_KEY, self.pool), (UNLISTED_KEY, unlisted)]);
        // One text can have several digests: it may be cut short, or begin with a `cd` that is not always needless.
        let mut merged = BTreeMap::<_, CallTotals>::new();
        groups
            .filter(|(_, it)| it.call_count > 0)
            .for_each(|(key, it)| merged.entry(key).or_default().add(it));
        let rows = merged.into_iter().map(|(key, CallTotals { call_count, failure_count, call_ms })| {
            CommandRow { key: key.to_owned(), call_count, call_ms, failure_count }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| Reverse((row.call_ms, row.call_count)));
        rows
    }

    pub fn csv(&self) -> String {
        csv::table(&["key", "callCount", "callMs", "failureCount"], self.rows())
    }

    /// What the user must be told in any format, as the figures alone don't show it.
    pub fn warning(&self) -> Option<String> {
        (self.pool.call_count > 0).then(|| {
            format!(
                "There are over {} different commands, so the quickest share the row {POOL_KEY}. It may hold some runs of a listed command. Narrow the period for exact figures.",
                count(2 * KEPT_COMMANDS as u64)
            )
        })
    }

    pub fn add_to(&self, document: &mut Document, limit: usize) {
        let rows = self.rows();
        if rows.is_empty() {
            return document.text(Style::Plain, "No tool calls.");
        }
        let (shown, rest) = rows.split_at(limit.min(rows.len()));
        let all = CommandRow::sum("All calls".to_owned(), &rows);
        let more = (!rest.is_empty()).then(|| CommandRow::sum(counted(rest.len() as u64, "more row"), rest));
        let headings = ["Time", "Share", "Calls", "Failed", "Command"].map(|it| Cell::new(Style::Strong, it));
        let lines = (shown.iter().map(|row| (row, Style::Plain)))
            .chain(more.iter().map(|row| (row, Style::Dim)))
            .chain([(&all, Style::Strong)])
            .map(|(row, style)| row.cells(all.call_ms, style));
        document.gap();
        document.table(&[Right, Right, Right, Right, Wrap], [headings.to_vec()].into_iter().chain(lines));
        document.gap();
        let note = if self.has_untyped_commands {
            "A trace holds no commands, so its calls are in parentheses, under their program or tool."
        } else {
            "Runs that differ only in their output filters are one command. Other tools are in parentheses."
        };
        document.text(Style::Dim, note);
    }
}

fn is_command(program: Option<Program>) -> bool {
    program.is_some_and(|program| program != Program::Subagent)
}

impl CommandRow {
    fn sum(key: String, rows: &[Self]) -> Self {
        let total = |field: fn(&Self) -> u64| rows.iter().map(field).fold(0, u64::saturating_add);
        Self {
            key,
            call_count: total(|row| row.call_count),
            call_ms: total(|row| row.call_ms),
            failure_count: total(|row| row.failure_count),
        }
    }

    fn cells(&self, whole_ms: Ms, style: Style) -> Vec<Cell> {
        let failures = if self.failure_count > 0 { count(self.failure_count) } else { String::new() };
        let texts = [
            duration(self.call_ms),
            percent(self.call_ms, whole_ms),
            count(self.call_count),
            failures,
            beginning(&self.key, SHOWN_COLUMNS),
        ];
        texts.map(|text| Cell::new(style, text)).to_vec()
    }
}
