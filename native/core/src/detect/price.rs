//! What a flag cost. No charge can exceed the time that was measured.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Flag;
use crate::model::interval::{Interval, Union};
use crate::model::round_trip::Pace;
use crate::model::time::Ms;
use crate::model::usage::{Usd, add_cost};
use crate::record::{TimedCall, Timeline};

/// Prices the flags of one task.
#[derive(Debug)]
pub(super) struct Pricer<'a> {
    timeline: &'a Timeline,
    pub pace: Pace,
    /// How many calls share each batch's length.
    batch_sizes: HashMap<u64, usize>,
}

/// What one flag is charged.
#[derive(Clone)]
pub(super) struct Price {
    /// In order, each once.
    pub calls: Vec<u64>,
    pub tool_time: Union,
    /// The time and the money of each turn.
    pub turns: BTreeMap<u64, (Ms, Option<Usd>)>,
}

impl<'a> Pricer<'a> {
    pub fn new(timeline: &'a Timeline) -> Self {
        let pace = Pace::of(timeline.turns.iter().map(|turn| (&turn.stored, turn.model_ms)));
        Self { timeline, pace, batch_sizes: batch_sizes(timeline.calls.iter()) }
    }

    pub fn price(&self, flag: &Flag) -> Price {
        let named =
            flag.sequences.iter().chain(&flag.results).filter_map(|&sequence| self.timeline.call(sequence));
        let mut calls: Vec<_> = named.filter(|call| flag.takes_estimates || !call.estimated).collect();
        calls.sort_by_key(|call| call.sequence);
        calls.dedup_by_key(|call| call.sequence);
        let (needless, spared) = (HashSet::from_iter(&flag.sequences), HashSet::from_iter(&flag.spared));
        let timed = calls.iter().copied().filter(|call| needless.contains(&call.sequence));
        let named_of_batch = batch_sizes(timed.clone());
        let is_charged = |call: &&TimedCall| {
            call.batch.is_none_or(|batch| named_of_batch[&batch] == self.batch_sizes[&batch])
                && !spared.contains(&call.sequence)
        };

        let mut charges = BTreeMap::new();
        for turn in flag.round_trips.iter().filter_map(|&sequence| self.timeline.turn(sequence)) {
            let usd = turn.round_trip_usd.map(|usd| turn.below_the_step(usd));
            charges.insert(turn.sequence, (turn.model_ms.min(self.pace.round_trip_ms), usd));
        }
        for turn in flag.turns.iter().filter_map(|&sequence| self.timeline.turn(sequence)) {
            charges.insert(turn.sequence, (turn.model_ms, turn.usage.and_then(|usage| usage.cost)));
        }
        Price {
            tool_time: timed.filter(is_charged).map(|call| call.interval()).collect(),
            calls: calls.iter().map(|call| call.sequence).collect(),
            turns: charges,
        }
    }

    pub fn tool_ms(&self, price: &Price) -> Ms {
        price.tool_time.length().min(self.timeline.tool_wall_ms)
    }
}

impl Price {
    pub fn model_ms(&self) -> Ms {
        self.turns.values().map(|&(ms, _)| ms).sum()
    }

    pub fn usd(&self) -> Option<Usd> {
        let mut sum = None;
        self.turns.values().for_each(|&(_, usd)| add_cost(&mut sum, usd));
        sum
    }
}

/// The time of several findings together.
#[derive(Clone, Debug, Default)]
pub struct AvoidableTime {
    tool_time: Vec<Interval>,
    /// By turn.
    pub model_time: BTreeMap<u64, Ms>,
}

impl AvoidableTime {
    pub(super) fn add(&mut self, price: &Price) {
        self.tool_time.extend(price.tool_time.parts());
        for (&turn, &(ms, _)) in &price.turns {
            *self.model_time.entry(turn).or_default() += ms;
        }
    }

    /// When at least one charged call ran.
    pub fn tool_time(&self) -> Union {
        self.tool_time.iter().copied().collect()
    }

    pub fn model_ms(&self) -> Ms {
        self.model_time.values().sum()
    }
}

fn batch_sizes<'a>(calls: impl Iterator<Item = &'a TimedCall>) -> HashMap<u64, usize> {
    let mut sizes = HashMap::default();
    calls.filter_map(|call| call.batch).for_each(|batch| *sizes.entry(batch).or_default() += 1);
    sizes
}
