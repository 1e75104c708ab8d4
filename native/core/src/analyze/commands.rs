//! Calls added up by their exact command.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::CallTotals;
use crate::model::Program;
use crate::model::fingerprint::Digest;
use crate::model::program::is_command;
use crate::model::task::Task;
use crate::model::time::Ms;

/// Most commands run only once, so their number grows with the input. Past twice this many, only the
/// costliest keep a row.
pub const KEPT_COMMANDS: usize = 5_000;
pub const POOL_KEY: &str = "(quicker commands)";
const UNLISTED_KEY: &str = "(unlisted calls)";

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
    pub has_untyped_commands: bool,
}

/// One command. The key of a row that is no command is in parentheses.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRow {
    pub key: String,
    pub call_count: u64,
    pub call_ms: Ms,
    pub failure_count: u64,
}

impl CommandGroups {
    pub fn add(&mut self, task: &Task) {
        let trace = &task.trace;
        for call in task.known_calls() {
            match task
                .text
                .call(call.sequence)
                .filter(|text| text.group.is_some() || is_command(call.program))
            {
                Some(text) => self.add_typed(text.command(), text.group, CallTotals::of(call)),
                None => self.add_untyped(call.program, &call.tool_name, CallTotals::of(call)),
            }
        }
        if task.unstored_calls.is_empty() {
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

    /// Whether some commands have lost their row.
    pub fn has_pool(&self) -> bool {
        self.pool.call_count > 0
    }
}

impl CommandRow {
    pub const HEADINGS: &[&str] = &["key", "callCount", "callMs", "failureCount"];

    pub fn sum(key: String, rows: &[Self]) -> Self {
        let total = |field: fn(&Self) -> u64| rows.iter().map(field).fold(0, u64::saturating_add);
        Self {
            key,
            call_count: total(|row| row.call_count),
            call_ms: total(|row| row.call_ms),
            failure_count: total(|row| row.failure_count),
        }
    }
}
