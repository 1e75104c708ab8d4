//! The costliest findings one by one, with the calls behind them.

use std::cmp::Reverse;

use serde::Serialize;

use crate::Align::{Right, Wrap};
use crate::format::{counted, day_and_time, duration};
use crate::{Cell, Context, Document, Style};
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::{Finding, Trace};
use tooltime_core::wire::stored::StoredFinding;

pub const DEFAULT_LIMIT: usize = 10;
const CALL_ROWS: usize = 6;

/// A finding, with its task and its calls.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    #[serde(skip)]
    finding: Finding,
    task_id: Id,
    session_id: Id,
    started_at: Moment,
    calls: Vec<FlaggedCall>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FlaggedCall {
    sequence: u64,
    duration_ms: Ms,
    is_error: bool,
    /// Its program, else its tool.
    label: String,
    /// As typed; only a session file has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

/// The costliest of any number of findings.
pub struct CostliestFindings {
    limit: usize,
    cases: Vec<Case>,
    seen_count: u64,
}

impl CostliestFindings {
    pub fn new(limit: usize) -> Self {
        Self { limit, cases: Vec::new(), seen_count: 0 }
    }

    pub fn add<'a>(&mut self, trace: &Trace, command_of: impl Fn(u64) -> Option<&'a str>) {
        for finding in &trace.findings {
            self.seen_count += 1;
            let rank = (Reverse(finding.suspected_waste_ms), trace.started_at);
            let place = self
                .cases
                .partition_point(|case| (Reverse(case.finding.suspected_waste_ms), case.started_at) <= rank);
            if place >= self.limit {
                continue;
            }
            let calls = finding.call_sequences.iter().filter_map(|&sequence| trace.call(sequence));
            let calls = calls.map(|call| FlaggedCall {
                sequence: call.sequence,
                duration_ms: call.duration_ms,
                is_error: call.is_error,
                label: call.label().to_owned(),
                command: command_of(call.sequence).map(str::to_owned),
            });
            let case = Case {
                finding: finding.clone(),
                task_id: trace.task_id.clone(),
                session_id: trace.session_id.clone(),
                started_at: trace.started_at,
                calls: calls.collect(),
            };
            self.cases.insert(place, case);
            self.cases.truncate(self.limit);
        }
    }

    pub fn json<'a>(&'a self, context: &'a Context) -> impl Serialize {
        #[derive(Serialize)]
        struct Row<'a> {
            #[serde(flatten)]
            finding: Option<StoredFinding<'a>>,
            #[serde(flatten)]
            case: &'a Case,
        }
        let row = |case: &'a Case| Row { finding: StoredFinding::of(&case.finding, &context.catalog), case };
        self.cases.iter().map(row).collect::<Vec<_>>()
    }

    pub fn document(&self, context: &Context) -> Document {
        let all = counted(self.seen_count, "finding");
        let mut document = Document::titled(match self.cases.len() {
            0 => "No findings".to_owned(),
            shown if shown as u64 == self.seen_count => all,
            shown => format!("The {shown} costliest of {all}"),
        });
        for Case { finding, session_id, started_at, calls, .. } in &self.cases {
            let (code, time) = (&finding.code, duration(finding.suspected_waste_ms));
            document.gap();
            document.text(
                Style::Warning,
                format!("{time}: {} ({code}, {})", context.title(code), finding.confidence),
            );
            let place = format!(
                "Task of {}, session {}",
                day_and_time(*started_at, &context.zone),
                session_id.as_str()
            );
            document.indented(2, Style::Dim, place);
            document.table(&[Right, Right, Wrap], calls.iter().take(CALL_ROWS).map(FlaggedCall::row));
            if calls.len() > CALL_ROWS {
                document.indented(
                    2,
                    Style::Dim,
                    format!("and {}", counted((calls.len() - CALL_ROWS) as u64, "more call")),
                );
            }
            document.indented(2, Style::Accent, context.advice(code));
        }
        document
    }
}

impl FlaggedCall {
    fn row(&self) -> Vec<Cell> {
        vec![
            Cell::dim(format!("  #{}", self.sequence)),
            Cell::plain(duration(self.duration_ms)),
            Cell::plain(self.command.as_ref().unwrap_or(&self.label)),
        ]
    }
}
