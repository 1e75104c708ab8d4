//! The trace: all that is ever kept of a task.
//!
//! These types are also the stored form: a line of the store, of `pi-tooltime traces`, and lab's trace. It is
//! schema version 1, which Core v1 can read. So the required fields are Core v1's, every other field is optional,
//! and one that has been released is never removed or changed. Core v1 and Remote Export have types of their own
//! in `wire`, so a field that is added here reaches neither.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Program;
use super::fingerprint::Fingerprint;
use super::interval::{Interval, Union};
use super::ledger::LedgerRow;
use super::names::{CaseId, Code, Id, ModelName, PolicyVersion, RuleId, SetId, ToolName};
use super::set_aside::SetAside;
use super::time::{Moment, Ms};
use super::turn::Turn;
use super::usage::{Usage, Usd};
use super::vocabulary::{
    Arm, Confidence, Failure, Family, Intent, MissCause, Mode, Operation, Outcome, ResultKind, Scope, Source,
};
use crate::json::record;

pub const SCHEMA_VERSION: u64 = 1;
pub const MAX_CALLS: usize = 5_000;
pub const MAX_FINDINGS: usize = 1_000;
pub const MAX_RULE_IDS: usize = 100;
pub const MAX_SET_IDS: usize = 100;
/// Either way from zero. It keeps the sums of a comparison exact.
pub const MAX_SCORE: f64 = 1e9;

record! {
    /// One task, from its prompt until the agent has settled. All times are whole milliseconds.
    Trace {
        required {
            #[ts(type = "1")]
            schema_version: u64 = "schemaVersion",
            task_id: Id = "taskId",
            session_id: Id = "sessionId",
            started_at: Moment = "startedAt",
            completed_at: Moment = "completedAt",
            outcome: Outcome = "outcome",
            mode: Mode = "mode",
            intent: Option<Intent> = "intent",
            policy_version: Option<PolicyVersion> = "policyVersion",
            injected_rule_ids: Vec<RuleId> = "injectedRuleIds",
            task_wall_ms: Ms = "taskWallMs",
            /// The time during which at least one tool ran.
            tool_wall_ms: Ms = "toolWallMs",
            /// The sum of the calls, which counts overlap again.
            tool_call_ms: Ms = "toolCallMs",
            /// The time during which at least one flagged call ran.
            suspected_waste_ms: Ms = "suspectedWasteMs",
            calls: Vec<Call> = "calls",
            findings: Vec<Finding> = "findings",
            dropped_call_count: u64 = "droppedCallCount",
        }
        optional {
            /// The sets that judged it.
            detector_sets: Option<Vec<SetId>> = "detectorSets",
            /// The time spent waiting for a person while neither a tool nor the model worked.
            user_wait_ms: Option<Ms> = "userWaitMs",
            /// The stretches that cannot have been work, in order. They are no part of `taskWallMs`.
            set_aside: Vec<SetAside> = "setAside",
            source: Option<Source> = "source",
            arm: Option<Arm> = "arm",
            /// Another agent's call started this task.
            subagent: bool = "subagent",
            /// It is no task, and only holds what its session spent between two tasks or after the last.
            between_tasks: bool = "betweenTasks",
            /// A harness's own name for the case.
            case_id: Option<CaseId> = "caseId",
            /// A harness's own measure of the result.
            score: Option<f64> = "score",
            /// It counts every turn, stored or not.
            turn_count: Option<u64> = "turnCount",
            /// The time in turns while no tool ran.
            model_wall_ms: Option<Ms> = "modelWallMs",
            /// The model's time in all findings together. A turn counts once, at its largest charge.
            model_waste_ms: Option<Ms> = "modelWasteMs",
            /// What the turns used, with compactions and tools.
            usage: Option<Usage> = "usage",
            /// The turns that are stored. There are none in a trace that was recorded without them.
            turns: Vec<Turn> = "turns",
            overheads: Vec<Overhead> = "overheads",
            /// What its turns paid for results that findings of earlier tasks had named.
            carried_waste: Vec<CarriedWaste> = "carriedWaste",
            /// The totals of the calls in `droppedCallCount`.
            dropped_calls: Vec<DroppedCalls> = "droppedCalls",
            /// All of `usage`, `turnCount` and `modelWallMs`, by model.
            ledger: Vec<LedgerRow> = "ledger",
        }
    }
}

