//! What to change first, by the time or the money that it could save.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::analyze::{Analysis, FindingGroup};
use tooltime_core::classify::agents::Agent;
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::{Usd, add_cost};
use tooltime_core::model::vocabulary::{Confidence, Mode, Source};

use crate::Context;
use crate::format::{duration, money};

const MAX_STEPS: usize = 3;
/// `pi-tooltime prompt` has the rest.
const MAX_LINES: usize = 2;
/// A smaller share of both the time and the money is not worth anyone's attention.
const SMALLEST_SHARE: f64 = 0.002;
/// Nor is less than both of these, however large a share of a short session it is.
const SMALLEST_MS: Ms = 5_000;
const SMALLEST_DOLLARS: f64 = 0.05;

/// One thing for the user to do.
#[derive(Clone, Debug, Default)]
pub struct Advice {
    /// What it could save, such as `12m 04s and $2.10`.
    pub saving: String,
    /// A whole sentence.
    pub action: String,
    /// Lines for AGENTS.md, which the action introduces.
    pub lines: Vec<String>,
}

#[derive(Default)]
struct Candidate {
    ms: Ms,
    usd: Option<Usd>,
    step: Advice,
}

impl Candidate {
    fn is_worth_a_step(&self) -> bool {
        self.ms >= SMALLEST_MS || self.usd.is_some_and(|usd| usd.dollars() >= SMALLEST_DOLLARS)
    }
}

pub fn advice(analysis: &Analysis, context: &Context) -> Vec<Advice> {
    let files = instruction_files(analysis);
    let best_first = |mut candidates: Vec<Candidate>| {
        let share = |it: &Candidate| super::weight(it.ms, it.usd, analysis);
        candidates.retain(|it| share(it) >= SMALLEST_SHARE);
        candidates.sort_by(|a, b| share(b).total_cmp(&share(a)));
        candidates.into_iter().take(MAX_STEPS)
    };

    // All the rules go into one file, so they are one step. Coach Mode is offered only for those that it would give.
    let promoted = rules(analysis, context, |group| context.thresholds.promotes(group));
    let is_promoted = !promoted.is_empty();
    let rules = if is_promoted {
        promoted
    } else {
        rules(analysis, context, |group| group.confidence == Confidence::High)
    };
    let coaching = best_first(rules).take(MAX_LINES).reduce(|mut all, rule| {
        all.ms = all.ms.saturating_add(rule.ms).min(analysis.totals.avoidable_ms());
        add_cost(&mut all.usd, rule.usd);
        all.step.lines.extend(rule.step.lines);
        all
    });
    let coaching = coaching.map(|mut all| {
        let these = if all.step.lines.len() == 1 { "this line" } else { "these lines" };
        all.step.action = if is_promoted && analysis.modes.contains_key(&Mode::Coach) {
            format!("Keep Coach Mode on, or paste {these} into AGENTS.md:")
        } else if is_promoted && analysis.sources.contains(&Source::PiSession) {
            format!("Run /tooltime mode coach in Pi, or paste {these} into AGENTS.md:")
        } else {
            format!("Paste {these} into {files}:")
        };
        all
    });
    let overheads = analysis.overheads().into_iter().map(|group| Candidate {
        ms: group.ms,
        usd: group.usd,
        step: Advice {
            action: format!(
                "{}: {}",
                context.title(&group.code),
                context.advice(&group.code).replace("AGENTS.md", &files)
            ),
            ..Advice::default()
        },
    });
    let candidates = coaching.into_iter().chain(overheads).filter(Candidate::is_worth_a_step);
    let steps = best_first(candidates.collect()).map(|it| {
        let time = (it.ms > 0).then(|| duration(it.ms));
        let saving: Vec<_> = time.into_iter().chain(it.usd.map(money)).collect();
        Advice { saving: saving.join(" and "), ..it.step }
    });
    steps.collect()
}

/// Where the agents that did this work look for their instructions.
fn instruction_files(analysis: &Analysis) -> String {
    let file_of = |&source| Agent::of(Some(source)).instruction_file;
    Vec::from_iter(analysis.sources.iter().map(file_of).collect::<BTreeSet<_>>()).join(" and ")
}

/// A candidate for each rule that has findings which count.
fn rules(analysis: &Analysis, context: &Context, counts: impl Fn(&FindingGroup) -> bool) -> Vec<Candidate> {
    let mut by_rule = BTreeMap::<_, Candidate>::new();
    for group in analysis.findings().into_iter().filter(|group| counts(group)) {
        let line = context.advice(&group.code);
        let rule = by_rule.entry(line).or_default();
        rule.ms = rule.ms.saturating_add(group.avoidable_ms());
        add_cost(&mut rule.usd, group.waste_usd);
        rule.step.lines = vec![line.to_owned()];
    }
    by_rule.into_values().collect()
}
