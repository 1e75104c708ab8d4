//! What is in the context, and who put it there. It needs no tokenizer and no text: the provider counts the whole
//! context on every turn, and what it has grown by is shared among the new messages by their sizes.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::ledger::SourceId;
use super::meter::{Meter, Reading};
use crate::model::fingerprint::Digest;
use crate::model::text::Carried;

/// A turn without a cache looks at every item, so past this many the oldest half are merged by source.
const MAX_ITEMS: usize = 2_048;

/// One message, or one part of the start.
#[derive(Clone, Copy)]
pub struct Item {
    pub source: SourceId,
    pub tokens: f64,
    /// The number of the task that added it. The start belongs to none, whatever this says.
    pub task: u32,
    /// For a result, the sequence of its call; else 0.
    pub call: u64,
    /// The command or the file of that call.
    pub subject: Option<Digest>,
    /// How the meter stood when it was last settled.
    pub since: Reading,
}

/// All that the next turn will be sent.
#[derive(Clone, Default)]
pub struct Context {
    /// It is empty until a turn has been counted.
    start: Vec<Item>,
    /// What the turns so far were sent after the start, oldest first.
    counted: Vec<Item>,
    /// What has been added since, with sizes that are guesses.
    added: Vec<Item>,
    /// The guessed size of each piece of the system prompt.
    pieces: HashMap<Digest, (SourceId, f64)>,
    /// A compaction has come since the last turn, and only the next can show how much it kept.
    is_compacted: bool,
    /// The task and the call of the newest result that a compaction has dropped.
    dropped_until: (u32, u64),
    /// It is absent when the items have changed in any way but by growing.
    meter: Option<Meter>,
    /// What the results have cost, up to when each was last settled.
    carried: Vec<Carried>,
}

impl Item {
    pub fn new(source: SourceId, tokens: f64, task: u32) -> Self {
        Self { source, tokens, task, call: 0, subject: None, since: Reading::default() }
    }
}

impl Context {
    pub fn has_begun(&self) -> bool {
        !self.start.is_empty()
    }

    pub fn is_compacted(&self) -> bool {
        self.is_compacted
    }

    /// Whether the result of a call can still be in it.
    pub fn may_hold(&self, task: u32, call: u64) -> bool {
        !self.is_compacted && (task, call) > self.dropped_until
    }

    /// Charges a turn of this task to the items, and gives what it was sent. `prices` are those of a cached token and a
    /// fresh one.
    pub fn charge(&mut self, task: u32, fresh_tokens: f64, prices: [f64; 2]) -> &Meter {
        let meter = self
            .meter
            .get_or_insert_with(|| Meter::new(task, self.start.iter_mut().chain(&mut self.counted)));
        meter.charge(self.start.iter_mut().chain(&mut self.counted).rev(), fresh_tokens, prices);
        meter
    }

    /// Gives what each result has cost since this was last asked. It comes at the end of a task or of a branch.
    pub fn take_carried(&mut self) -> Vec<Carried> {
        self.settle();
        std::mem::take(&mut self.carried)
    }

    /// It comes before any change to the items that have been counted.
    fn settle(&mut self) {
        let Some(meter) = self.meter.take() else { return };
        self.carried
            .extend(self.counted.iter().filter(|item| item.call > 0).filter_map(|item| meter.carried(item)));
    }

    pub fn add(&mut self, item: Item) {
        // A log without token counts would otherwise pile these up for good.
        if self.added.len() < MAX_ITEMS {
            self.added.push(item);
        }
    }

    pub fn set_start_piece(&mut self, key: Digest, source: SourceId, tokens: f64) {
        let before = self.pieces.insert(key, (source, tokens)).map_or(0.0, |(_, tokens)| tokens);
        if self.has_begun() {
            self.settle();
            let part = part_of(&mut self.start, source);
            part.tokens = (part.tokens + tokens - before).max(0.0);
        }
    }

    pub fn compact(&mut self, summary: Item, keeps_newest: bool) {
        self.settle();
        self.counted.append(&mut self.added);
        if !keeps_newest {
            self.keep_newest(0.0);
        }
        self.added.push(summary);
        self.is_compacted = true;
    }

