//! The little that a comparison keeps of each trace, and its sums by task or by session.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;

use super::estimate::Unit;
use super::{Design, Metric};
use crate::model::trace::{Id, Trace};
use crate::model::vocabulary::Arm;

const METRICS: usize = Metric::ALL.len();

#[derive(Default)]
pub struct Cohort {
    runs: Vec<Run>,
    /// Each selection that judged a trace. Core v1 records none.
    pub(super) selections: BTreeSet<Option<Vec<CompactString>>>,
    arms: BTreeSet<Option<Arm>>,
    pub rejected_trace_count: u64,
}

pub(super) struct Run {
    task_id: Id,
    session_id: Id,
    pub policy_version: Option<CompactString>,
    values: [u64; METRICS],
}

impl<'a> FromIterator<&'a Trace> for Cohort {
    fn from_iter<I: IntoIterator<Item = &'a Trace>>(traces: I) -> Self {
        let mut cohort = Self::default();
        traces.into_iter().for_each(|trace| cohort.add(trace));
        cohort
    }
}

impl Cohort {
    pub fn add(&mut self, trace: &Trace) {
        self.runs.push(Run {
            task_id: trace.task_id.clone(),
            session_id: trace.session_id.clone(),
            policy_version: trace.policy_version.clone(),
            values: std::array::from_fn(|index| Metric::ALL[index].of(trace)),
        });
        let mut sets = trace.detector_sets.clone();
        sets.iter_mut().for_each(|sets| sets.sort_unstable());
        self.selections.insert(sets);
        self.arms.insert(trace.arm);
    }

    /// The rejected ones too.
    pub fn item_count(&self) -> u64 {
        self.runs.len() as u64 + self.rejected_trace_count
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter()
    }

    /// The id of each run that has no partner among these tasks.
    pub(super) fn tasks_outside(&self, tasks: &Units<'_>) -> Vec<&Id> {
        self.runs().map(|run| &run.task_id).filter(|id| !tasks.sums.contains_key(id)).collect()
    }

    pub(super) fn lacks_session_ids(&self) -> bool {
        self.runs().any(|run| run.session_id.as_str() == Id::LEGACY_SESSION)
    }

    pub(super) fn is_judged_like(&self, other: &Self) -> bool {
        self.runs.is_empty() || other.runs.is_empty() || self.selections == other.selections
    }

    /// Whether every trace was drawn, and each arm is wholly on one side.
    pub(super) fn is_drawn_against(&self, other: &Self) -> bool {
        let is_one_arm = |cohort: &Self| cohort.arms.len() <= 1 && !cohort.arms.contains(&None);
        is_one_arm(self) && is_one_arm(other) && self.arms != other.arms
    }
}

/// Whole numbers add up alike in any order.
#[derive(Default)]
pub(super) struct Sum {
    run_count: u64,
    totals: [u128; METRICS],
}

impl Sum {
    pub fn unit(&self, metric: Metric) -> Unit {
        Unit { total: self.totals[metric as usize] as f64, count: self.run_count as f64 }
    }
}

/// Runs added up by task for a paired design, else by session.
pub(super) struct Units<'a> {
    sums: BTreeMap<&'a Id, Sum>,
    pub run_count: u64,
}

impl<'a> Units<'a> {
    pub fn of(runs: impl Iterator<Item = &'a Run>, design: Design) -> Self {
        let mut units = Self { sums: BTreeMap::new(), run_count: 0 };
        for run in runs {
            units.run_count += 1;
            let id = match design {
                Design::Paired if run.task_id.as_str() == Id::LEGACY_TASK => continue,
                Design::Paired => &run.task_id,
                Design::Unpaired => &run.session_id,
            };
            let sum = units.sums.entry(id).or_default();
            sum.run_count += 1;
            sum.totals.iter_mut().zip(run.values).for_each(|(total, value)| *total += u128::from(value));
        }
        units
    }

    pub fn len(&self) -> usize {
        self.sums.len()
    }

    pub fn sums(&self) -> impl Iterator<Item = &Sum> {
        self.sums.values()
    }

    pub fn shared_with<'b>(&'b self, other: &'b Units<'_>) -> impl Iterator<Item = (&'b Sum, &'b Sum)> {
        self.sums.iter().filter_map(|(id, sum)| Some((sum, other.sums.get(*id)?)))
    }
}
