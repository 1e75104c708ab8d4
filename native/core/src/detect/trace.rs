//! From a timeline and its findings to the trace that is kept. The totals cover everything; only the details
//! are limited.

use std::collections::{BTreeMap, BTreeSet};

use super::Detection;
use crate::model::Program;
use crate::model::task::Task;
use crate::model::trace::{
    Call, CarriedWaste, DroppedCalls, Finding, MAX_FINDINGS, Overhead, SCHEMA_VERSION, Trace,
};
use crate::model::turn::Turn;
use crate::model::usage::{Usd, add_cost, add_usage};
use crate::record::{TimedTurn, Timeline};

impl Detection {
    /// Keeps what may be stored of the timeline that was judged. Its other facts end here.
    pub fn into_task(self, mut timeline: Timeline) -> Task {
        let listed_whole = forget_list_prices(&mut timeline.turns);
        let Timeline { header, ending, .. } = timeline;
        let (policy_version, injected_rule_ids) =
            header.policy.map(|policy| (Some(policy.version), policy.rule_ids)).unwrap_or_default();
        let has_turns = !timeline.turns.is_empty();
        let mut usage = None;
        timeline.ledger.iter().for_each(|row| add_usage(&mut usage, row.usage));
        let mut carried_by_kind = BTreeMap::<_, Usd>::new();
        for ((finding, confidence), &usd) in &self.carried_waste {
            *carried_by_kind.entry((finding.code.clone(), *confidence)).or_default() += usd;
        }
        let carried_waste = carried_by_kind.into_iter().map(|((code, confidence), usd)| CarriedWaste {
            code,
            confidence,
            usd: Some(usd),
            cost_share: None,
        });
        let mut trace = Trace {
            schema_version: SCHEMA_VERSION,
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
            suspected_waste_ms: self.time.tool_time().length().min(timeline.tool_wall_ms),
            calls: timeline.calls.into_iter().map(|call| call.stored).collect(),
            findings: self.findings,
            dropped_call_count: 0,
            detector_sets: Some(self.sets),
            user_wait_ms: Some(timeline.user_wait_ms),
            set_aside: timeline.set_aside,
            source: header.source,
            arm: header.arm,
            turn_count: has_turns.then_some(timeline.turns.len() as u64),
            turns: timeline.turns.into_iter().map(|turn| turn.stored).collect(),
            model_wall_ms: has_turns.then_some(timeline.model_wall_ms),
            usage,
            model_waste_ms: has_turns.then(|| self.time.model_ms()),
            overheads: self.overheads,
            carried_waste: carried_waste.collect(),
            dropped_calls: Vec::new(),
            subagent: header.subagent,
            case_id: header.case_id,
            score: None,
            between_tasks: header.between_tasks,
            ledger: timeline.ledger,
        };
        let limit = header.limits.max_calls as usize;
        let is_too_long = trace.calls.len().max(trace.turns.len()) > limit;
        let has_too_many = trace.findings.len().max(trace.overheads.len()) > MAX_FINDINGS;
        let uncut_findings = (is_too_long || has_too_many).then(|| trace.findings.clone());
        if has_too_many {
            drop_cheapest(&mut trace, header.is_core_v1);
        }
        let (unstored_calls, unstored_turns) =
            if is_too_long { drop_details(&mut trace, limit) } else { Default::default() };
        if let Some(whole) = listed_whole {
            trace.charges().for_each(|(usd, share)| *share = usd.take().map(|usd| share_of(usd, whole)));
        }
        let lacks_findings = !self.faults.is_empty();
        let carried_waste_by_finding =
            self.carried_waste.into_iter().map(|((id, _), usd)| (id, usd)).collect();
        Task {
            unstored_calls,
            unstored_turns,
            uncut_findings,
            lacks_findings,
            carried_waste_by_finding,
            ..Task::from(trace)
        }
    }
}

/// List prices are never stored. If any turn had one, this gives what all the turns cost.
fn forget_list_prices(turns: &mut [TimedTurn]) -> Option<Usd> {
    let whole = turns
        .iter()
        .any(|turn| turn.is_list_priced)
        .then(|| turns.iter().filter_map(|turn| turn.cost()).sum());
    let listed = turns.iter_mut().filter(|turn| turn.is_list_priced);
    listed.filter_map(|turn| turn.usage.as_mut()).for_each(|usage| usage.cost = None);
    whole
}

/// To nine decimals, which survive JSON exactly.
fn share_of(part: Usd, whole: Usd) -> f64 {
    ((part.dollars() / whole.dollars()).min(1.0) * 1e9).round() / 1e9
}