/// How a task's length divides. The parts don't overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WallTimes {
    pub task_ms: Ms,
    pub model_ms: Ms,
    pub tool_ms: Ms,
    pub user_wait_ms: Ms,
}

impl WallTimes {
    /// The time that the agent worked.
    pub fn active_ms(self) -> Ms {
        self.task_ms.saturating_sub(self.user_wait_ms)
    }

    /// The active time that was neither a turn's nor a tool's.
    pub fn other_ms(self) -> Ms {
        self.active_ms().saturating_sub(self.model_ms).saturating_sub(self.tool_ms)
    }
}

impl Trace {
    /// The task's own times.
    pub fn wall(&self) -> WallTimes {
        WallTimes {
            task_ms: self.task_wall_ms,
            model_ms: self.model_wall_ms.unwrap_or(0),
            tool_ms: self.tool_wall_ms,
            user_wait_ms: self.user_wait_ms.unwrap_or(0),
        }
    }

    pub fn set_aside_ms(&self) -> Ms {
        self.set_aside.iter().fold(0, |sum, cut| sum.saturating_add(cut.ms))
    }

    /// One line of JSON, with its line feed.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a trace is plain data") + "\n"
    }

    /// The model that took longest.
    pub fn main_model(&self) -> Option<&ModelName> {
        let mut times = BTreeMap::<_, Ms>::new();
        for row in self.ledger.iter().filter(|row| row.turn_count > 0 || self.between_tasks) {
            row.model.iter().for_each(|model| *times.entry(model).or_default() += row.model_ms);
        }
        // A trace from before there was a ledger has only its turns to tell.
        for turn in self.turns.iter().filter(|_| self.ledger.is_empty()) {
            turn.model.iter().for_each(|model| *times.entry(model).or_default() += turn.duration_ms);
        }
        times.into_iter().max_by_key(|&(model, ms)| (ms, Reverse(model))).map(|(model, _)| model)
    }

    /// The time of its findings, in tools and in the model together.
    pub fn avoidable_ms(&self) -> Ms {
        self.suspected_waste_ms.saturating_add(self.model_waste_ms.unwrap_or(0))
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }

    /// The money of each finding and overhead, and the share that stands for it where the log has no prices.
    pub(crate) fn charges(&mut self) -> impl Iterator<Item = (&mut Option<Usd>, &mut Option<f64>)> {
        let findings = self.findings.iter_mut().map(|it| (&mut it.waste_usd, &mut it.cost_share));
        let overheads = self.overheads.iter_mut().map(|it| (&mut it.usd, &mut it.cost_share));
        let carried = self.carried_waste.iter_mut().map(|it| (&mut it.usd, &mut it.cost_share));
        findings.chain(overheads).chain(carried)
    }

    /// Its cost, unless that leaves out tokens that have no price.
    pub fn whole_cost(&self) -> Option<Usd> {
        self.cost().filter(|_| self.ledger.iter().all(|row| row.unpriced_tokens() == 0))
    }

    /// Dropped calls are included, here and in [`Self::failure_count`].
    pub fn call_count(&self) -> u64 {
        (self.calls.len() as u64).saturating_add(self.dropped_call_count)
    }

    pub fn failure_count(&self) -> u64 {
        let stored = self.calls.iter().filter(|call| call.is_error).count() as u64;
        self.dropped_calls.iter().map(|dropped| dropped.failure_count).fold(stored, u64::saturating_add)
    }

    pub fn turn(&self, sequence: u64) -> Option<&Turn> {
        self.turns.binary_search_by_key(&sequence, |turn| turn.sequence).ok().map(|index| &self.turns[index])
    }

    /// Each stored turn, with its time while none of the stored calls ran.
    pub(crate) fn turns_with_own_time(&self) -> Vec<(&Turn, Ms)> {
        let busy: Union = self.calls.iter().map(Call::interval).collect();
        self.turns
            .iter()
            .map(|turn| (turn, busy.gaps_in(turn.interval()).map(Interval::length).sum()))
            .collect()
    }

    pub fn call(&self, sequence: u64) -> Option<&Call> {
        find_call(&self.calls, sequence)
    }

    /// Removes each optional reference to a call or turn that isn't stored, and says whether there was any.
    pub(crate) fn drop_dangling_references(&mut self) -> bool {
        // Core v1's traces have no such references, and are decoded by the thousand.
        let has_any = self.calls.iter().any(|call| call.turn.or(call.parent).is_some())
            || self.findings.iter().any(|it| it.turn_sequences.len() + it.related_sequences.len() > 0)
            || !self.overheads.is_empty();
        if !has_any {
            return false;
        }
        let calls: Vec<_> = self.calls.iter().map(|call| call.sequence).collect();
        let turns: Vec<_> = self.turns.iter().map(|turn| turn.sequence).collect();
        let mut has_dropped = false;
        let mut is_among = |stored: &[u64], sequence: &u64| {
            let is_stored = stored.binary_search(sequence).is_ok();
            has_dropped |= !is_stored;
            is_stored
        };
        for call in &mut self.calls {
            call.turn = call.turn.filter(|turn| is_among(&turns, turn));
            call.parent = call.parent.filter(|parent| is_among(&calls, parent));
        }
        let of_findings =
            self.findings.iter_mut().map(|it| (&mut it.related_sequences, &mut it.turn_sequences));
        let of_overheads =
            self.overheads.iter_mut().map(|it| (&mut it.call_sequences, &mut it.turn_sequences));
        for (call_sequences, turn_sequences) in of_findings.chain(of_overheads) {
            call_sequences.retain(|call| is_among(&calls, call));
            turn_sequences.retain(|turn| is_among(&turns, turn));
        }
        has_dropped
    }

    /// The time of all findings together: a call that two of them name counts once.
    pub(crate) fn time_of_findings(&self) -> Ms {
        let flagged = self.findings.iter().flat_map(|finding| &finding.call_sequences);
        time_of(&self.calls, flagged).min(self.tool_wall_ms)
    }
}

