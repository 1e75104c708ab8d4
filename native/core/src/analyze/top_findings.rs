//! The costliest findings or overheads one by one, with the calls behind them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::model::names::{Code, Id};
use crate::model::task::{FindingId, Task};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Finding, Overhead};
use crate::model::turn::Turn;
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::{Confidence, Failure};

/// What was charged.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Charge {
    Finding(Finding),
    Overhead(Overhead),
}

impl Charge {
    pub fn code(&self) -> &Code {
        let (Self::Finding(Finding { code, .. }) | Self::Overhead(Overhead { code, .. })) = self;
        code
    }

    pub fn price(&self) -> (Ms, Option<Usd>) {
        match self {
            Self::Finding(finding) => (finding.avoidable_ms(), finding.waste_usd),
            Self::Overhead(overhead) => (overhead.ms, overhead.usd),
        }
    }

    pub fn finding(&self) -> Option<&Finding> {
        if let Self::Finding(finding) = self { Some(finding) } else { None }
    }
}

/// A finding or an overhead, with its task and its calls.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    #[serde(flatten)]
    pub charge: Charge,
    /// The first turn that an overhead names.
    #[serde(skip)]
    pub turn: Option<Turn>,
    /// The folder that the task ran in, if its log says.
    #[serde(skip)]
    pub project: Option<Arc<str>>,
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub calls: Vec<ShownCall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related_calls: Vec<ShownCall>,
}

/// A call that a finding names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownCall {
    pub sequence: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    pub duration_ms: Ms,
    pub is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Its program, else its tool.
    pub label: String,
    /// As typed; only a session file has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// A command names its program, but a path doesn't name its tool.
    #[serde(skip)]
    pub has_program: bool,
    #[serde(skip)]
    pub is_estimated: bool,
}

/// The costliest of any number of findings.
pub struct CostliestFindings {
    limit: usize,
    /// Only the findings or the overheads of this code count. Without one, all findings do.
    pub code: Option<String>,
    pub cases: Vec<Case>,
    pub seen_count: u64,
    /// The findings whose results later tasks may yet pay for, so that they can't be ranked before the end.
    open_cases: Vec<(FindingId, Case)>,
    carried_waste: BTreeMap<FindingId, Usd>,
}

impl CostliestFindings {
    pub fn new(limit: usize, code: Option<&str>) -> Self {
        let (cases, open_cases, carried_waste) = Default::default();
        Self { limit, code: code.map(str::to_owned), cases, seen_count: 0, open_cases, carried_waste }
    }

    pub fn add(&mut self, task: &Task) {
        let Task { trace, text, .. } = task;
        let shown = |sequences: &[u64]| {
            let calls = sequences.iter().filter_map(|&sequence| task.known_call(sequence));
            let calls = calls.map(|call| ShownCall {
                sequence: call.sequence,
                call_id: text.call(call.sequence).and_then(|it| it.call_id.as_deref()).map(str::to_owned),
                duration_ms: call.duration_ms,
                is_error: call.is_error,
                failure: call.failure,
                label: call.label().to_owned(),
                command: text.label(call.sequence).map(str::to_owned),
                has_program: call.program.is_some(),
                is_estimated: call.estimated,
            });
            calls.collect()
        };
        let case = |charge, calls: &[u64], related: &[u64]| Case {
            charge,
            turn: None,
            project: text.project.clone(),
            task_id: trace.task_id.clone(),
            session_id: trace.session_id.clone(),
            started_at: trace.started_at,
            calls: shown(calls),
            related_calls: shown(related),
        };
        let wanted = self.code.as_deref();
        for finding in task.known_findings().iter().filter(|it| wanted.is_none_or(|code| it.code == code)) {
            self.seen_count = self.seen_count.saturating_add(finding.count());
            let case =
                case(Charge::Finding(finding.clone()), &finding.call_sequences, &finding.related_sequences);
            if finding.result_tokens.is_some() && !finding.call_sequences.is_empty() {
                self.open_cases.push((finding.id_in(&trace.task_id), case));
            } else {
                self.cases.push(case);
            }
        }
        let turns = if wanted.is_some() { task.known_turns() } else { Vec::new() };
        for overhead in trace.overheads.iter().filter(|it| wanted.is_some_and(|code| it.code == code)) {
            self.seen_count = self.seen_count.saturating_add(overhead.count());
            let turn = turns.iter().find(|turn| overhead.turn_sequences.first() == Some(&turn.sequence));
            let case = case(Charge::Overhead(overhead.clone()), &overhead.call_sequences, &[]);
            self.cases.push(Case { turn: turn.map(|&turn| turn.clone()), ..case });
        }
        for (finding, usd) in &task.carried_waste_by_finding {
            *self.carried_waste.entry(finding.clone()).or_default() += *usd;
        }
        if self.cases.len() / 2 > self.limit {
            self.keep_costliest();
        }
    }

    /// Puts the costliest first, and lets go of those past the limit. It comes after the last task.
    pub fn rank(&mut self) {
        for (id, mut case) in self.open_cases.drain(..) {
            if let Charge::Finding(finding) = &mut case.charge {
                add_cost(&mut finding.waste_usd, self.carried_waste.remove(&id));
            }
            self.cases.push(case);
        }
        self.keep_costliest();
    }

    fn keep_costliest(&mut self) {
        self.cases.sort_by_key(|case| (Reverse(case.charge.price()), case.started_at));
        self.cases.truncate(self.limit);
    }

    /// The headings of a table, and a row for each flagged call. It is a label file once its `avoidable` column is
    /// filled in.
    pub fn table(&self) -> (Vec<&'static str>, impl Iterator<Item = impl Serialize>) {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Row<'a> {
            /// The finding's rank, which its rows share.
            finding: usize,
            code: &'a Code,
            confidence: Option<Confidence>,
            /// The finding's price stands on its first row alone, so that a column can be summed.
            avoidable_ms: Option<Ms>,
            model_waste_ms: Option<Ms>,
            waste_usd: Option<Usd>,
            task_id: &'a Id,
            session_id: &'a Id,
            started_at: Moment,
            #[serde(flatten)]
            call: Option<&'a ShownCall>,
        }
        let rows = (1..).zip(&self.cases).flat_map(|(rank, case)| {
            // An overhead may name no call.
            (0..case.calls.len().max(1)).map(move |place| {
                let (priced, call) = (Some(&case.charge).filter(|_| place == 0), case.calls.get(place));
                Row {
                    finding: rank,
                    code: case.charge.code(),
                    confidence: case.charge.finding().map(|finding| finding.confidence),
                    avoidable_ms: priced.map(|charge| charge.price().0),
                    model_waste_ms: priced.and_then(|charge| charge.finding()?.model_waste_ms),
                    waste_usd: priced.and_then(|charge| charge.price().1),
                    task_id: &case.task_id,
                    session_id: &case.session_id,
                    started_at: case.started_at,
                    call,
                }
            })
        });
        let headings = "callId avoidable code sessionId note finding confidence label command failure durationMs \
                        avoidableMs modelWasteMs wasteUsd taskId sequence startedAt";
        (headings.split_whitespace().collect(), rows)
    }
}
