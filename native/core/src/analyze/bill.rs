//! Where the money went, in the rows that a person is shown. Where nothing has a price, the rows are in tokens.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::money::{Amount, Money, Spent};
use super::{Analysis, ModelTotals};
use crate::model::Program;
use crate::model::count::{apportion, count};
use crate::model::vocabulary::ContextSource;

/// One part of the bill.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub label: String,
    pub amount: Amount,
    /// Its money, or its tokens where the bill has no money.
    pub size: u64,
    /// Rounded so that the rows add up.
    pub percent: u64,
    /// Those that it divides into, the largest first. It has none if they would say nothing new.
    pub parts: Vec<Item>,
    /// For a part of the bill by source, what kind it is.
    pub kind: Option<Spent>,
    /// For a part of the bill by model, that model's turns.
    pub turns: Option<ModelTotals>,
    /// It stands for the rest of a list that was cut.
    pub is_folded: bool,
}

/// All of the money.
#[derive(Clone, Debug)]
pub struct Bill {
    pub has_prices: bool,
    pub total: Item,
    /// The part that earlier tasks had left in the context.
    pub earlier: Item,
    /// The part that was paid for input.
    pub input: Item,
    pub by_source: Vec<Item>,
    pub by_price: Vec<Item>,
}

impl Item {
    /// Its share as text.
    pub fn percent_text(&self) -> String {
        if self.percent == 0 && self.size > 0 { "<1%".to_owned() } else { format!("{}%", self.percent) }
    }

    fn divide_into(&self, mut parts: Vec<Self>) -> Vec<Self> {
        parts.sort_by_key(|part| Reverse(part.size));
        let percents = apportion(self.percent, &parts.iter().map(|part| part.size).collect::<Vec<_>>());
        parts.iter_mut().zip(percents).for_each(|(part, percent)| part.percent = percent);
        parts
    }

    /// The last item of a longer list stands for the rest of it.
    pub fn at_most(limit: usize, mut items: Vec<Self>) -> Vec<Self> {
        if items.len() > limit {
            let rest = items.split_off(limit.max(1) - 1);
            let label = format!("{} more", count(rest.len() as u64));
            let mut sum = Self { label, is_folded: true, ..Self::default() };
            for item in rest {
                sum.amount.add(item.amount);
                (sum.size, sum.percent) = (sum.size.saturating_add(item.size), sum.percent + item.percent);
                item.turns.iter().for_each(|turns| sum.turns.get_or_insert_default().merge(turns));
            }
            items.push(sum);
        }
        items
    }
}

impl Bill {
    /// There is none if nothing is known to have been used.
    pub fn of(money: &Money) -> Option<Self> {
        let amount = Some(money.total()).filter(|&total| total != Amount::default())?;
        let has_prices = amount.usd.billionths() > 0;
        let item = |label: &str, amount| item(label, amount, has_prices);
        let total = Item { percent: 100, ..item("All", amount) };
        let beside_total = |label, amount| {
            let part = item(label, amount);
            Item { percent: (100.0 * part.size as f64 / total.size as f64).round() as u64, ..part }
        };

        let kinds = money
            .sources(Spent::by_kind)
            .into_iter()
            .map(|(kind, amount)| Item { kind: Some(kind.clone()), ..item(label_of_kind(&kind), amount) });
        let mut by_source = total.divide_into(kinds.filter(|kind| kind.size > 0).collect());
        let named = money.sources(Spent::clone);
        for whole in &mut by_source {
            let parts = named.iter().filter(|(spent, _)| Some(spent.by_kind()) == whole.kind);
            if parts.clone().any(|(spent, _)| *spent != spent.by_kind()) {
                // A program may be run through several shell tools, and be a tool itself, as `grep` is.
                let mut by_label = BTreeMap::<_, Amount>::new();
                parts.for_each(|(spent, amount)| {
                    by_label.entry(label_of_part(spent)).or_default().add(*amount)
                });
                let parts = by_label.iter().map(|(label, &amount)| item(label, amount));
                whole.parts = whole.divide_into(parts.filter(|part| part.size > 0).collect());
            }
        }

        let costs = money.by_price;
        let prices = [
            ("Cache reads", costs.cache_read),
            ("Cache writes", costs.cache_write),
            ("Uncached input", costs.input),
            ("Output", costs.output),
            ("Other", money.other_usd),
        ];
        let prices = prices.into_iter().map(|(label, usd)| item(label, Amount { usd, tokens: 0 }));
        Some(Self {
            has_prices,
            earlier: beside_total("Left by earlier tasks", money.earlier),
            input: beside_total("Input", Amount { usd: money.input_usd(), tokens: 0 }),
            by_price: total.divide_into(prices.filter(|price| price.size > 0).collect()),
            by_source,
            total,
        })
    }

    /// The costliest come first, and then those that took longest.
    pub fn by_model(&self, analysis: &Analysis) -> Vec<Item> {
        let models = analysis.turns.models().into_iter().map(|(name, turns)| {
            let usage = turns.usage.unwrap_or_default();
            let tokens = usage.context_tokens().saturating_add(usage.output_tokens.unwrap_or(0));
            Item {
                turns: Some(turns.clone()),
                ..item(name, Amount { usd: usage.cost.unwrap_or_default(), tokens }, self.has_prices)
            }
        });
        self.total.divide_into(models.collect())
    }
}

fn item(label: &str, amount: Amount, has_prices: bool) -> Item {
    let size = if has_prices { amount.usd.billionths() } else { amount.tokens };
    Item { label: label.to_owned(), amount, size, ..Item::default() }
}

fn label_of_kind(kind: &Spent) -> &'static str {
    match kind {
        Spent::Context(ContextSource::Start, ..) => "System prompt and tools",
        Spent::Context(ContextSource::Summary, ..) => "Summaries",
        Spent::Context(ContextSource::Prompt, ..) => "Prompts",
        Spent::Context(ContextSource::OwnOutput, ..) => "Earlier responses",
        Spent::Context(ContextSource::Result, ..) => "Tool results",
        Spent::Writing => "Writing responses",
        Spent::Other => "Other",
    }
}

fn label_of_part(spent: &Spent) -> String {
    match spent {
        Spent::Context(_, _, Some(Program::Other)) => "other commands".to_owned(),
        Spent::Context(_, _, Some(program)) => program.as_str().to_owned(),
        Spent::Context(ContextSource::Start, Some(name), _) if *name == "agents-md" => "AGENTS.md".to_owned(),
        Spent::Context(_, Some(name), _) => name.to_string(),
        _ => "not itemised".to_owned(),
    }
}
