//! From a timeline to its findings and overheads.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::account::Account;
use super::price::{AvoidableTime, Price, Pricer};
use super::{
    CallFacts, DetectorEntry, DetectorKind, Flag, NeedlessResults, Reason, Selection, SetEntry, TaskFacts,
};
use crate::model::names::{Code, SetId};
use crate::model::task::FindingId;
use crate::model::time::Ms;
use crate::model::trace::{Finding, Overhead};
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::{Confidence, MissCause};
use crate::record::Timeline;

/// What a selection made of one task.
#[derive(Debug, Default)]
pub struct Detection {
    /// The costliest come first, here and in `overheads`.
    pub findings: Vec<Finding>,
    pub overheads: Vec<Overhead>,
    /// What its turns paid for the results that findings of earlier tasks had named.
    pub carried_waste: BTreeMap<(FindingId, Confidence), Usd>,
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
            earlier_calls: &self.earlier_calls,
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

/// A flag, with the price that it would have if it were the only one.
struct Claim<'a> {
    set: &'a SetEntry,
    detector: &'a DetectorEntry,
    flag: Flag,
    price: Price,
    ms: Ms,
}

/// Judges a task by itself, and so charges it nothing for the findings of earlier ones.
pub fn detect(timeline: &Timeline, selection: &Selection) -> Detection {
    detect_after(&mut NeedlessResults::default(), timeline, selection)
}

/// Judges a session's next task. Each second and each dollar goes to the first flag that asks for it: overheads come
/// before findings, and among those the surer and the costlier.
pub fn detect_after(needless: &mut NeedlessResults, timeline: &Timeline, selection: &Selection) -> Detection {
    let mut detection = Detection { sets: selection.ids(), ..Detection::default() };
    if timeline.header.between_tasks {
        return detection;
    }
    timeline.with_facts(|task| {
        let claims = detection.claims(selection, timeline, task).into_iter();
        let (overheads, findings) = claims.partition(|claim| claim.detector.kind == DetectorKind::Overhead);
        let mut account = Account::new(timeline);
        detection.add_overheads(overheads, &mut account, task);
        detection.add_findings(findings, &mut account, needless, timeline, task);
        detection.carried_waste = needless.costs(timeline, &account);
    });
    for finding in &mut detection.findings {
        if !detection.carried_waste.is_empty() {
            let own = detection
                .carried_waste
                .remove(&(finding.id_in(&timeline.header.task_id), finding.confidence));
            add_cost(&mut finding.waste_usd, own);
        }
    }
    detection.carried_waste.retain(|(finding, _), _| selection.detector(&finding.code).is_some());
    detection.findings.sort_by(|a, b| {
        (b.avoidable_ms(), &a.code, a.call_sequences[0]).cmp(&(
            a.avoidable_ms(),
            &b.code,
            b.call_sequences[0],
        ))
    });
    detection.overheads.sort_by_key(|overhead| Reverse((overhead.ms, overhead.usd)));
    detection
}

