//! The tasks on one side of a comparison, and their sums by task or by session.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::estimate::Unit;
use super::observation::{JudgedBy, METRICS, Observation, Role, whole_tasks};
use super::{Design, Metric, Sides};
use crate::model::names::{CaseId, Id};
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::usage::Usd;

/// The tasks that lack a figure may be unlike the rest, so a verdict needs it of nearly all.
const LEAST_COVERAGE: f64 = 0.9;

/// The tasks on one side of a comparison, in any order.
#[derive(Default)]
pub struct Cohort {
    observations: Vec<Observation>,
    /// One copy of each selection, for the observations to share.
    known_selections: BTreeSet<JudgedBy>,
    pub rejected_trace_count: u64,
}

/// What makes runs one unit: a harness's case, or the id of a task or of a session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Case(&'a CaseId),
    Id(&'a Id),
}

impl Observation {
    fn pairing_key(&self) -> Key<'_> {
        self.case_id.as_ref().map_or(Key::Id(&self.task_id), Key::Case)
    }
}

impl<'a> FromIterator<&'a Task> for Cohort {
    fn from_iter<I: IntoIterator<Item = &'a Task>>(tasks: I) -> Self {
        let mut cohort = Self::default();
        tasks.into_iter().for_each(|task| cohort.add(task));
        cohort
    }
}

impl Cohort {
    pub fn add(&mut self, task: &Task) {
        let mut sets = task.detector_sets.clone();
        sets.iter_mut().for_each(|sets| sets.sort_unstable());
        let judged_by = self.known_selections.get(&sets).cloned().unwrap_or_else(|| Arc::new(sets));
        self.known_selections.insert(Arc::clone(&judged_by));
        self.observations.push(Observation::new(task, judged_by));
    }

    /// How many tasks were added, those of subagents included.
    pub fn task_count(&self) -> u64 {
        self.observations().filter(|it| it.role != Role::Spending).count() as u64
    }

    /// The same cohort, in which each observation is a task with all that was done on its behalf.
    pub(super) fn whole(&self) -> Self {
        Self {
            observations: whole_tasks(self.observations.clone()),
            rejected_trace_count: self.rejected_trace_count,
            ..Self::default()
        }
    }

    /// The tasks that ended before a moment, and the rest.
    pub(super) fn split_at(self, moment: Moment) -> Sides<Self> {
        let (earlier, later) = self.observations.into_iter().partition(|it| it.completed_at < moment);
        Sides {
            baseline: Self { observations: earlier, ..self },
            candidate: Self { observations: later, ..Self::default() },
        }
    }

    pub(super) fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.observations.iter()
    }

    /// Each observation that has no partner among these tasks.
    pub(super) fn tasks_outside<'a>(&'a self, tasks: &Units<'a>) -> Vec<Key<'a>> {
        self.observations()
            .map(Observation::pairing_key)
            .filter(|key| !tasks.sums.contains_key(key))
            .collect()
    }

    /// What the price list adds to those of its tasks whose cost is known.
    pub(super) fn list_priced(&self) -> Usd {
        let priced = self.observations().filter(|it| it.values[Metric::Cost as usize].is_some());
        priced.fold(Usd::default(), |sum, it| sum + it.list_priced)
    }

    pub(super) fn lacks_session_ids(&self) -> bool {
        self.observations().any(|observation| observation.session_id.as_str() == Id::LEGACY_SESSION)
    }

    /// Each selection that judged a task.
    pub(super) fn selections(&self) -> BTreeSet<&JudgedBy> {
        self.observations().map(|it| &it.judged_by).collect()
    }

    pub(super) fn is_judged_like(&self, other: &Self) -> bool {
        self.observations.is_empty()
            || other.observations.is_empty()
            || self.selections() == other.selections()
    }

    /// Whether every trace was drawn, and each arm is wholly on one side.
    pub(super) fn is_drawn_against(&self, other: &Self) -> bool {
        let arms =
            [self, other].map(|cohort| cohort.observations().map(|it| it.arm).collect::<BTreeSet<_>>());
        arms.iter().all(|arms| arms.len() <= 1 && !arms.contains(&None)) && arms[0] != arms[1]
    }
}

/// Whole numbers add up alike in any order.
#[derive(Default)]
pub(super) struct Sum {
    /// How many of the runs have each figure.
    counts: [u64; METRICS],
    totals: [i128; METRICS],
}

impl Sum {
    /// Over the runs that have the figure, if any has.
    pub fn unit(&self, metric: Metric) -> Option<Unit> {
        let (total, count) = (self.totals[metric as usize], self.counts[metric as usize]);
        (count > 0).then(|| Unit { total: total as f64 / metric.scale(), count: count as f64 })
    }
}

/// Runs added up by task for a paired design, else by session.
pub(super) struct Units<'a> {
    sums: BTreeMap<Key<'a>, Sum>,
    pub observation_count: u64,
    /// How many of the observations have each figure.
    counts: [u64; METRICS],
}

impl<'a> Units<'a> {
    pub fn of(observations: impl Iterator<Item = &'a Observation>, design: Design) -> Self {
        let mut units = Self { sums: BTreeMap::new(), observation_count: 0, counts: [0; METRICS] };
        for observation in observations {
            units.observation_count += 1;
            let known = || (0..METRICS).filter_map(|index| Some((index, observation.values[index]?)));
            known().for_each(|(index, _)| units.counts[index] += 1);
            let id = match design {
                Design::Paired => match observation.pairing_key() {
                    Key::Id(id) if *id == Id::LEGACY_TASK => continue,
                    key => key,
                },
                Design::Unpaired => Key::Id(&observation.session_id),
            };
            let sum = units.sums.entry(id).or_default();
            for (index, value) in known() {
                sum.counts[index] += 1;
                sum.totals[index] += i128::from(value);
            }
        }
        units
    }

    /// How many of the observations have this figure.
    pub fn count_with(&self, metric: Metric) -> u64 {
        self.counts[metric as usize]
    }

    /// Whether enough of them have it for their mean to speak for the cohort.
    pub fn covers(&self, metric: Metric) -> bool {
        self.count_with(metric) as f64 >= LEAST_COVERAGE * self.observation_count as f64
    }

    pub fn is_complete_in(&self, metric: Metric) -> bool {
        self.count_with(metric) == self.observation_count
    }

    pub fn len(&self) -> usize {
        self.sums.len()
    }

    pub fn sums(&self) -> impl Iterator<Item = &Sum> {
        self.sums.values()
    }

    /// The cases that both sides ran.
    pub fn cases_shared_with<'b>(
        &'b self,
        other: &'b Self,
    ) -> impl Iterator<Item = (&'a CaseId, Sides<&'b Sum>)> {
        self.sums.iter().filter_map(|(key, baseline)| match *key {
            Key::Case(id) => Some((id, Sides { baseline, candidate: other.sums.get(key)? })),
            Key::Id(_) => None,
        })
    }

    pub fn shared_with<'b>(&'b self, other: &'b Self) -> impl Iterator<Item = (&'b Sum, &'b Sum)> {
        self.sums.iter().filter_map(|(id, sum)| Some((sum, other.sums.get(id)?)))
    }
}
