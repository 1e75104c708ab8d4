//! Picks, from any number of tasks, the few hundred that a reader is likeliest to look for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::names::Code;
use crate::model::task::Task;
use crate::model::time::{Moment, Ms};
use crate::model::trace::Trace;
use crate::model::usage::Usd;

/// So many of the slowest calls are named.
pub const SLOWEST_CALLS: usize = 5;
/// A page can't list this many.
const MAX_STEPS: usize = 15_000;
const TASKS_BETWEEN_SWEEPS: u64 = 50;

/// One way in which a task can stand out.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Ranking {
    Time,
    /// By what it lost to one kind of finding or overhead, so that a rare kind has its examples too.
    Kind(Code),
    SlowestCall,
    Cost,
    Latest,
    Waiting,
    Avoidable,
    Overhead,
}

impl Ranking {
    fn length(&self) -> usize {
        match self {
            Self::Time | Self::Avoidable => 300,
            Self::SlowestCall => SLOWEST_CALLS,
            Self::Cost | Self::Overhead => 30,
            Self::Latest => 20,
            Self::Kind(_) | Self::Waiting => 5,
        }
    }

    /// How many of its places are filled in each round, when there is no room for all.
    fn places_per_round(&self) -> usize {
        if *self == Self::Avoidable { 3 } else { 1 }
    }
}

/// The highest score comes first, and the earlier task among equals.
type Rank = (Reverse<u64>, Moment);

/// What a view keeps of a task that it may list.
pub trait Listed {
    /// How many of the task's steps it still has.
    fn kept_step_count(&self) -> usize;

    /// Lets go of all but the steps that the briefest account needs.
    fn shorten(&mut self);
}

/// The top of each ranking. A task that is in several is kept once, under its number in the stream.
pub struct Shortlist<Kept> {
    keep: fn(&Task) -> Kept,
    rankings: BTreeMap<Ranking, Vec<(Rank, u64)>>,
    tasks: BTreeMap<u64, Kept>,
    kept_count: u64,
}

impl<Kept: Listed> Shortlist<Kept> {
    /// `keep` is called only for a task that wins a place.
    pub fn new(keep: fn(&Task) -> Kept) -> Self {
        Self { keep, rankings: BTreeMap::new(), tasks: BTreeMap::new(), kept_count: 0 }
    }

    pub fn add(&mut self, task: &Task) {
        if task.between_tasks {
            return;
        }
        let mut has_place = false;
        for (ranking, score) in scores(task) {
            let (rank, length) = ((Reverse(score), task.started_at), ranking.length());
            let places = self.rankings.entry(ranking).or_default();
            let place = places.partition_point(|(other, _)| *other <= rank);
            if place < length {
                places.insert(place, (rank, self.kept_count));
                places.truncate(length);
                has_place = true;
            }
        }
        if has_place {
            self.tasks.insert(self.kept_count, (self.keep)(task));
            self.kept_count += 1;
            if self.kept_count.is_multiple_of(TASKS_BETWEEN_SWEEPS) {
                self.sweep();
            }
        }
    }

    /// The first of every ranking, then the second of every ranking, and so on.
    pub fn most_wanted_first(&self) -> impl Iterator<Item = &Kept> {
        self.wanted_keys().into_iter().map(|key| &self.tasks[&key])
    }

    fn wanted_keys(&self) -> Vec<u64> {
        let placed = self.rankings.iter().flat_map(|(ranking, places)| {
            places.iter().enumerate().map(|(place, &(_, key))| (place / ranking.places_per_round(), key))
        });
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by_key(|&(round, _)| round);
        let mut seen = BTreeSet::new();
        placed.into_iter().map(|(_, key)| key).filter(|&key| seen.insert(key)).collect()
    }

    /// Lets go of the tasks that have lost their places, and of the steps that no page could have room for.
    fn sweep(&mut self) {
        let mut all = std::mem::take(&mut self.tasks);
        let mut step_count = 0;
        for (key, mut task) in self.wanted_keys().iter().filter_map(|key| all.remove_entry(key)) {
            step_count += task.kept_step_count();
            if step_count > MAX_STEPS {
                task.shorten();
            }
            self.tasks.insert(key, task);
        }
    }
}

fn scores(trace: &Trace) -> BTreeMap<Ranking, u64> {
    let mut scores = BTreeMap::from([
        (Ranking::Time, trace.wall().active_ms()),
        (Ranking::Latest, trace.completed_at.since(Moment::EARLIEST)),
    ]);
    scores.extend(trace.calls.iter().map(|call| (Ranking::SlowestCall, call.duration_ms)).max());
    scores.extend(trace.user_wait_ms.filter(|&ms| ms > 0).map(|ms| (Ranking::Waiting, ms)));
    scores.extend(trace.cost().map(|cost| (Ranking::Cost, cost.billionths())));
    // A loss may be all in money. A thousandth of a cent then ranks as a millisecond does.
    let size = |ms: Ms, usd: Option<Usd>| ms.max(usd.map_or(0, |usd| usd.billionths() / 10_000));
    let findings =
        trace.findings.iter().map(|it| (Ranking::Avoidable, &it.code, size(it.avoidable_ms(), it.waste_usd)));
    let overheads = trace.overheads.iter().map(|it| (Ranking::Overhead, &it.code, size(it.ms, it.usd)));
    for (overall, code, loss) in findings.chain(overheads) {
        for ranking in [overall, Ranking::Kind(code.clone())] {
            let score = scores.entry(ranking).or_default();
            *score = score.saturating_add(loss);
        }
    }
    scores
}
