//! How far each rule is from promotion.

use serde::Serialize;

use super::Thresholds;
use crate::analyze::{Analysis, FindingGroup};
use crate::detect::{RuleEntry, Selection};
use crate::model::names::RuleId;
use crate::model::time::Ms;
use crate::model::vocabulary::Confidence;

/// A rule's best evidence: the high-confidence finding group that is nearest to promoting it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleProgress {
    pub id: RuleId,
    pub promoted: bool,
    pub task_count: u64,
    pub total_waste_ms: Ms,
    pub tasks_needed: u64,
    pub waste_needed_ms: Ms,
    /// False if its detectors give only medium findings.
    pub promotable: bool,
}

/// The progress of each selected rule, with the promoted ones first.
pub fn progress(analysis: &Analysis, selection: &Selection, thresholds: &Thresholds) -> Vec<RuleProgress> {
    let mut rules: Vec<&RuleEntry> = selection.rules().collect();
    rules.sort_by_key(|rule| &rule.id);
    rules.dedup();
    let nearness = |group: &FindingGroup| {
        let tasks = group.task_count as f64 / thresholds.min_tasks as f64;
        tasks.min((group.avoidable_ms() + 1) as f64 / (thresholds.min_total_duration_ms + 1) as f64)
    };
    let mut groups = analysis.evidence(selection);
    groups.retain(|group| group.confidence == Confidence::High);
    groups.sort_by(|a, b| nearness(b).total_cmp(&nearness(a)));

    let progress_of = |rule: &RuleEntry| {
        let best =
            groups.iter().find(|group| selection.detector(&group.code).is_some_and(|it| it.rule == *rule));
        let (task_count, total_waste_ms) =
            best.map_or((0, 0), |group| (group.task_count, group.avoidable_ms()));
        let mut detectors = selection.detectors().filter(|detector| detector.rule == *rule);
        RuleProgress {
            id: rule.id.clone(),
            promoted: best.is_some_and(|group| thresholds.promotes(group)),
            task_count,
            total_waste_ms,
            tasks_needed: thresholds.min_tasks.saturating_sub(task_count),
            waste_needed_ms: thresholds.min_total_duration_ms.saturating_sub(total_waste_ms),
            promotable: detectors.any(|detector| detector.confidences.contains(&Confidence::High)),
        }
    };
    let mut all: Vec<_> = rules.into_iter().map(progress_of).collect();
    all.sort_by_key(|rule| std::cmp::Reverse((rule.promoted, rule.promotable, rule.total_waste_ms)));
    all
}
