//! Charges turns to the items of a context, in a time that doesn't grow with their number.
//!
//! On each turn the oldest tokens, as many as were read from the cache, pay the cached price. So the meter runs at
//! that price for every item at once, and a turn only visits the newest few, which pay more.

use super::context::Item;
use crate::model::text::Carried;
use crate::model::usage::Usd;

/// The sums over the items of a context, for the turns of one task.
#[derive(Clone)]
pub struct Meter {
    task: u32,
    now: Reading,
    /// What the latest turn was sent of each source, by the source's index.
    pub by_source: Vec<Sent>,
    /// The part of all those that earlier tasks had put there.
    pub earlier: Sent,
}

/// What one token has been through.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    turn_count: u32,
    usd: f64,
}

/// Some tokens that were sent.
#[derive(Clone, Copy, Default)]
pub struct Sent {
    pub all: f64,
    /// Those that were not read from the cache.
    pub fresh: f64,
}

impl Meter {
    pub fn new<'a>(task: u32, items: impl Iterator<Item = &'a mut Item>) -> Self {
        let mut meter =
            Self { task, now: Reading::default(), by_source: Vec::new(), earlier: Sent::default() };
        items.for_each(|item| meter.add(item));
        meter
    }

    pub fn add(&mut self, item: &mut Item) {
        item.since = self.now;
        self.by_source.resize(self.by_source.len().max(item.source.index() + 1), Sent::default());
        self.count(item, Sent { all: item.tokens, fresh: 0.0 });
    }

    pub fn size(&self) -> f64 {
        self.by_source.iter().map(|sent| sent.all).sum()
    }

    pub fn charge<'a>(
        &mut self,
        newest_first: impl Iterator<Item = &'a mut Item>,
        mut fresh_tokens: f64,
        [cached_usd, fresh_usd]: [f64; 2],
    ) {
        self.now = Reading { turn_count: self.now.turn_count + 1, usd: self.now.usd + cached_usd };
        self.by_source.iter_mut().chain([&mut self.earlier]).for_each(|sent| sent.fresh = 0.0);
        for item in newest_first.filter(|item| item.tokens > 0.0) {
            if fresh_tokens <= 0.0 {
                break;
            }
            let fresh = item.tokens.min(fresh_tokens);
            fresh_tokens -= fresh;
            // To set its own reading back is to charge it more.
            item.since.usd -= (fresh_usd - cached_usd) * fresh / item.tokens;
            self.count(item, Sent { all: 0.0, fresh });
        }
    }

    /// What an item has cost on this meter, if any turn was sent it.
    pub fn carried(&self, item: &Item) -> Option<Carried> {
        let turn_count = self.now.turn_count - item.since.turn_count;
        let tokens = (item.tokens * f64::from(turn_count)).round() as u64;
        let usd = Usd::from_dollars(item.tokens * (self.now.usd - item.since.usd));
        (tokens > 0).then_some(Carried {
            call: (item.task, item.call),
            subject: item.subject,
            tokens,
            turn_count,
            usd,
        })
    }

    fn count(&mut self, item: &Item, sent: Sent) {
        self.by_source[item.source.index()].add(sent);
        if item.task != self.task && !item.source.is_start() {
            self.earlier.add(sent);
        }
    }
}

impl Sent {
    pub fn add(&mut self, other: Self) {
        *self = Self { all: self.all + other.all, fresh: self.fresh + other.fresh };
    }
}
