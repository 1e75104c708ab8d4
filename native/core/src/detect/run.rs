//! From a timeline to its findings, and from both to a trace.

use std::cmp::Reverse;

use super::{CallFacts, DetectorEntry, Flag, Selection, TaskFacts};
use crate::model::interval::Union;
use crate::model::names::{Code, SetId};
use crate::model::trace::{Finding, MAX_FINDINGS, Trace};
use crate::record::Timeline;

/// What a selection made of one task.
#[derive(Debug)]
pub struct Detection {
    /// The costliest come first.
    pub findings: Vec<Finding>,
    pub faults: Vec<Fault>,
    sets: Vec<SetId>,
}

/// A detector that went wrong. It loses its own findings for that task, and harms no other.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The detector {code} failed: {cause}")]
pub struct Fault {
    pub code: Code,
    pub cause: String,
}

pub fn detect(timeline: &Timeline, selection: &Selection) -> Detection {
    let calls: Vec<_> = timeline.calls.iter().filter(|call| !call.never_ran).map(CallFacts).collect();
    let header = &timeline.header;
    let task = TaskFacts { calls: &calls, intent: header.intent, slow_call_ms: header.limits.slow_call_ms };

    let (mut findings, mut faults) = (Vec::new(), Vec::new());
    for detector in selection.detectors() {
        match checked_flags(detector, &task) {
            Ok(flags) => {
                findings.extend(flags.into_iter().filter_map(|flag| price(timeline, &detector.code, flag)))
            }
            Err(cause) => faults.push(Fault { code: detector.code.clone(), cause }),
        }
    }
    findings.sort_by(|a, b| {
        let rank = |finding: &Finding| Reverse(finding.suspected_waste_ms);
        (rank(a), &a.code, a.call_sequences[0]).cmp(&(rank(b), &b.code, b.call_sequences[0]))
    });
    findings.truncate(MAX_FINDINGS);
    Detection { findings, faults, sets: selection.ids() }
}

fn checked_flags(detector: &DetectorEntry, task: &TaskFacts<'_>) -> Result<Vec<Flag>, String> {
    let flags = (detector.check)(task)?;
    let exists = |sequence: &u64| task.calls.binary_search_by_key(sequence, |call| call.sequence).is_ok();
    if !flags.iter().flat_map(|flag| &flag.sequences).all(exists) {
        Err("it named a call that it was not shown".to_owned())
    } else if !flags.iter().all(|flag| detector.confidences.contains(&flag.confidence)) {
        Err("it claimed a confidence that it does not declare".to_owned())
    } else {
        Ok(flags)
    }
}

fn price(timeline: &Timeline, code: &Code, flag: Flag) -> Option<Finding> {
    let Flag { confidence, sequences: mut call_sequences } = flag;
    call_sequences.retain(|&sequence| timeline.call(sequence).is_some_and(|call| !call.estimated));
    call_sequences.sort_unstable();
    call_sequences.dedup();
    let calls = call_sequences.iter().filter_map(|&sequence| timeline.call(sequence));
    let suspected_waste_ms =
        calls.map(|call| call.interval()).collect::<Union>().length().min(timeline.tool_wall_ms);
    (!call_sequences.is_empty()).then(|| Finding {
        code: code.clone(),
        confidence,
        call_sequences,
        suspected_waste_ms,
    })
}

impl Detection {
    /// Keeps what may be stored of the timeline that was judged. Its other facts end here.
    pub fn into_trace(self, timeline: Timeline) -> Trace {
        let Timeline { header, ending, .. } = timeline;
        let (policy_version, injected_rule_ids) =
            header.policy.map(|policy| (Some(policy.version), policy.rule_ids)).unwrap_or_default();
        let mut trace = Trace {
            task_id: header.task_id,
            session_id: header.session_id,
            started_at: header.started_at,
            completed_at: ending.completed_at,
            outcome: ending.outcome,
            mode: header.mode,
            intent: header.intent,
            policy_version,
            injected_rule_ids,
            task_wall_ms: ending.wall_ms,
            tool_wall_ms: timeline.tool_wall_ms,
            tool_call_ms: timeline.tool_call_ms,
            suspected_waste_ms: 0,
            calls: timeline.calls.into_iter().map(|call| call.stored).collect(),
            findings: self.findings,
            dropped_call_count: timeline.dropped_call_count,
            detector_sets: Some(self.sets),
            user_wait_ms: Some(timeline.user_wait_ms),
            source: header.source,
            arm: header.arm,
        };
        trace.suspected_waste_ms = trace.time_of_findings();
        trace
    }
}
