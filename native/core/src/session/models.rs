//! What a session has learnt of each of its models: whether it has a cache, and what it charges.

use crate::model::ledger::Costs;
use crate::model::usage::{Usage, Usd};
use crate::prices::{Price, USUAL_CACHED_SHARE};
use crate::record::{PriceStep, TimedTurn};

/// No provider has a step below this, so a dearer turn there has another cause.
const LOWEST_STEP: u64 = 100_000;
/// A price of input that rises by this factor has taken a step.
const STEP_FACTOR: f64 = 1.4;

/// One model, in one session.
#[derive(Default)]
pub struct ModelState {
    pub has_cache: bool,
    pub cached_token_usd: Option<f64>,
    /// What it last charged below any step, for a token of each of a cost's parts.
    usual_prices: [Option<f64>; 4],
    /// The largest context that it has charged those for.
    largest_at_usual: u64,
    /// The step that the log's own prices have shown.
    seen_step: Option<u64>,
}

impl ModelState {
    /// Takes the model's next turn. That gets its listed cost if it has none, and the step that it is past.
    pub fn observe(&mut self, turn: &mut TimedTurn, usage: Usage, listed: Option<&Price>) {
        if let Some(price) = listed.filter(|_| usage.cost.is_none()) {
            let costs = price.of_row(&turn.as_row());
            (turn.costs, turn.is_list_priced) = (Some(costs), true);
            turn.usage = Some(Usage { cost: Some(costs.total()), ..usage });
        } else if let (Some(price), Some(total), None) = (listed, usage.cost, turn.costs) {
            turn.costs = Costs::divide(total, price.of_row(&turn.as_row()).parts().map(Usd::dollars));
            turn.is_list_divided = true;
        }
        let costs = turn.costs.unwrap_or_default();
        self.has_cache |= usage.cached_tokens() > 0 || usage.cache_write_tokens > Some(0);
        let expected = || match listed {
            Some(price) => Some(price.at(usage.context_tokens()).cached_token_usd()),
            None => Some(costs.fresh().per_token(usage.fresh_tokens())? * USUAL_CACHED_SHARE),
        };
        self.cached_token_usd = (costs.cache_read.per_token(usage.cached_tokens()))
            .or(self.cached_token_usd)
            .or_else(|| expected().filter(|_| self.has_cache));
        turn.price_step = match listed.filter(|price| price.first_step().is_some()) {
            Some(price) => listed_step(turn, usage, price),
            None => self.step_in_log(turn, usage),
        };
    }

    fn step_in_log(&mut self, turn: &TimedTurn, usage: Usage) -> Option<PriceStep> {
        let (size, costs) = (usage.context_tokens(), turn.costs?.parts());
        let tokens =
            [usage.input_tokens, usage.cache_write_tokens, usage.cache_read_tokens, usage.output_tokens];
        let prices = [0, 1, 2, 3].map(|at| costs[at].per_token(tokens[at].unwrap_or(0)));
        let factor = |at: usize| Some(prices[at]? / self.usual_prices[at]?);
        // The price of a write also depends on how long it is kept, so that is asked last.
        let rise =
            factor(2).or(factor(0)).or(factor(1).filter(|_| turn.long_write_tokens == 0)).unwrap_or(1.0);
        let above_tokens = self.seen_step.unwrap_or(self.largest_at_usual);
        if rise >= STEP_FACTOR && size > above_tokens.max(LOWEST_STEP) && turn.service_tier.is_none() {
            self.seen_step = Some(above_tokens);
            let surcharge =
                (0..4).map(|at| costs[at].times((1.0 - 1.0 / factor(at).unwrap_or(rise)).max(0.0))).sum();
            return Some(PriceStep { above_tokens, surcharge });
        }
        self.usual_prices = [0, 1, 2, 3].map(|at| prices[at].or(self.usual_prices[at]));
        self.largest_at_usual = self.largest_at_usual.max(size);
        self.seen_step = self.seen_step.filter(|&step| size <= step);
        None
    }
}

/// A log that prices a turn as if there were no step has paid no surcharge.
fn listed_step(turn: &TimedTurn, usage: Usage, price: &Price) -> Option<PriceStep> {
    let tier = price.at(usage.context_tokens());
    let (above_tokens, row, cost) = (tier.step()?, turn.as_row(), turn.cost()?);
    let [below, above] = [price, tier].map(|rates| rates.without_tiers(&row).total());
    let by_list = cost.times((above - below).dollars() / above.dollars());
    let surcharge = by_list.min(cost - below);
    (surcharge > cost.times(0.01) || turn.is_list_priced).then_some(PriceStep { above_tokens, surcharge })
}
