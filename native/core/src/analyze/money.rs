//! What the money bought: by the price that was paid, and by who put the tokens into the context. Each split adds up
//! to the cost exactly.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;
use ts_rs::TS;

use super::totals::grow;
use crate::model::Program;
use crate::model::count::apportion;
use crate::model::ledger::{Costs, LedgerRow};
use crate::model::names::ToolName;
use crate::model::task::Task;
use crate::model::usage::Usd;
use crate::model::vocabulary::ContextSource;

/// Some tokens, and what was paid for them. A token that was sent counts again for each turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct Amount {
    pub usd: Usd,
    pub tokens: u64,
}

/// What some money was paid for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Spent {
    /// Something in the context, with its tool or its part of the start, and its program.
    Context(ContextSource, Option<ToolName>, Option<Program>),
    /// The model's output, as it was written.
    Writing,
    /// What was spent outside the turns, or has no ledger to explain it.
    Other,
}

/// The money of any number of tasks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Money {
    pub by_price: Costs,
    /// What has no such split, or was spent outside the turns.
    pub other_usd: Usd,
    by_source: HashMap<Spent, Amount>,
    /// What turns paid for things that earlier tasks had put into the context.
    pub earlier: Amount,
    /// The part that comes from the price list, and not from a log.
    pub list_priced: Usd,
}

/// The two splits, for programs.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MoneySplits {
    by_price: ByPrice,
    by_source: Vec<SourceRow>,
    earlier_tasks_usd: Usd,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ByPrice {
    cache_read_usd: Usd,
    cache_write_usd: Usd,
    input_usd: Usd,
    output_usd: Usd,
    other_usd: Usd,
}

#[derive(Serialize, TS)]
struct SourceRow {
    /// `start`, `prompt`, `own-output`, `summary`, `result:TOOL`, `writing` or `other`.
    source: String,
    #[serde(flatten)]
    amount: Amount,
}

/// One source, with its program or its part of the start.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceGroup {
    key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
    tokens: u64,
}

impl SourceGroup {
    pub const HEADINGS: &[&str] = &["key", "costUsd", "tokens"];
}

impl Amount {
    pub fn add(&mut self, other: Self) {
        self.usd += other.usd;
        grow(&mut self.tokens, other.tokens);
    }
}

impl Spent {
    /// Such as `result:bash:npm test`, or `start:skills`.
    pub fn key(&self) -> String {
        match self {
            Self::Context(source, name, program) => {
                let parts = [Some(source.as_str()), name.as_deref(), program.map(|it| it.as_str())];
                parts.into_iter().flatten().collect::<Vec<_>>().join(":")
            }
            Self::Writing => "writing".to_owned(),
            Self::Other => "other".to_owned(),
        }
    }

    /// Without its program, and without its part of the start.
    pub fn by_tool(&self) -> Self {
        match self {
            Self::Context(source, name, _) => {
                Self::Context(*source, name.clone().filter(|_| *source == ContextSource::Result), None)
            }
            other => other.clone(),
        }
    }

    /// Without any name.
    pub fn by_kind(&self) -> Self {
        match *self {
            Self::Context(source, ..) => Self::Context(source, None, None),
            ref other => other.clone(),
        }
    }
}

impl Money {
    pub fn add(&mut self, task: &Task) {
        task.ledger.iter().for_each(|row| self.add_row(row));
        self.list_priced += task.list_priced;
    }