record! {
    /// One use of a tool.
    Call {
        required {
            tool_name: ToolName = "toolName",
            fingerprint: Fingerprint = "fingerprint",
            family: Family = "family",
            operation: Operation = "operation",
            scope: Option<Scope> = "scope",
            mutates: bool = "mutates",
            /// Start order, from 1.
            sequence: u64 = "sequence",
            start_offset_ms: Ms = "startOffsetMs",
            /// The time billed to the call: none for waiting on the user, and for a parent what its children leave.
            duration_ms: Ms = "durationMs",
            is_error: bool = "isError",
            result_kind: ResultKind = "resultKind",
        }
        optional {
            /// Its length or place is a guess.
            estimated: bool = "estimated",
            /// For shell calls and subagents: a name from a fixed table, such as `cargo test`.
            program: Option<Program> = "program",
            /// The sequence of the turn that made it.
            turn: Option<u64> = "turn",
            /// The sequence of the call that it is nested in.
            parent: Option<u64> = "parent",
            failure: Option<Failure> = "failure",
            /// What its result added to the context.
            tokens: Option<u64> = "tokens",
        }
    }
}

record! {
    /// The calls of one tool and program that a trace has no room for, added up.
    DroppedCalls {
        required {
            tool_name: ToolName = "toolName",
            family: Family = "family",
            call_count: u64 = "callCount",
            failure_count: u64 = "failureCount",
            call_ms: Ms = "callMs",
        }
        optional {
            program: Option<Program> = "program",
        }
    }
}

impl Call {
    pub fn interval(&self) -> Interval {
        Interval::new(self.start_offset_ms, self.start_offset_ms + self.duration_ms)
    }

