//! Findings and overheads, added up by code.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use ts_rs::TS;

use super::totals::grow;
use crate::detect::Selection;
use crate::model::names::{Code, SetId};
use crate::model::time::{Moment, Ms};
use crate::model::trace::Trace;
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::{Confidence, MissCause};

/// All findings of one code and confidence.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingGroup {
    pub code: Code,
    pub confidence: Confidence,
    pub task_count: u64,
    pub occurrence_count: u64,
    /// The tools' share.
    pub total_waste_ms: Ms,
    pub model_waste_ms: Ms,
    pub waste_usd: Option<Usd>,
    pub last_seen_at: Moment,
}

/// All overheads of one code.
#[derive(Clone, Debug, PartialEq)]
pub struct OverheadGroup {
    pub code: Code,
    pub task_count: u64,
    pub occurrence_count: u64,
    pub ms: Ms,
    pub usd: Option<Usd>,
    by_cause: BTreeMap<MissCause, CauseRow>,
    has_causes: bool,
}

/// The misses of the cache that had one cause.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct CauseRow {
    pub cause: MissCause,
    pub occurrence_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_usd: Option<Usd>,
}

impl OverheadGroup {
    /// The costliest come first. Once any has a cause, one that was stored without counts as unknown.
    pub fn causes(&self) -> Vec<CauseRow> {
        let mut rows: Vec<_> = self.by_cause.values().copied().filter(|_| self.has_causes).collect();
        rows.sort_by_key(|row| Reverse((row.total_usd, row.occurrence_count)));
        rows
    }
}

type ByKind = BTreeMap<(Code, Confidence), FindingGroup>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct FindingGroups {
    all: ByKind,
    /// The same findings, by the sets that judged their tasks. Core v1's traces name none.
    by_selection: BTreeMap<Vec<SetId>, ByKind>,
    overheads: BTreeMap<Code, OverheadGroup>,
}

impl FindingGroup {
    /// In tools and in the model together.
    pub fn avoidable_ms(&self) -> Ms {
        self.total_waste_ms.saturating_add(self.model_waste_ms)
    }

    fn add_to(&self, groups: &mut ByKind) {
        let Some(sum) = groups.get_mut(&(self.code.clone(), self.confidence)) else {
            groups.insert((self.code.clone(), self.confidence), self.clone());
            return;
        };
        sum.task_count += self.task_count;
        grow(&mut sum.occurrence_count, self.occurrence_count);
        grow(&mut sum.total_waste_ms, self.total_waste_ms);
        grow(&mut sum.model_waste_ms, self.model_waste_ms);
        add_cost(&mut sum.waste_usd, self.waste_usd);
        sum.last_seen_at = sum.last_seen_at.max(self.last_seen_at);
    }
}

impl FindingGroups {
    pub fn add(&mut self, trace: &Trace) {
        let mut seen = BTreeSet::new();
        let own = trace.findings.iter().map(|finding| FindingGroup {
            code: finding.code.clone(),
            confidence: finding.confidence,
            task_count: seen.insert((&finding.code, finding.confidence)).into(),
            occurrence_count: finding.count(),
            total_waste_ms: finding.suspected_waste_ms,
            model_waste_ms: finding.model_waste_ms.unwrap_or(0).min(trace.wall().model_ms),
            waste_usd: finding.waste_usd,
            last_seen_at: trace.completed_at,
        });
        let carried = trace.carried_waste.iter().map(|waste| FindingGroup {
            code: waste.code.clone(),
            confidence: waste.confidence,
            task_count: 0,
            occurrence_count: 0,
            total_waste_ms: 0,
            model_waste_ms: 0,
            waste_usd: waste.usd,
            last_seen_at: trace.completed_at,
        });
        for group in own.chain(carried.filter(|group| group.waste_usd.is_some())) {
            group.add_to(&mut self.all);
            group.add_to(
                self.by_selection.entry(trace.detector_sets.clone().unwrap_or_default()).or_default(),
            );
        }
        let mut seen = BTreeSet::new();
        for overhead in &trace.overheads {
            let none = || OverheadGroup {
                code: overhead.code.clone(),
                task_count: 0,
                occurrence_count: 0,
                ms: 0,
                usd: None,
                by_cause: BTreeMap::new(),
                has_causes: false,
            };
            let group = self.overheads.entry(overhead.code.clone()).or_insert_with(none);
            group.task_count += u64::from(seen.insert(&overhead.code));
            grow(&mut group.occurrence_count, overhead.count());
            grow(&mut group.ms, overhead.ms);
            add_cost(&mut group.usd, overhead.usd);
            let cause = overhead.cause.unwrap_or(MissCause::Unknown);
            let row = group.by_cause.entry(cause).or_insert(CauseRow {
                cause,
                occurrence_count: 0,
                total_usd: None,
            });
            grow(&mut row.occurrence_count, overhead.count());
            add_cost(&mut row.total_usd, overhead.usd);
            group.has_causes |= overhead.cause.is_some();
        }
    }

    pub fn all(&self) -> Vec<&FindingGroup> {
        costliest_first(self.all.values().collect())
    }

    /// A new version of a set usually drops some false alarms, so the old version's findings don't count for it.
    pub fn recorded_under(&self, selection: &Selection) -> Vec<FindingGroup> {
        let mut groups = ByKind::new();
        for set in selection.sets() {
            // A trace that names no sets is Core v1's, from before any set had a second version.
            let has_set = |ids: &[SetId]| ids.contains(&set.id) || (ids.is_empty() && set.version == 1);
            let recorded =
                self.by_selection.iter().filter(|(ids, _)| has_set(ids)).flat_map(|(_, of)| of.values());
            let own =
                recorded.filter(|group| set.detectors.iter().any(|detector| detector.code == group.code));
            own.for_each(|group| group.add_to(&mut groups));
        }
        costliest_first(groups.into_values().collect())
    }

    pub fn overheads(&self) -> Vec<&OverheadGroup> {
        let mut groups: Vec<_> = self.overheads.values().collect();
        groups.sort_by_key(|group| Reverse((group.ms, group.usd)));
        groups
    }
}

/// The groups come in order of code and confidence, and the sort is stable.
fn costliest_first<Group: Borrow<FindingGroup>>(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| Reverse((group.borrow().avoidable_ms(), group.borrow().task_count)));
    groups
}
