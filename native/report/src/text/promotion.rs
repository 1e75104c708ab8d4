//! The guidance that Coach Mode would give, and how far each rule is from promotion.

use tooltime_core::coach::{Guidance, RuleProgress, Thresholds};

use crate::format::{counted, duration};
use crate::{Document, Style};

/// `uncounted` is the number of high-confidence findings that were recorded under other sets or versions.
pub fn document(
    guidance: &Guidance,
    rules: &[RuleProgress],
    thresholds: &Thresholds,
    uncounted: u64,
) -> Document {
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
    for rule in rules {
        let style = if rule.promoted { Style::Warning } else { Style::Plain };
        document.indented(2, style, format!("{}: {}", rule.id, describe(rule, guidance)));
    }
    if uncounted > 0 {
        let findings = counted(uncounted, "finding");
        document.gap();
        document.text(
            Style::Dim,
            format!("Not counted: {findings} recorded under other detector sets or versions."),
        );
    }
    document
}

fn describe(rule: &RuleProgress, guidance: &Guidance) -> String {
    let evidence = format!("{}, {}", counted(rule.task_count, "task"), duration(rule.total_waste_ms));
    let is_shown = guidance.has_rule(&rule.id);
    if rule.promoted {
        return format!(
            "promoted ({evidence}){}",
            if is_shown { "" } else { ", but it waits for room or for a cold cache" }
        );
    }
    let tasks = (rule.tasks_needed > 0).then(|| counted(rule.tasks_needed, "more task"));
    let time = (rule.waste_needed_ms > 0).then(|| format!("{} more", duration(rule.waste_needed_ms)));
    let distance = match (rule.promotable, rule.task_count) {
        (false, _) => "never promoted, as its findings are medium".to_owned(),
        (true, 0) => "no evidence".to_owned(),
        (true, _) => format!(
            "needs {} ({evidence} so far)",
            [tasks, time].into_iter().flatten().collect::<Vec<_>>().join(" and ")
        ),
    };
    if is_shown { format!("baseline; {distance}") } else { distance }
}
