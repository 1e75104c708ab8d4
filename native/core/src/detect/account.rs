//! What has been charged of a task so far, so that no second and no dollar is charged twice.

use std::collections::BTreeMap;

use super::price::Price;
use crate::model::interval::{Interval, Union};
use crate::model::time::Ms;
use crate::model::usage::Usd;
use crate::record::{TimedTurn, Timeline};

/// The charges of one task.
pub(super) struct Account<'a> {
    timeline: &'a Timeline,
    /// The start and the end of each stretch of tool time that has been charged. They don't overlap.
    tool_time: BTreeMap<Ms, Ms>,
    turns: BTreeMap<u64, TurnCharges>,
}

#[derive(Clone, Copy, Default)]
struct TurnCharges {
    /// What made the turn slower or dearer than it would have been, such as a miss of the cache.
    extra: (Ms, Usd),
    /// What is charged for the turn having been made. Its round trip is a part of the whole, so these don't add up.
    own: (Ms, Usd),
}

impl<'a> Account<'a> {
    pub fn new(timeline: &'a Timeline) -> Self {
        Self { timeline, tool_time: BTreeMap::new(), turns: BTreeMap::new() }
    }

    /// Charges an extra to the turns of a price, in proportion, and gives as much of its money as they had left.
    pub fn take_extra(&mut self, price: &Price, ms: Ms, usd: Option<Usd>) -> Option<Usd> {
        self.take_tool_time(&self.free_parts(&price.tool_time));
        let (all_ms, all_usd) = (price.model_ms().max(1) as f64, price.usd().unwrap_or_default());
        let mut lacking = Usd::default();
        for (&sequence, &(its_ms, its_usd)) in &price.turns {
            let (ms_left, usd_left) = self.without_extras(sequence);
            let share = its_usd.map_or(0.0, |it| it.billionths() as f64 / all_usd.billionths().max(1) as f64);
            let wanted = usd.unwrap_or_default().times(share);
            let extra = &mut self.turns.entry(sequence).or_default().extra;
            extra.0 += ms_left.min((ms as f64 * its_ms as f64 / all_ms).round() as Ms);
            extra.1 += usd_left.min(wanted);
            lacking += wanted - usd_left;
        }
        usd.map(|usd| usd - lacking).filter(|&usd| usd > Usd::default())
    }

    /// The part of a price that has not been charged yet.
    pub fn rest_of(&self, price: &Price) -> Price {
        let turns = price.turns.iter().filter_map(|(&sequence, &(ms, usd))| {
            let ((most_ms, most_usd), own) = (self.without_extras(sequence), self.charges(sequence).own);
            let rest_usd = usd.map(|usd| usd.min(most_usd) - own.1).filter(|&usd| usd > Usd::default());
            let rest = (ms.min(most_ms).saturating_sub(own.0), rest_usd);
            (rest != (0, None) || rest == (ms, usd)).then_some((sequence, rest))
        });
        Price {
            calls: price.calls.clone(),
            tool_time: self.free_parts(&price.tool_time),
            turns: turns.collect(),
        }
    }

    /// Charges what [`Self::rest_of`] has given.
    pub fn take(&mut self, rest: &Price) {
        self.take_tool_time(&rest.tool_time);
        for (&sequence, &(ms, usd)) in &rest.turns {
            let own = &mut self.turns.entry(sequence).or_default().own;
            *own = (own.0 + ms, own.1 + usd.unwrap_or_default());
        }
    }

    /// What has been charged of a turn's input, in dollars for each token that it was sent.
    pub fn charged_per_token(&self, turn: &TimedTurn) -> f64 {
        let TurnCharges { extra, own } = self.charges(turn.sequence);
        let input =
            turn.cost().unwrap_or_default() - turn.costs.map(|costs| costs.output).unwrap_or_default();
        let tokens = turn.usage.map_or(0, |usage| usage.context_tokens());
        (extra.1 + own.1).min(input).per_token(tokens).unwrap_or(0.0)
    }

    fn charges(&self, turn: u64) -> TurnCharges {
        self.turns.get(&turn).copied().unwrap_or_default()
    }

    fn without_extras(&self, sequence: u64) -> (Ms, Usd) {
        let (turn, extra) = (self.timeline.turn(sequence), self.charges(sequence).extra);
        let (ms, usd) = turn.map(|turn| (turn.model_ms, turn.cost().unwrap_or_default())).unwrap_or_default();
        (ms - extra.0, usd - extra.1)
    }

    fn free_parts(&self, time: &Union) -> Union {
        let free = time.parts().flat_map(|part| {
            let overlapping =
                self.tool_time.range(..part.end).rev().take_while(|&(_, &end)| end > part.start);
            let taken: Union = overlapping.map(|(&start, &end)| Interval::new(start, end)).collect();
            taken.gaps_in(part).collect::<Vec<_>>()
        });
        free.collect()
    }

    fn take_tool_time(&mut self, free: &Union) {
        self.tool_time.extend(free.parts().map(|part| (part.start, part.end)));
    }
}
