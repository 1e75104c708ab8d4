//! Charges findings for results that need not have entered the context. Every turn pays for such a result again,
//! and each task is charged its own turns' part, so that any choice of tasks still adds up.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::account::Account;
use crate::model::task::FindingId;
use crate::model::usage::Usd;
use crate::model::vocabulary::Confidence;
use crate::record::Timeline;

/// The results that a session's findings have named, by the number of their task and the sequence of their call.
#[derive(Default)]
pub struct NeedlessResults(HashMap<(u32, u64), Owner>);

/// The finding that pays for a result.
pub(super) type Owner = (FindingId, Confidence);

impl NeedlessResults {
    /// Gives the finding those of the results that no other has, and says how many tokens they added.
    pub(super) fn claim(&mut self, timeline: &Timeline, results: &[u64], owner: &Owner) -> Option<u64> {
        let mut tokens = None;
        for call in results.iter().filter_map(|&sequence| timeline.call(sequence)) {
            self.0.entry((timeline.number, call.sequence)).or_insert_with(|| {
                tokens = call.tokens.map(|added| added.saturating_add(tokens.unwrap_or(0))).or(tokens);
                owner.clone()
            });
        }
        tokens
    }

    /// What the task's turns paid for each finding's results, less what `account` has charged of those turns.
    pub(super) fn costs(&self, timeline: &Timeline, account: &Account<'_>) -> BTreeMap<Owner, Usd> {
        let mut costs = BTreeMap::new();
        if self.0.is_empty() {
            return costs;
        }
        let counted: Vec<_> = timeline.turns.iter().filter(|turn| turn.context.is_some()).collect();
        let mut charged_before = vec![0.0];
        for (at, turn) in counted.iter().enumerate() {
            charged_before.push(charged_before[at] + account.charged_per_token(turn));
        }
        // A result has an entry for each stretch of turns, in order.
        let mut next_turn = HashMap::default();
        for carried in &timeline.carried {
            let (Some(owner), Some(usd)) = (self.0.get(&carried.call), carried.usd) else { continue };
            let next = next_turn.entry(carried.call).or_insert_with(|| {
                let own = timeline.call(carried.call.1).filter(|_| carried.call.0 == timeline.number);
                counted.partition_point(|turn| Some(turn.sequence) <= own.and_then(|call| call.turn))
            });
            let first = std::mem::replace(next, counted.len().min(*next + carried.turn_count as usize));
            let size = carried.tokens as f64 / f64::from(carried.turn_count);
            let charged = Usd::from_dollars(size * (charged_before[*next] - charged_before[first]));
            *costs.entry(owner.clone()).or_default() += usd - charged.unwrap_or_default();
        }
        costs.retain(|_, usd| *usd > Usd::default());
        costs
    }
}