    pub(super) fn add_row(&mut self, row: &LedgerRow) {
        let Some(usage) = row.usage else { return };
        let output_tokens = usage.output_tokens.unwrap_or(0);
        let mut rest = Amount {
            usd: usage.cost.unwrap_or_default(),
            tokens: usage.context_tokens().saturating_add(output_tokens),
        };
        if row.turn_count == 0 || row.purpose.is_some() {
            self.other_usd += rest.usd;
            return self.spend(Spent::Other, rest);
        }
        let costs = row.costs.unwrap_or_default();
        self.by_price.add(&costs);
        self.other_usd += rest.usd - costs.total();

        let shares = |usd: Usd, weights: Vec<u64>| {
            apportion(usd.billionths(), &weights).into_iter().map(Usd::from_billionths)
        };
        let cached = shares(costs.cache_read, row.sources.iter().map(|it| it.cached).collect());
        let fresh = shares(costs.fresh(), row.sources.iter().map(|it| it.fresh).collect());
        let sources = row.sources.iter().zip(cached.zip(fresh)).map(|(it, (cached, fresh))| {
            (
                Spent::Context(it.source, it.name.clone(), it.program),
                Amount { usd: cached + fresh, tokens: it.cached.saturating_add(it.fresh) },
            )
        });
        for (spent, amount) in
            sources.chain([(Spent::Writing, Amount { usd: costs.output, tokens: output_tokens })])
        {
            rest = Amount { usd: rest.usd - amount.usd, tokens: rest.tokens.saturating_sub(amount.tokens) };
            self.spend(spent, amount);
        }
        // Each source's tokens were rounded, which is no reason for a row of its own.
        self.spend(
            Spent::Other,
            Amount { tokens: if row.sources.is_empty() { rest.tokens } else { 0 }, ..rest },
        );

        let earlier = row.earlier.unwrap_or_default();
        let part = |usd: Usd, tokens: u64, all: u64| usd.times((tokens as f64 / all.max(1) as f64).min(1.0));
        self.earlier.add(Amount {
            usd: part(costs.cache_read, earlier.cached, usage.cached_tokens())
                + part(costs.fresh(), earlier.fresh, usage.fresh_tokens()),
            tokens: earlier.cached.saturating_add(earlier.fresh),
        });
    }

    fn spend(&mut self, spent: Spent, amount: Amount) {
        if amount != Amount::default() {
            self.by_source.entry(spent).or_default().add(amount);
        }
    }

    pub fn total(&self) -> Amount {
        let mut total = Amount::default();
        self.by_source.values().for_each(|&amount| total.add(amount));
        total
    }

    /// What was paid to send the context. It leaves out what has no split by price.
    pub fn input_usd(&self) -> Usd {
        self.by_price.total() - self.by_price.output
    }

    /// The sources, with those merged that `coarsen` makes alike. The costliest come first.
    pub fn sources(&self, coarsen: impl Fn(&Spent) -> Spent) -> Vec<(Spent, Amount)> {
        let mut merged = BTreeMap::<_, Amount>::new();
        self.by_source
            .iter()
            .for_each(|(spent, &amount)| merged.entry(coarsen(spent)).or_default().add(amount));
        let mut sources: Vec<_> = merged.into_iter().collect();
        sources.sort_by_key(|&(_, amount)| Reverse(amount));
        sources
    }

    /// Every source apart, the costliest first.
    pub fn groups(&self) -> Vec<SourceGroup> {
        let sources = self.sources(Spent::clone).into_iter();
        sources
            .map(|(spent, Amount { usd, tokens })| SourceGroup {
                key: spent.key(),
                cost_usd: (usd > Usd::default()).then_some(usd),
                tokens,
            })
            .collect()
    }

    /// There are none if nothing is known to have been used.
    pub fn splits(&self) -> Option<MoneySplits> {
        let Costs { input, cache_write, cache_read, output } = self.by_price;
        let by_source = self
            .sources(Spent::by_tool)
            .into_iter()
            .map(|(spent, amount)| SourceRow { source: spent.key(), amount });
        (!self.by_source.is_empty()).then(|| MoneySplits {
            by_price: ByPrice {
                cache_read_usd: cache_read,
                cache_write_usd: cache_write,
                input_usd: input,
                output_usd: output,
                other_usd: self.other_usd,
            },
            by_source: by_source.collect(),
            earlier_tasks_usd: self.earlier.usd,
        })
    }
}
