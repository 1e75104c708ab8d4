//! Gives a task that has been read the costs that its log lacks.

use super::PriceList;
use crate::json::Field;
use crate::model::ledger::{Costs, LedgerRow};
use crate::model::migrate;
use crate::model::task::Task;
use crate::model::usage::{Usd, add_cost};

impl Task {
    /// Makes it ready to be added up. Its trace is then no longer as it was stored.
    pub fn priced(mut self, prices: &PriceList) -> Self {
        migrate::add_ledger(&mut self.trace);
        let Self { trace, unstored_turns, list_priced, .. } = &mut self;
        let mut listed = Vec::new();
        for row in &mut trace.ledger {
            let price =
                row.model.as_ref().filter(|_| row.costs.is_none()).and_then(|model| prices.find(model));
            let costs = price.map(|price| price.of_row(row));
            listed.push(price.filter(|_| row.cost().is_none()));
            let (Some(costs), Some(usage)) = (costs, &mut row.usage) else { continue };
            match usage.cost {
                // The log's own total wins, and the list only says how it divides.
                Some(total) => row.costs = Costs::divide(total, costs.parts().map(Usd::dollars)),

                None => {
                    (usage.cost, row.costs) = (Some(costs.total()), Some(costs));
                    *list_priced += costs.total();
                    trace.usage.iter_mut().for_each(|all| add_cost(&mut all.cost, usage.cost));
                }
            }
        }

        for turn in trace.turns.iter_mut().chain(unstored_turns) {
            let at = turn.ledger_row as usize;
            let (Some(Some(price)), Some(usage)) = (listed.get(at), &mut turn.usage) else { continue };
            let row = &trace.ledger[at];
            let writes = |tokens: Option<u64>| tokens.unwrap_or(0) as f64;
            let share = writes(usage.cache_write_tokens)
                / writes(row.usage.and_then(|all| all.cache_write_tokens)).max(1.0);
            let alone = LedgerRow {
                turn_count: 1,
                model: row.model.clone(),
                service_tier: row.service_tier,
                usage: Some(*usage),
                long_write_tokens: (row.long_write_tokens as f64 * share).round() as u64,
                ..LedgerRow::blank()
            };
            usage.cost = Some(price.of_row(&alone).total());
        }

        let in_turns: Usd =
            trace.ledger.iter().filter(|row| row.turn_count > 0).filter_map(LedgerRow::cost).sum();
        for (usd, share) in trace.charges() {
            let amount = share.take().map(|share| in_turns.times(share.clamp(0.0, 1.0)));
            *usd = usd.or(amount.filter(|&amount| amount > Usd::default()));
        }
        self
    }
}