    /// What a reader would call it: its program if it has one, else its tool.
    pub fn label(&self) -> &str {
        label_of(self.program, &self.tool_name)
    }
}

pub(crate) fn label_of(program: Option<Program>, tool_name: &ToolName) -> &str {
    program.filter(|&program| program != Program::Other).map_or(tool_name, |program| program.as_str())
}

pub(crate) fn find_call(calls: &[Call], sequence: u64) -> Option<&Call> {
    calls.binary_search_by_key(&sequence, |call| call.sequence).ok().map(|index| &calls[index])
}

/// The time during which at least one of the named calls ran.
pub(crate) fn time_of<'a>(calls: &[Call], sequences: impl IntoIterator<Item = &'a u64>) -> Ms {
    let named = sequences.into_iter().filter_map(|&sequence| find_call(calls, sequence));
    named.map(Call::interval).collect::<Union>().length()
}

record! {
    /// Some calls that a detector takes to be avoidable, with their time.
    Finding {
        required {
            code: Code = "code",
            /// The same as the code.
            signature: Code = "signature",
            confidence: Confidence = "confidence",
            call_sequences: Vec<u64> = "callSequences",
            /// The tools' share of its time.
            suspected_waste_ms: Ms = "suspectedWasteMs",
            /// The rule of its detector, and that rule's text.
            guidance_id: RuleId = "guidanceId",
            guidance: Cow<'static, str> = "guidance",
        }
        optional {
            /// The model's share of its time.
            model_waste_ms: Option<Ms> = "modelWasteMs",
            waste_usd: Option<Usd> = "wasteUsd",
            /// In place of `wasteUsd` where the log has no prices: its part of what the task's turns cost.
            cost_share: Option<f64> = "costShare",
            /// The turns that are charged, whole or for their round trip.
            turn_sequences: Vec<u64> = "turnSequences",
            /// The calls that explain it and are not charged, such as the first run of a repeat.
            related_sequences: Vec<u64> = "relatedSequences",
            /// What the results that it is charged for added to the context.
            result_tokens: Option<u64> = "resultTokens",
            /// How many more of its kind the trace has no room for. Their price is included in its own.
            folded_count: u64 = "foldedCount",
        }
    }
}

impl Finding {
    /// How many findings it stands for.
    pub fn count(&self) -> u64 {
        self.folded_count.saturating_add(1)
    }

    pub fn avoidable_ms(&self) -> Ms {
        self.suspected_waste_ms.saturating_add(self.model_waste_ms.unwrap_or(0))
    }
}

record! {
    /// A later task's part of the price of one kind of finding. It adds to that kind's money, and not to its counts.
    CarriedWaste {
        required {
            code: Code = "code",
            confidence: Confidence = "confidence",
        }
        optional {
            usd: Option<Usd> = "usd",
            /// As a finding's.
            cost_share: Option<f64> = "costShare",
        }
    }
}

record! {
    /// Time or money that the provider or the user's own set-up cost. The agent could not have avoided it.
    Overhead {
        required {
            code: Code = "code",
            call_sequences: Vec<u64> = "callSequences",
            turn_sequences: Vec<u64> = "turnSequences",
            ms: Ms = "ms",
        }
        optional {
            /// As a finding's.
            folded_count: u64 = "foldedCount",
            usd: Option<Usd> = "usd",
            /// As a finding's.
            cost_share: Option<f64> = "costShare",
            /// Why the cache was missed, if that is what it is about.
            cause: Option<MissCause> = "cause",
            /// How long the cache had lain unused, if that was the cause.
            idle_ms: Option<Ms> = "idleMs",
            /// The size of the context above which it is paid, if it is a surcharge.
            above_tokens: Option<u64> = "aboveTokens",
        }
    }
}

impl Overhead {
    /// How many overheads it stands for.
    pub fn count(&self) -> u64 {
        self.folded_count.saturating_add(1)
    }
}

/// What a trace records of the guidance that its task ran under.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub version: PolicyVersion,
    pub rule_ids: Vec<RuleId>,
}