    /// Makes the context add up to the `size` that the provider has counted, and gives the items that were new.
    /// `rest` is the source of the start's tokens that no named piece explains.
    pub fn fit(&mut self, size: f64, rest: SourceId) -> &[Item] {
        if !self.has_begun() {
            self.begin(size - sum(&self.counted) - sum(&self.added), rest);
        }
        if std::mem::take(&mut self.is_compacted) {
            self.keep_newest(size - sum(&self.start) - sum(&self.added));
        }
        let growth =
            size - self.meter.as_ref().map_or_else(|| sum(&self.start) + sum(&self.counted), Meter::size);
        let is_own = |item: &Item| item.source.is_own_output();
        let written: f64 = self.added.iter().filter(|item| is_own(item)).map(|item| item.tokens).sum();
        let brought = sum(&self.added) - written;
        if growth > written && brought > 0.0 {
            // The provider has counted the model's own output already, so the guesses take all of the difference.
            let others = self.added.iter_mut().filter(|item| !is_own(item));
            others.for_each(|item| item.tokens *= (growth - written) / brought);
        } else if growth > 0.0 && written + brought > 0.0 {
            scale(&mut self.added, growth);
        } else if growth.abs() < 0.5 {
            scale(&mut self.added, 0.0);
        } else {
            self.settle();
            scale(&mut self.added, 0.0);
            let start = if sum(&self.counted) > 0.0 { size.min(sum(&self.start)) } else { size };
            scale(&mut self.start, start);
            scale(&mut self.counted, size - start);
        }
        self.meter.iter_mut().for_each(|meter| self.added.iter_mut().for_each(|item| meter.add(item)));
        let known = self.counted.len();
        self.counted.append(&mut self.added);
        &self.counted[known..]
    }

    fn begin(&mut self, tokens: f64, rest: SourceId) {
        // A token of the rest keeps the start from being empty, whatever the guesses are.
        self.start.push(Item::new(rest, 1.0, 0));
        let mut pieces: Vec<_> = self.pieces.values().copied().collect();
        pieces.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        pieces.into_iter().for_each(|(source, tokens)| part_of(&mut self.start, source).tokens += tokens);
        scale(&mut self.start, tokens.max(1.0));
    }

    fn keep_newest(&mut self, mut tokens: f64) {
        let mut dropped_count = self.counted.len();
        for item in self.counted.iter_mut().rev() {
            if tokens <= 0.0 {
                break;
            }
            item.tokens = item.tokens.min(tokens);
            tokens -= item.tokens;
            dropped_count -= 1;
        }
        let dropped = self.counted.drain(..dropped_count).map(|item| (item.task, item.call));
        self.dropped_until = dropped.fold(self.dropped_until, Ord::max);
    }

    /// Keeps the work for a turn from growing with the session. Merged results no longer know their calls.
    pub fn merge_oldest(&mut self, task: u32) {
        if self.counted.len() > MAX_ITEMS {
            self.settle();
            let mut merged = BTreeMap::new();
            for item in self.counted.drain(..MAX_ITEMS / 2) {
                merged
                    .entry((item.task == task, item.source))
                    .or_insert(Item::new(item.source, 0.0, item.task))
                    .tokens += item.tokens;
            }
            self.counted.splice(..0, merged.into_values());
        }
    }
}

fn part_of(start: &mut Vec<Item>, source: SourceId) -> &mut Item {
    let place = start.iter().position(|part| part.source == source).unwrap_or_else(|| {
        start.push(Item::new(source, 0.0, 0));
        start.len() - 1
    });
    &mut start[place]
}

fn sum(items: &[Item]) -> f64 {
    items.iter().map(|item| item.tokens).sum()
}

/// Makes the items add up to so many tokens, in proportion.
fn scale(items: &mut [Item], tokens: f64) {
    let all = sum(items);
    if all > 0.0 {
        items.iter_mut().for_each(|item| item.tokens *= tokens / all);
    }
}
