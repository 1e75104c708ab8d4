//! From a timeline to its findings and overheads.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::price::{AvoidableTime, Price, Pricer};
use super::{CallFacts, DetectorEntry, DetectorKind, Flag, Reason, Selection, TaskFacts};
use crate::model::names::{Code, SetId};
use crate::model::trace::{Finding, Overhead};
use crate::model::vocabulary::MissCause;
use crate::record::Timeline;

/// What a selection made of one task.
#[derive(Debug, Default)]
pub struct Detection {
    /// The costliest come first, here and in `overheads`.
    pub findings: Vec<Finding>,
    pub overheads: Vec<Overhead>,
    pub faults: Vec<Fault>,
    /// The time of all the findings, and of those of each code.
    pub time: AvoidableTime,
    pub time_by_code: BTreeMap<Code, AvoidableTime>,
    pub(super) sets: Vec<SetId>,
}

/// A detector that went wrong. It loses its own findings for that task, and harms no other.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The detector {code} failed: {cause}")]
pub struct Fault {
    pub code: Code,
    pub cause: String,
}

impl Timeline {
    /// Shows `look` the task as a detector sees it.
    pub fn with_facts<T>(&self, look: impl FnOnce(&TaskFacts<'_>) -> T) -> T {
        let all_calls: Vec<_> = self.calls.iter().map(CallFacts).collect();
        let calls: Vec<_> = all_calls.iter().copied().filter(|call| !call.never_ran).collect();
        let pricer = Pricer::new(self);
        look(&TaskFacts {
            calls: &calls,
            all_calls: &all_calls,
            turns: &self.turns,
            compactions: &self.compactions,
            intent: self.header.intent,
            worded_intent: self.header.worded_intent,
            task_wall_ms: self.ending.wall_ms,
            slow_call_ms: self.header.limits.slow_call_ms,
            round_trip_ms: pricer.pace.round_trip_ms,
            ms_per_token: pricer.pace.ms_per_token,
            pricer: &pricer,
        })
    }
}

pub fn detect(timeline: &Timeline, selection: &Selection) -> Detection {
    let mut detection = Detection { sets: selection.ids(), ..Detection::default() };
    if timeline.header.between_tasks {
        return detection;
    }
    let mut findings = Vec::new();
    timeline.with_facts(|task| {
        let answers = selection.sets().iter().flat_map(|set| {
            set.detectors.iter().zip(set.check(task)).map(move |(detector, flags)| (set, detector, flags))
        });
        for (set, detector, flags) in answers {
            let flags = flags.and_then(|flags| checked(flags, detector, timeline)).unwrap_or_else(|cause| {
                let fault = Fault { code: detector.code.clone(), cause };
                set.host.iter().for_each(|host| host.report(&fault));
                detection.faults.push(fault);
                Vec::new()
            });
            for flag in flags {
                match detector.kind {
                    DetectorKind::Finding => findings.extend(finding_of(detector, flag, task)),
                    DetectorKind::Overhead => {
                        detection.overheads.push(overhead_of(&detector.code, &flag, task))
                    }
                }
            }
        }
    });

    findings.sort_by(|(a, _), (b, _)| {
        (Reverse(a.avoidable_ms()), &a.code, a.call_sequences[0]).cmp(&(
            Reverse(b.avoidable_ms()),
            &b.code,
            b.call_sequences[0],
        ))
    });
    for (finding, price) in findings {
        detection.time.add(&price);
        detection.time_by_code.entry(finding.code.clone()).or_default().add(&price);
        detection.findings.push(finding);
    }
    detection.overheads.sort_by_key(|overhead| Reverse((overhead.ms, overhead.usd)));
    detection
}

fn checked(flags: Vec<Flag>, detector: &DetectorEntry, timeline: &Timeline) -> Result<Vec<Flag>, String> {
    for flag in &flags {
        if flag
            .sequences
            .iter()
            .chain(&flag.related)
            .chain(&flag.spared)
            .any(|&call| timeline.call(call).is_none())
        {
            return Err("it named a call that it was not shown".to_owned());
        } else if flag.turns.iter().chain(&flag.round_trips).any(|&turn| timeline.turn(turn).is_none()) {
            return Err("it named a turn that it was not shown".to_owned());
        } else if !detector.confidences.contains(&flag.confidence) {
            return Err("it claimed a confidence that it does not declare".to_owned());
        }
    }
    Ok(flags)
}

/// A flag that is left with no call makes no finding, since schema 1 demands one.
fn finding_of(detector: &DetectorEntry, flag: Flag, task: &TaskFacts<'_>) -> Option<(Finding, Price)> {
    let price = Some(task.pricer.price(&flag)).filter(|price| !price.calls.is_empty())?;
    let mut related_sequences = flag.related;
    related_sequences.sort_unstable();
    related_sequences.dedup();
    related_sequences.retain(|sequence| price.calls.binary_search(sequence).is_err());
    let finding = Finding {
        code: detector.code.clone(),
        signature: detector.code.clone(),
        guidance_id: detector.rule.id.clone(),
        guidance: detector.rule.text.clone(),
        confidence: flag.confidence,
        call_sequences: price.calls.clone(),
        suspected_waste_ms: task.pricer.tool_ms(&price),
        model_waste_ms: (!price.model_time.is_empty()).then(|| price.model_ms()),
        waste_usd: price.usd,
        cost_share: None,
        turn_sequences: price.model_time.keys().copied().collect(),
        related_sequences,
        folded_count: 0,
    };
    Some((finding, price))
}

fn overhead_of(code: &Code, flag: &Flag, task: &TaskFacts<'_>) -> Overhead {
    let price = task.pricer.price(flag);
    let (ms, usd) = flag.cost.unwrap_or((task.pricer.tool_ms(&price) + price.model_ms(), price.usd));
    let turn_sequences = price.model_time.into_keys().collect();
    let (cause, idle_ms, above_tokens) = match flag.reason {
        Some(Reason::Miss(cause, idle_ms)) => {
            (Some(cause), idle_ms.filter(|_| cause == MissCause::Idle), None)
        }
        Some(Reason::Above(tokens)) => (None, None, Some(tokens)),
        None => (None, None, None),
    };
    Overhead {
        code: code.clone(),
        folded_count: 0,
        call_sequences: price.calls,
        turn_sequences,
        ms: ms.min(task.task_wall_ms),
        usd,
        cost_share: None,
        cause,
        idle_ms,
        above_tokens,
    }
}
