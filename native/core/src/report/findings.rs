//! The costliest findings one by one, with the calls behind them.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use serde::Serialize;

use super::Align::{Right, Wrap};
use super::text::{counted, day_and_time, duration};
use super::{Cell, Document, Style};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{Finding, Id, Trace};

pub const DEFAULT_LIMIT: usize = 10;
const CALL_ROWS: usize = 6;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    #[serde(flatten)]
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

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub fn document(&self, zone: &TimeZone) -> Document {
        let all = counted(self.seen_count, "finding");
        let mut document = Document::titled(match self.cases.len() {
            0 => "No findings".to_owned(),
            shown if shown as u64 == self.seen_count => all,
            shown => format!("The {shown} costliest of {all}"),
        });
        for Case { finding, session_id, started_at, calls, .. } in &self.cases {
            let (detector, time) = (finding.detector, duration(finding.suspected_waste_ms));
            document.gap();
            document.text(
                Style::Warning,
                format!("{time}: {} ({}, {})", detector.title, detector.code, finding.confidence),
            );
            let place =
                format!("Task of {}, session {}", day_and_time(*started_at, zone), session_id.as_str());
            document.indented(2, Style::Dim, place);
            document.table(&[Right, Right, Wrap], calls.iter().take(CALL_ROWS).map(FlaggedCall::row));
            if calls.len() > CALL_ROWS {
                document.indented(
                    2,
                    Style::Dim,
                    format!("and {}", counted((calls.len() - CALL_ROWS) as u64, "more call")),
                );
            }
            document.indented(2, Style::Accent, detector.rule.text);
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