impl Detection {
    fn claims<'a>(
        &mut self,
        selection: &'a Selection,
        timeline: &Timeline,
        task: &TaskFacts<'_>,
    ) -> Vec<Claim<'a>> {
        let mut claims = Vec::new();
        for set in selection.sets() {
            for (detector, flags) in set.detectors.iter().zip(set.check(task)) {
                let flags =
                    flags.and_then(|flags| checked(flags, detector, timeline)).unwrap_or_else(|cause| {
                        let fault = Fault { code: detector.code.clone(), cause };
                        set.host.iter().for_each(|host| host.report(&fault));
                        self.faults.push(fault);
                        Vec::new()
                    });
                claims.extend(flags.into_iter().map(|flag| {
                    let price = task.pricer.price(&flag);
                    Claim { set, detector, ms: task.pricer.tool_ms(&price) + price.model_ms(), flag, price }
                }));
            }
        }
        claims
    }

    fn add_overheads(&mut self, mut claims: Vec<Claim<'_>>, account: &mut Account<'_>, task: &TaskFacts<'_>) {
        // A part of a turn comes before the whole, which then gets the rest.
        claims.sort_by_key(|claim| (claim.flag.cost.is_none(), claim.flag.cost.map(|(_, usd)| usd)));
        for Claim { detector, flag, price, .. } in claims {
            let (ms, usd) = match flag.cost {
                Some((ms, usd)) => (ms, account.take_extra(&price, ms, usd)),
                None => {
                    let rest = account.rest_of(&price);
                    account.take(&rest);
                    (task.pricer.tool_ms(&rest) + rest.model_ms(), rest.usd())
                }
            };
            self.overheads.push(overhead_of(&detector.code, &flag, price, ms.min(task.task_wall_ms), usd));
        }
    }

    fn add_findings(
        &mut self,
        mut claims: Vec<Claim<'_>>,
        account: &mut Account<'_>,
        needless: &mut NeedlessResults,
        timeline: &Timeline,
        task: &TaskFacts<'_>,
    ) {
        claims.sort_by_key(|claim| (claim.flag.confidence, Reverse(claim.ms), claim.set.default));
        let mut named = HashSet::default();
        for Claim { set, detector, mut flag, price, ms } in claims {
            let mut rest = account.rest_of(&price);
            if set.is_charged_in_full {
                rest.tool_time = price.tool_time;
            } else if set.default {
                // Nobody has asked for this set by name, so it doesn't say what another has said already.
                rest.calls.retain(|call| !named.contains(call));
                let rest_ms = task.pricer.tool_ms(&rest) + rest.model_ms();
                if rest_ms < ms.min(task.worthwhile_ms()) && flag.results.is_empty() {
                    continue;
                }
            }
            // A flag that is left with no call makes no finding, since schema 1 demands one.
            if rest.calls.is_empty() {
                continue;
            } else if !set.is_charged_in_full {
                account.take(&rest);
                named.extend(rest.calls.iter().copied());
            }
            self.time.add(&rest);
            self.time_by_code.entry(detector.code.clone()).or_default().add(&rest);
            let mut results = std::mem::take(&mut flag.results);
            results.retain(|call| rest.calls.binary_search(call).is_ok());
            let mut finding = finding_of(detector, flag, rest, task);
            if !results.is_empty() {
                let owner = (finding.id_in(&timeline.header.task_id), finding.confidence);
                finding.result_tokens = needless.claim(timeline, &results, &owner);
            }
            self.findings.push(finding);
        }
    }
}

fn checked(flags: Vec<Flag>, detector: &DetectorEntry, timeline: &Timeline) -> Result<Vec<Flag>, String> {
    for flag in &flags {
        if flag
            .sequences
            .iter()
            .chain(&flag.related)
            .chain(&flag.spared)
            .chain(&flag.results)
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

fn finding_of(detector: &DetectorEntry, flag: Flag, price: Price, task: &TaskFacts<'_>) -> Finding {
    let mut related_sequences = flag.related;
    related_sequences.sort_unstable();
    related_sequences.dedup();
    related_sequences.retain(|sequence| price.calls.binary_search(sequence).is_err());
    Finding {
        code: detector.code.clone(),
        signature: detector.code.clone(),
        guidance_id: detector.rule.id.clone(),
        guidance: detector.rule.text.clone(),
        confidence: flag.confidence,
        suspected_waste_ms: task.pricer.tool_ms(&price),
        model_waste_ms: (!price.turns.is_empty()).then(|| price.model_ms()),
        waste_usd: price.usd(),
        result_tokens: None,
        cost_share: None,
        turn_sequences: price.turns.keys().copied().collect(),
        related_sequences,
        folded_count: 0,
        call_sequences: price.calls,
    }
}

fn overhead_of(code: &Code, flag: &Flag, price: Price, ms: Ms, usd: Option<Usd>) -> Overhead {
    let turn_sequences = price.turns.into_keys().collect();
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
        ms,
        usd,
        cost_share: None,
        cause,
        idle_ms,
        above_tokens,
    }
}
