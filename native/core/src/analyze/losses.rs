//! Findings and overheads as one list, the weightiest first.

use super::Analysis;
use crate::model::names::Code;
use crate::model::time::Ms;
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::{Confidence, MissCause};

/// All findings of one code and confidence, or all overheads of one code.
#[derive(Clone, Debug)]
pub struct Loss<'a> {
    pub code: &'a Code,
    /// An overhead has none.
    pub confidence: Option<Confidence>,
    pub task_count: u64,
    pub occurrence_count: u64,
    pub ms: Ms,
    pub usd: Option<Usd>,
    /// The cause that cost most, if they have causes.
    pub main_cause: Option<MissCause>,
}

impl Analysis {
    pub fn losses(&self) -> Vec<Loss<'_>> {
        let findings = self.findings().into_iter().map(|group| Loss {
            code: &group.code,
            confidence: Some(group.confidence),
            task_count: group.task_count,
            occurrence_count: group.occurrence_count,
            ms: group.avoidable_ms(),
            usd: group.waste_usd,
            main_cause: None,
        });
        let overheads = self.overheads().into_iter().map(|group| Loss {
            code: &group.code,
            confidence: None,
            task_count: group.task_count,
            occurrence_count: group.occurrence_count,
            ms: group.ms,
            usd: group.usd,
            main_cause: group.causes().first().map(|row| row.cause),
        });
        let mut losses: Vec<_> = findings.chain(overheads).collect();
        losses.sort_by(|a, b| self.weight(b.ms, b.usd).total_cmp(&self.weight(a.ms, a.usd)));
        losses
    }

    /// The time and the money of all the losses. A moment that two findings name counts once.
    pub fn lost(&self) -> (Ms, Option<Usd>) {
        let (mut ms, mut usd) = (self.totals.avoidable_ms(), None);
        for loss in self.losses() {
            ms = ms.saturating_add(if loss.confidence.is_none() { loss.ms } else { 0 });
            add_cost(&mut usd, loss.usd);
        }
        (ms.min(self.totals.wall().active_ms()), usd.min(self.totals.cost()))
    }

    /// How much some time and money matter: the larger of their shares of all the active time and all the cost.
    pub fn weight(&self, ms: Ms, usd: Option<Usd>) -> f64 {
        let cost = self.totals.cost().map_or(0, Usd::billionths);
        let of_money = usd.map_or(0.0, |usd| usd.billionths() as f64 / cost.max(1) as f64);
        of_money.max(ms as f64 / self.totals.wall().active_ms().max(1) as f64)
    }
}
