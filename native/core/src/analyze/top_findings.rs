//! The costliest findings one by one, with the calls behind them.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use crate::model::names::{Code, Id};
use crate::model::task::Task;
use crate::model::time::{Moment, Ms};
use crate::model::trace::Finding;
use crate::model::usage::Usd;
use crate::model::vocabulary::{Confidence, Failure};

/// A finding, with its task and its calls.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    #[serde(flatten)]
    pub finding: Finding,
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
    /// Only the findings of this code count.
    pub code: Option<String>,
    pub cases: Vec<Case>,
    pub seen_count: u64,
}

impl CostliestFindings {
    pub fn new(limit: usize, code: Option<&str>) -> Self {
        Self { limit, code: code.map(str::to_owned), cases: Vec::new(), seen_count: 0 }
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
        for finding in
            task.known_findings().iter().filter(|it| self.code.as_deref().is_none_or(|code| it.code == code))
        {
            self.seen_count = self.seen_count.saturating_add(finding.count());
            self.cases.push(Case {
                finding: finding.clone(),
                project: text.project.clone(),
                task_id: trace.task_id.clone(),
                session_id: trace.session_id.clone(),
                started_at: trace.started_at,
                calls: shown(&finding.call_sequences),
                related_calls: shown(&finding.related_sequences),
            });
        }
        if self.cases.len() / 2 > self.limit {
            self.rank();
        }
    }

    /// Puts the costliest first, and lets go of those past the limit. It comes before any output.
    pub fn rank(&mut self) {
        self.cases.sort_by_key(|case| (Reverse(case.finding.avoidable_ms()), case.started_at));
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
            confidence: Confidence,
            /// The finding's price stands on its first row alone, so that a column can be summed.
            avoidable_ms: Option<Ms>,
            model_waste_ms: Option<Ms>,
            waste_usd: Option<Usd>,
            task_id: &'a Id,
            session_id: &'a Id,
            started_at: Moment,
            #[serde(flatten)]
            call: &'a ShownCall,
        }
        let rows = (1..).zip(&self.cases).flat_map(|(rank, case)| {
            case.calls.iter().enumerate().map(move |(place, call)| {
                let priced = Some(&case.finding).filter(|_| place == 0);
                Row {
                    finding: rank,
                    code: &case.finding.code,
                    confidence: case.finding.confidence,
                    avoidable_ms: priced.map(Finding::avoidable_ms),
                    model_waste_ms: priced.and_then(|finding| finding.model_waste_ms),
                    waste_usd: priced.and_then(|finding| finding.waste_usd),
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