/// Core v1 forgets the findings that it has no room for. Any other trace keeps their number and their cost.
fn drop_cheapest(trace: &mut Trace, is_core_v1: bool) {
    if is_core_v1 {
        trace.findings.truncate(MAX_FINDINGS);
        trace.suspected_waste_ms = trace.time_of_findings();
        return;
    }
    for finding in take_excess(&mut trace.findings, |it| (it.code.clone(), it.confidence)) {
        pass_on(&finding, trace);
    }
    for overhead in take_excess(&mut trace.overheads, |it| (it.code.clone(), it.cause)) {
        let is_alike = |kept: &&mut Overhead| kept.code == overhead.code && kept.cause == overhead.cause;
        if let Some(heir) = trace.overheads.iter_mut().find(is_alike) {
            heir.folded_count += overhead.count();
            heir.ms = (heir.ms + overhead.ms).min(trace.task_wall_ms);
            add_cost(&mut heir.usd, overhead.usd);
        }
    }
}

/// Leaves the first of each kind, and the first of the others while there is room.
fn take_excess<T, Kind: Ord>(items: &mut Vec<T>, kind_of: impl Fn(&T) -> Kind) -> Vec<T> {
    let mut unseen: BTreeSet<_> = items.iter().map(&kind_of).collect();
    let mut room = unseen.len()..MAX_FINDINGS;
    items.extract_if(.., |item| !unseen.remove(&kind_of(item)) && room.next().is_none()).collect()
}

/// Gives the calls and the turns that it has dropped.
fn drop_details(trace: &mut Trace, limit: usize) -> (Vec<Call>, Vec<Turn>) {
    let (findings, overheads) = (&trace.findings, &trace.overheads);
    // A finding needs a stored call, so each kind of finding gets one first, and then each finding.
    let mut kinds = BTreeSet::new();
    let first_of_each_kind: Vec<_> =
        findings.iter().filter(|it| kinds.insert((&it.code, it.confidence))).collect();
    let calls = first_wanted(
        limit.max(first_of_each_kind.iter().map(|it| it.call_sequences[0]).collect::<BTreeSet<_>>().len()),
        (first_of_each_kind.into_iter().chain(findings).map(|it| &it.call_sequences[0]))
            // The subagents' own traces are matched to their parent by these calls.
            .chain(
                trace
                    .calls
                    .iter()
                    .filter(|call| call.program == Some(Program::Subagent))
                    .map(|call| &call.sequence),
            )
            .chain(findings.iter().flat_map(|it| it.call_sequences.iter().chain(&it.related_sequences)))
            .chain(overheads.iter().flat_map(|it| &it.call_sequences))
            .chain(trace.calls.iter().map(|call| &call.sequence)),
    );
    let turns = first_wanted(
        limit,
        (findings.iter().flat_map(|it| &it.turn_sequences))
            .chain(overheads.iter().flat_map(|it| &it.turn_sequences))
            .chain(trace.turns.iter().map(|turn| &turn.sequence)),
    );

    let dropped: Vec<_> = trace.calls.extract_if(.., |call| !calls.contains(&call.sequence)).collect();
    trace.dropped_call_count = dropped.len() as u64;
    trace.dropped_calls = added_up(&dropped);
    let dropped_turns = trace.turns.extract_if(.., |turn| !turns.contains(&turn.sequence)).collect();
    trace.findings.iter_mut().for_each(|finding| finding.call_sequences.retain(|call| calls.contains(call)));
    let orphans: Vec<_> =
        trace.findings.extract_if(.., |finding| finding.call_sequences.is_empty()).collect();
    orphans.iter().for_each(|orphan| pass_on(orphan, trace));
    trace.drop_dangling_references();
    (dropped, dropped_turns)
}

fn first_wanted<'a>(limit: usize, by_priority: impl Iterator<Item = &'a u64>) -> BTreeSet<u64> {
    let mut kept = BTreeSet::new();
    for &sequence in by_priority {
        if kept.len() == limit {
            break;
        }
        kept.insert(sequence);
    }
    kept
}

fn added_up(calls: &[Call]) -> Vec<DroppedCalls> {
    let mut rows = BTreeMap::new();
    for &Call { ref tool_name, family, program, is_error, duration_ms, .. } in calls {
        let row = rows.entry((tool_name.clone(), family, program));
        let row = row.or_insert(DroppedCalls {
            tool_name: tool_name.clone(),
            family,
            program,
            call_count: 0,
            failure_count: 0,
            call_ms: 0,
        });
        row.call_count += 1;
        row.failure_count += u64::from(is_error);
        row.call_ms += duration_ms;
    }
    rows.into_values().take(MAX_FINDINGS).collect()
}

/// A finding that can't be stored adds its number and its cost to another of its kind.
fn pass_on(orphan: &Finding, trace: &mut Trace) {
    let is_alike =
        |finding: &&mut Finding| finding.code == orphan.code && finding.confidence == orphan.confidence;
    let Some(heir) = trace.findings.iter_mut().find(is_alike) else { return };
    heir.folded_count += orphan.count();
    heir.suspected_waste_ms =
        (heir.suspected_waste_ms + orphan.suspected_waste_ms).min(trace.suspected_waste_ms);
    if let Some(ms) = orphan.model_waste_ms {
        heir.model_waste_ms = Some(heir.model_waste_ms.unwrap_or(0) + ms).min(trace.model_waste_ms);
    }
    add_cost(&mut heir.waste_usd, orphan.waste_usd);
}
