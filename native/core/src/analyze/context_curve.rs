//! The size of one task's context, turn by turn.

use std::collections::BTreeSet;

use crate::model::ledger::ContextSize;
use crate::model::task::Task;
use crate::model::usage::Usd;

/// One turn, or a run of neighbours where there is no room for each.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The sequences of its first turn and its last.
    pub turns: (u64, u64),
    /// What its largest turn was sent.
    pub tokens: u64,
    /// The same by source. An old trace lacks that.
    pub sources: Option<ContextSize>,
    /// What its costliest turn cost.
    pub cost: Option<Usd>,
    pub follows_compaction: bool,
    pub has_miss: bool,
    /// The step in the price that it was past, if any.
    pub above_tokens: Option<u64>,
}

/// The curve in a few figures.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub turn_count: u64,
    pub mean_tokens: u64,
    pub first_tokens: u64,
    /// The part of those that earlier tasks had left.
    pub earlier_tokens: u64,
    pub largest_tokens: u64,
}

impl Outline {
    /// There is none if no turn's input was counted.
    pub fn of(task: &Task) -> Option<Self> {
        let turns = columns(task, usize::MAX);
        let (first, sizes) = (turns.first()?, turns.iter().map(|turn| turn.tokens));
        Some(Self {
            turn_count: turns.len() as u64,
            mean_tokens: (sizes.clone().map(|size| size as f64).sum::<f64>() / turns.len() as f64) as u64,
            first_tokens: first.tokens,
            earlier_tokens: first.sources.map_or(0, |sources| sources.earlier),
            largest_tokens: sizes.max()?,
        })
    }
}

/// The turns whose input was counted, in at most `limit` columns.
pub fn columns(task: &Task, limit: usize) -> Vec<Column> {
    let misses = task.overheads.iter().filter(|overhead| overhead.cause.is_some());
    let missed: BTreeSet<_> = misses.flat_map(|overhead| &overhead.turn_sequences).collect();
    let turns = task.known_turns().into_iter().filter_map(|turn| {
        Some(Column {
            turns: (turn.sequence, turn.sequence),
            tokens: Some(turn.usage?.context_tokens()).filter(|&tokens| tokens > 0)?,
            sources: turn.context,
            cost: turn.cost(),
            follows_compaction: turn.follows_compaction,
            has_miss: missed.contains(&turn.sequence),
            above_tokens: task.ledger.get(turn.ledger_row as usize).and_then(|row| row.above_tokens),
        })
    });
    let turns: Vec<_> = turns.collect();
    let count = turns.len().min(limit);
    let runs = (0..count).map(|at| &turns[at * turns.len() / count..(at + 1) * turns.len() / count]);
    runs.filter_map(|run| run.iter().copied().reduce(Column::merge)).collect()
}

impl Column {
    fn merge(self, next: Self) -> Self {
        Self {
            turns: (self.turns.0, next.turns.1),
            cost: self.cost.max(next.cost),
            follows_compaction: self.follows_compaction || next.follows_compaction,
            has_miss: self.has_miss || next.has_miss,
            ..if next.tokens > self.tokens { next } else { self }
        }
    }
}
