//! What would pay if it were done now, while a person works.

use super::compaction::{
    KEPT_TOKENS, LOWEST_SIZE, READ_AGAIN_TOKENS, SUMMARY_TOKENS, USUAL_SUMMARISED_SHARE, summary_usd,
};
use crate::model::usage::Usd;
use crate::prices::Price;
use crate::record::Outlook;

/// A change must pay for itself within so many turns.
pub const HORIZON_TURNS: u64 = 20;
/// A hint is for no less than this over those turns, or on the next one.
const SMALLEST_DOLLARS: f64 = 0.1;
/// A step is near once the context has reached this share of it.
const NEAR_STEP: f64 = 0.85;
const FEWEST_REFUSALS: usize = 3;

/// One reason to act.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    /// The cache has run out, so the next turn will cost this much more.
    ColdCache(Usd),
    /// Past this size, each turn will cost so much more.
    PriceStep { above_tokens: u64, per_turn: Usd },
    /// A guard has refused so many of the latest edits, whose turns cost that much.
    Refusals { count: usize, of: usize, usd: Usd },
    /// A compaction would save this much on each turn, and `net` over the horizon once it is paid for.
    Compaction { per_turn: Usd, net: Usd },
}

impl Hint {
    /// All that hold, the most urgent first. `price` is the current model's, if that is known.
    pub fn all(outlook: &Outlook, is_cold: bool, price: Option<&Price>) -> Vec<Self> {
        let hints = [
            cold_cache(outlook).filter(|_| is_cold),
            price_step(outlook, price),
            refusals(outlook),
            compaction(outlook, price),
        ];
        hints.into_iter().flatten().collect()
    }

    /// What is at stake: over the horizon, where it comes again on each turn.
    pub fn usd(self) -> Usd {
        match self {
            Self::ColdCache(usd) | Self::Refusals { usd, .. } | Self::Compaction { net: usd, .. } => usd,
            Self::PriceStep { per_turn, .. } => per_turn.times(HORIZON_TURNS as f64),
        }
    }
}

fn noticeable(dollars: f64) -> Option<Usd> {
    Usd::from_dollars(dollars).filter(|_| dollars >= SMALLEST_DOLLARS)
}

fn cold_cache(outlook: &Outlook) -> Option<Hint> {
    let [cached, fresh, _] = outlook.prices?;
    noticeable(outlook.context_tokens as f64 * (fresh - cached)).map(Hint::ColdCache)
}

fn price_step(outlook: &Outlook, price: Option<&Price>) -> Option<Hint> {
    let (size, price) = (outlook.context_tokens, price?);
    let next = price.next_tier(size)?;
    let above_tokens = next.step().filter(|&step| size as f64 >= step as f64 * NEAR_STEP)?;
    let per_turn = above_tokens as f64 * outlook.prices?[0] * (next.factor_over(price.at(size))? - 1.0);
    noticeable(per_turn * HORIZON_TURNS as f64)?;
    Some(Hint::PriceStep { above_tokens, per_turn: Usd::from_dollars(per_turn)? })
}

fn refusals(outlook: &Outlook) -> Option<Hint> {
    let refused = || outlook.edits.iter().flatten();
    let count = refused().count();
    (count >= FEWEST_REFUSALS).then(|| Hint::Refusals {
        count,
        of: outlook.edits.len(),
        usd: refused().copied().sum(),
    })
}

/// It takes the middle of the replay's range, so the model reads half as much again as it would at worst.
fn compaction(outlook: &Outlook, price: Option<&Price>) -> Option<Hint> {
    let (size, prices) =
        (outlook.context_tokens as f64, outlook.prices.filter(|_| outlook.context_tokens > LOWEST_SIZE)?);
    let uncached = KEPT_TOKENS + SUMMARY_TOKENS + READ_AGAIN_TOKENS / 2.0;
    let after = outlook.start_tokens as f64 + uncached;
    let factor =
        price.and_then(|price| price.at(after as u64).factor_over(price.at(size as u64))).unwrap_or(1.0);
    let [cached, fresh, _] = prices.map(|usd| usd * factor);
    let per_turn = size * prices[0] - after * cached;
    let net = per_turn * HORIZON_TURNS as f64
        - summary_usd(size, USUAL_SUMMARISED_SHARE, prices)
        - uncached * (fresh - cached);
    Some(Hint::Compaction { per_turn: Usd::from_dollars(per_turn)?, net: noticeable(net)? })
}
