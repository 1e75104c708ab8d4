//! The guidance that Coach Mode would give, and how far each rule is from promotion.

use serde::Serialize;

use super::text::{counted, duration};
use super::{Document, Style};
use crate::analyze::{Analysis, FindingGroup};
use crate::coach::{Guidance, Thresholds};
use crate::model::time::Ms;
use crate::model::vocabulary::Confidence;
use crate::registry::{Rule, Selection};

/// A rule's best evidence: the high-confidence finding group that is nearest to promoting it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    id: &'static str,
    promoted: bool,
    task_count: u64,
    total_waste_ms: Ms,
    tasks_needed: u64,
    waste_needed_ms: Ms,
    /// False if its detectors give only medium findings.
    promotable: bool,
}

pub fn standings(analysis: &Analysis, selection: &Selection, thresholds: &Thresholds) -> Vec<Standing> {
    let mut rules: Vec<&Rule> = selection.detectors().map(|detector| detector.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup();
    let progress = |group: &FindingGroup| {
        let tasks = group.task_count as f64 / thresholds.min_tasks as f64;
        tasks.min((group.total_waste_ms + 1) as f64 / (thresholds.min_total_duration_ms + 1) as f64)
    };
    let mut groups = analysis.findings();
    groups.retain(|group| {
        group.confidence == Confidence::High && selection.detector(group.detector.code).is_some()
    });
    groups.sort_by(|a, b| progress(b).total_cmp(&progress(a)));

    let standing = |rule: &Rule| {
        let best = groups.iter().find(|group| group.detector.rule == rule);
        let (task_count, total_waste_ms) =
            best.map_or((0, 0), |group| (group.task_count, group.total_waste_ms));
        let mut detectors = selection.detectors().filter(|detector| detector.rule == rule);
        Standing {
            id: rule.id,
            promoted: best.is_some_and(|group| thresholds.promotes(group)),
            task_count,
            total_waste_ms,
            tasks_needed: thresholds.min_tasks.saturating_sub(task_count),
            waste_needed_ms: thresholds.min_total_duration_ms.saturating_sub(total_waste_ms),
            promotable: detectors.any(|detector| detector.confidences.contains(&Confidence::High)),
        }
    };
    let mut standings: Vec<_> = rules.into_iter().map(standing).collect();
    standings.sort_by_key(|rule| std::cmp::Reverse((rule.promoted, rule.promotable, rule.total_waste_ms)));
    standings
}

pub fn document(guidance: &Guidance, standings: &[Standing], thresholds: &Thresholds) -> Document {
    let mut document = if guidance.rules.is_empty() {
        Document::titled("Coach Mode has no guidance to give")
    } else {
        Document::titled(format!("Coach Mode's guidance (policy {})", guidance.policy_version))
    };
    for line in guidance.text.lines() {
        document.indented(2, Style::Accent, line);
    }
    let (tasks, time) = (counted(thresholds.min_tasks, "task"), duration(thresholds.min_total_duration_ms));
    document.heading(format!("A rule is promoted at {tasks} and {time} of high-confidence findings"));
    for standing in standings {
        let style = if standing.promoted { Style::Warning } else { Style::Plain };
        document.indented(2, style, format!("{}: {}", standing.id, standing.describe(guidance)));
    }
    document
}

impl Standing {
    fn describe(&self, guidance: &Guidance) -> String {
        let evidence = format!("{}, {}", counted(self.task_count, "task"), duration(self.total_waste_ms));
        let is_shown = guidance.has_rule(self.id);
        if self.promoted {
            return format!(
                "promoted ({evidence}){}",
                if is_shown { "" } else { ", but there is no room for it" }
            );
        }
        let tasks = (self.tasks_needed > 0).then(|| counted(self.tasks_needed, "more task"));
        let time = (self.waste_needed_ms > 0).then(|| format!("{} more", duration(self.waste_needed_ms)));
        let distance = match (self.promotable, self.task_count) {
            (false, _) => "never promoted, as its findings are medium".to_owned(),
            (true, 0) => "no evidence".to_owned(),
            (true, _) => format!(
                "needs {} ({evidence} so far)",
                [tasks, time].into_iter().flatten().collect::<Vec<_>>().join(" and ")
            ),
        };
        if is_shown { format!("baseline; {distance}") } else { distance }
    }
}
