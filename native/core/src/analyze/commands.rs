//! Calls added up by their exact command, with what their results cost to keep in the context.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::CallTotals;
use super::money::{Amount, Money, Spent};
use crate::model::Program;
use crate::model::fingerprint::Digest;
use crate::model::program::is_command;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::usage::Usd;
use crate::model::vocabulary::ContextSource;

/// Most commands run only once, so their number grows with the input. Past twice this many, only the
/// costliest keep a row.
pub const KEPT_COMMANDS: usize = 5_000;
pub const POOL_KEY: &str = "(quicker commands)";
const UNLISTED_KEY: &str = "(unlisted calls)";

/// Every call, under its command if a log gave one, and else under its program or tool.
#[derive(Default)]
pub struct CommandGroups {
    /// The text is that of the shortest run, which has the fewest output filters.
    typed: HashMap<Digest, (Box<str>, Sums)>,
    untyped: BTreeMap<String, Sums>,
    /// The commands that lost their row.
    pool: Sums,
    /// The calls of which a trace has only the number.
    unlisted_count: u64,
    pub has_untyped_commands: bool,
}

/// Some calls, and what later turns paid to be sent their results.
#[derive(Clone, Copy, Default)]
struct Sums {
    calls: CallTotals,
    carried: Amount,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.calls.add(other.calls);
        self.carried.add(other.carried);
    }
}

/// One command. The key of a row that is no command is in parentheses.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRow {
    pub key: String,
    pub call_count: u64,
    pub call_ms: Ms,
    pub failure_count: u64,
    /// The tokens of its results, again for each turn that was sent them.
    pub carried_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<Usd>,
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
        self.add_carried(task);
    }

    /// A log tells the commands' results apart. The ledger knows every result, but only by its tool and program.
    fn add_carried(&mut self, task: &Task) {
        for carried in &task.text.carried {
            if let Some((_, sums)) = carried.subject.and_then(|command| self.typed.get_mut(&command)) {
                sums.carried.add(Amount { usd: carried.usd.unwrap_or_default(), tokens: carried.tokens });
            }
        }
        let mut money = Money::default();
        money.add(task);
        for (spent, amount) in money.sources(Spent::clone) {
            if let Spent::Context(ContextSource::Result, Some(tool_name), program) = spent
                && (task.text.carried.is_empty() || !is_command(program))
            {
                self.untyped.entry(untyped_key(program, &tool_name)).or_default().carried.add(amount);
            }
        }
    }

    fn add_typed(&mut self, text: &str, group: Option<Digest>, totals: CallTotals) {
        let entry = self.typed.entry(group.unwrap_or_else(|| Digest::of(text)));
        let (shortest, sum) = entry.or_insert_with(|| (text.into(), Sums::default()));
        if (text.len(), text) < (shortest.len(), shortest) {
            *shortest = text.into();
        }
        sum.calls.add(totals);
        if self.typed.len() > 2 * KEPT_COMMANDS {
            let mut all: Vec<_> = self.typed.drain().collect();
            all.select_nth_unstable_by(KEPT_COMMANDS, |(_, a), (_, b)| {
                (b.1.calls.call_ms, &b.0).cmp(&(a.1.calls.call_ms, &a.0))
            });
            all.drain(KEPT_COMMANDS..).for_each(|(_, (_, totals))| self.pool.add(totals));
            self.typed.extend(all);
        }
    }

    fn add_untyped(&mut self, program: Option<Program>, tool_name: &str, totals: CallTotals) {
        self.has_untyped_commands |= is_command(program);
        self.untyped.entry(untyped_key(program, tool_name)).or_default().calls.add(totals);
    }

    /// The slowest come first.
    pub fn rows(&self) -> Vec<CommandRow> {
        let unlisted = CallTotals { call_count: self.unlisted_count, ..CallTotals::default() };
        let groups = (self.typed.values().map(|(text, totals)| (&**text, *totals)))
            .chain(self.untyped.iter().map(|(label, totals)| (label.as_str(), *totals)))
            .chain([(POOL_KEY, self.pool), (UNLISTED_KEY, Sums { calls: unlisted, ..Sums::default() })]);
        // One text can have several digests: it may be cut short, or begin with a `cd` that is not always needless.
        let mut merged = BTreeMap::<_, Sums>::new();
        groups
            .filter(|(_, it)| it.calls.call_count > 0)
            .for_each(|(key, it)| merged.entry(key).or_default().add(it));
        let rows = merged.into_iter().map(|(key, Sums { calls, carried })| CommandRow {
            key: key.to_owned(),
            call_count: calls.call_count,
            call_ms: calls.call_ms,
            failure_count: calls.failure_count,
            carried_tokens: carried.tokens,
            cost_usd: Some(carried.usd).filter(|&usd| usd > Usd::default()),
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| Reverse((row.call_ms, row.call_count)));
        rows
    }

    /// Whether some commands have lost their row.
    pub fn has_pool(&self) -> bool {
        self.pool.calls.call_count > 0
    }
}

fn untyped_key(program: Option<Program>, tool_name: &str) -> String {
    format!("({})", program.filter(|&program| program != Program::Other).map_or(tool_name, |it| it.as_str()))
}

impl CommandRow {
    pub const HEADINGS: &[&str] = &["key", "callCount", "callMs", "failureCount", "carriedTokens", "costUsd"];

    /// Takes out the rows with the largest shares of either the time or the results' cost, and keeps their order.
    pub fn take_weightiest(rows: &mut Vec<Self>, count: usize) -> Vec<Self> {
        let all = Self::sum(String::new(), rows);
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let weight = |row: &Self| {
            let carried = match all.cost_usd {
                Some(usd) => share(row.cost_usd.unwrap_or_default().billionths(), usd.billionths()),
                None => share(row.carried_tokens, all.carried_tokens),
            };
            carried.max(share(row.call_ms, all.call_ms))
        };
        let mut order: Vec<_> = (0..rows.len()).collect();
        order.sort_by(|&a, &b| weight(&rows[b]).total_cmp(&weight(&rows[a])));
        let mut is_taken = vec![false; rows.len()];
        order.into_iter().take(count).for_each(|at| is_taken[at] = true);
        let mut is_taken = is_taken.into_iter();
        rows.extract_if(.., |_| is_taken.next() == Some(true)).collect()
    }

    pub fn sum(key: String, rows: &[Self]) -> Self {
        let total = |field: fn(&Self) -> u64| rows.iter().map(field).fold(0, u64::saturating_add);
        Self {
            key,
            call_count: total(|row| row.call_count),
            call_ms: total(|row| row.call_ms),
            failure_count: total(|row| row.failure_count),
            carried_tokens: total(|row| row.carried_tokens),
            cost_usd: rows.iter().filter_map(|row| row.cost_usd).reduce(|sum, usd| sum + usd),
        }
    }
}
