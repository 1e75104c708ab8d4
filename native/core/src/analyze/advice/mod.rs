//! What one change would have saved on these tasks. It is a replay of their own turns, and so an estimate.

mod cache;
mod compaction;
mod hints;

use std::collections::BTreeMap;

use super::Analysis;
use crate::detect::Selection;
use crate::model::names::Code;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::{Confidence, MissCause};

pub use cache::CacheRemedy;
pub use compaction::{Compaction, READ_AGAIN_TOKENS};
pub use hints::{HORIZON_TURNS, Hint};

/// A smaller share of both the bill and the active time is not worth anyone's attention.
const SMALLEST_SHARE: f64 = 0.02;
/// Nor is less than both of these, however large a share of a short session it is.
const SMALLEST_MS: Ms = 60_000;
const SMALLEST_DOLLARS: f64 = 0.5;

/// One thing to change, and what that would have saved after the changes above it.
#[derive(Clone, Debug)]
pub struct Advice {
    /// `compact-earlier`, or the id of a rule.
    pub code: String,
    pub change: Change,
    pub usd: Option<Usd>,
    pub ms: Ms,
    /// The part of `usd` that compacting earlier would have saved too.
    overlap: Usd,
}

/// What a piece of advice asks for.
#[derive(Clone, Debug)]
pub enum Change {
    Compaction(Compaction),
    /// Something about the cache, for the cause of this overhead that cost most.
    Cache(Code, MissCause, CacheRemedy),
    /// A rule for the model, which findings of this code call for.
    Rule(Code),
    /// What the rule of this overhead says.
    Overhead(Code),
}

/// What is kept of the tasks so that they can be replayed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ReplayData {
    turns: compaction::LargeTurns,
    cache: cache::Pauses,
}

impl ReplayData {
    pub fn add(&mut self, task: &Task) {
        self.turns.add(task);
        self.cache.add(task);
    }
}

impl Analysis {
    /// The weightiest comes first. Each is worked out after those above it, so they may be added up.
    pub fn advice(&self, known: &Selection) -> Vec<Advice> {
        let compaction = self.replay.turns.best_compaction();
        let overlap = |code: &Code, cause| {
            compaction
                .as_ref()
                .and_then(|it| it.spared.get(&(code.clone(), cause)).copied())
                .unwrap_or_default()
        };
        let mut by_rule = BTreeMap::<String, Advice>::new();
        let mut offer = |code: &Code, change, ms: Ms, usd: Option<Usd>, overlap: Usd| {
            let Some(rule) = known.detector(code).map(|detector| detector.rule.id.to_string()) else {
                return;
            };
            let advice = by_rule.entry(rule.clone()).or_insert(Advice {
                code: rule,
                change,
                usd: None,
                ms: 0,
                overlap: Usd::default(),
            });
            (advice.ms, advice.overlap) = (advice.ms.saturating_add(ms), advice.overlap + overlap);
            add_cost(&mut advice.usd, usd);
        };

        let mut time_left = self.totals.avoidable_ms();
        for group in self.findings().into_iter().filter(|group| group.confidence == Confidence::High) {
            let ms = group.avoidable_ms().min(time_left);
            time_left -= ms;

            offer(
                &group.code,
                Change::Rule(group.code.clone()),
                ms,
                group.waste_usd,
                overlap(&group.code, None),
            );
        }
        for group in self.overheads() {
            let (code, causes) = (&group.code, group.causes());
            if causes.is_empty() {
                offer(code, Change::Overhead(code.clone()), group.ms, group.usd, overlap(code, None));
            } else if let Some(main) = causes.iter().find(|row| row.cause != MissCause::Unknown) {
                let paid = main.total_usd.unwrap_or_default();
                let (remedy, saving) = if main.cause == MissCause::Idle {
                    self.replay.cache.best_remedy()
                } else {
                    (CacheRemedy::Avoid, paid)
                };
                let spared = overlap(code, Some(main.cause))
                    .times(saving.billionths() as f64 / paid.billionths().max(1) as f64);
                offer(code, Change::Cache(code.clone(), main.cause, remedy), 0, Some(saving), spared);
            }
        }

        let mut list: Vec<_> = by_rule.into_values().collect();
        list.extend(compaction.map(|compaction| Advice {
            code: "compact-earlier".to_owned(),
            usd: Some(compaction.middle()),
            change: Change::Compaction(compaction),
            ms: 0,
            overlap: Usd::default(),
        }));
        self.rank(&mut list);
        charge_once(&mut list);
        self.rank(&mut list);
        list
    }

    fn rank(&self, list: &mut Vec<Advice>) {
        let weight = |advice: &Advice| self.weight(advice.ms, advice.usd);
        list.retain(|advice| {
            let is_noticeable =
                advice.ms >= SMALLEST_MS || advice.usd.is_some_and(|usd| usd.dollars() >= SMALLEST_DOLLARS);
            is_noticeable && weight(advice) >= SMALLEST_SHARE
        });
        list.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
}

/// What both a compaction and another change would have saved goes to the one that stands higher.
fn charge_once(list: &mut [Advice]) {
    let mut taken = Usd::default();
    let mut is_below_compaction = false;
    for advice in list {
        if let Change::Compaction(compaction) = &mut advice.change {
            compaction.saving = compaction.saving.map(|usd| usd - taken);
            (advice.usd, is_below_compaction) = (Some(compaction.middle()), true);
        } else if is_below_compaction {
            advice.usd = advice.usd.map(|usd| usd - advice.overlap).filter(|&usd| usd > Usd::default());
        } else {
            taken += advice.overlap;
        }
    }
}
