//! The costliest findings one by one, with the calls behind them.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::model::names::{Code, Id};
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::{Finding, Trace};
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::{Confidence, Failure};
use tooltime_core::wire::stored::StoredFinding;

use super::shorten::within_project;
use crate::Align::{Right, Wrap};
use crate::format::{counted, day_and_time, duration, money};
use crate::{Cell, Context, Document, Style, csv};

pub const DEFAULT_LIMIT: usize = 10;
const CALL_ROWS: usize = 6;
/// Enough of a task's id for `show` to know it by.
const SHORT_ID: usize = 8;

/// What a log says of a call. A trace says none of it.
#[derive(Clone, Copy, Default)]
pub struct CallWords<'a> {
    pub call_id: Option<&'a str>,
    pub command: Option<&'a str>,
}

/// A finding, with its task and its calls.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    #[serde(skip)]
    finding: Finding,
    /// The folder that the task ran in, if its log says.
    #[serde(skip)]
    project: Option<String>,
    task_id: Id,
    session_id: Id,
    started_at: Moment,
    calls: Vec<ShownCall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_calls: Vec<ShownCall>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownCall {
    sequence: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    call_id: Option<String>,
    duration_ms: Ms,
    is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
    /// Its program, else its tool.
    label: String,
    /// As typed; only a session file has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// A command names its program, but a path doesn't name its tool.
    #[serde(skip)]
    has_program: bool,
    #[serde(skip)]
    is_estimated: bool,
}

/// The costliest of any number of findings.
pub struct CostliestFindings {
    limit: usize,
    /// Only the findings of this code count.
    code: Option<String>,
    cases: Vec<Case>,
    seen_count: u64,
}

impl CostliestFindings {
    pub fn new(limit: usize, code: Option<&str>) -> Self {
        Self { limit, code: code.map(str::to_owned), cases: Vec::new(), seen_count: 0 }
    }

    pub fn add<'a>(&mut self, trace: &Trace, project: Option<&str>, words_of: impl Fn(u64) -> CallWords<'a>) {
        let shown = |sequences: &[u64]| {
            let calls = sequences.iter().filter_map(|&sequence| trace.call(sequence));
            let calls = calls.map(|call| ShownCall {
                sequence: call.sequence,
                call_id: words_of(call.sequence).call_id.map(str::to_owned),
                duration_ms: call.duration_ms,
                is_error: call.is_error,
                failure: call.failure,
                label: call.label().to_owned(),
                command: words_of(call.sequence).command.map(str::to_owned),
                has_program: call.program.is_some(),
                is_estimated: call.estimated,
            });
            calls.collect()
        };
        for finding in
            trace.findings.iter().filter(|it| self.code.as_deref().is_none_or(|code| it.code == code))
        {
            self.seen_count += 1;
            self.cases.push(Case {
                finding: finding.clone(),
                project: project.map(str::to_owned),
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

    /// A row for each flagged call. It is a label file once its `avoidable` column is filled in.
    pub fn csv(&self) -> String {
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
        csv::table(&headings.split_whitespace().collect::<Vec<_>>(), rows)
    }

    pub fn document(&self, context: &Context) -> Document {
        let of_code = self.code.as_ref().map(|code| format!(" of {code}")).unwrap_or_default();
        let all = counted(self.seen_count, "finding");
        let mut document = Document::titled(match self.cases.len() {
            0 => format!("No findings{of_code}"),
            shown if shown as u64 == self.seen_count => format!("{all}{of_code}"),
            1 => format!("The costliest of {all}{of_code}"),
            shown => format!("The {shown} costliest of {all}{of_code}"),
        });
        self.cases.iter().for_each(|case| case.describe(&mut document, context));
        if self.cases.iter().any(|case| !case.related_calls.is_empty()) {
            document.gap();
            document.text(
                Style::Dim,
                "A call in brackets explains its finding, and its own time is not charged.",
            );
        }
        document
    }
}

impl Case {
    fn describe(&self, document: &mut Document, context: &Context) {
        let Finding { code, confidence, waste_usd, .. } = &self.finding;
        let time = duration(self.finding.avoidable_ms());
        let price = waste_usd.map_or(time.clone(), |usd| format!("{time}, {}", money(usd)));
        document.gap();
        document.text(Style::Warning, format!("{price}: {} ({code}, {confidence})", context.title(code)));
        let task: String = self.task_id.chars().take(SHORT_ID).collect();
        let day = day_and_time(self.started_at, &context.zone);
        document.indented(
            2,
            Style::Dim,
            format!("Task {task} of {day}, session {}", self.session_id.as_str()),
        );

        let related = self.related_calls.iter().map(|call| (call, true));
        let mut calls: Vec<_> = self.calls.iter().map(|call| (call, false)).chain(related).collect();
        calls.sort_by_key(|(call, _)| call.sequence);
        let rows = calls
            .iter()
            .take(CALL_ROWS)
            .map(|&(call, is_related)| call.row(is_related, self.project.as_deref()));
        document.table(&[Right, Right, Wrap], rows);
        if calls.len() > CALL_ROWS {
            let rest = counted((calls.len() - CALL_ROWS) as u64, "more call");
            document.indented(2, Style::Dim, format!("and {rest}"));
        }
        if let Some(model_ms) = self.finding.model_waste_ms {
            let turns = counted(self.finding.turn_sequences.len() as u64, "turn");
            let (model, tools) = (duration(model_ms), duration(self.finding.suspected_waste_ms));
            document.indented(
                2,
                Style::Dim,
                format!("{model} of the model in {turns}, and {tools} of tools"),
            );
        }
        document.indented(2, Style::Accent, context.advice(code));
    }
}

impl ShownCall {
    fn row(&self, is_related: bool, project: Option<&str>) -> Vec<Cell> {
        let Self { sequence, label, .. } = self;
        let mut words = match self.command.as_deref().map(|command| within_project(command, project)) {
            Some(command) if self.has_program || command == label => command.to_owned(),
            Some(subject) => format!("{label} {subject}"),
            None => label.clone(),
        };
        if let Some(failure) = self.failure {
            let is_plain = matches!(failure, Failure::Exit | Failure::Other);
            words += &format!(
                " · {}",
                if is_plain { "failed".to_owned() } else { failure.as_str().replace('-', " ") }
            );
        }
        let (place, style) = if is_related {
            (format!("  (#{sequence})"), Style::Dim)
        } else {
            (format!("  #{sequence}"), Style::Plain)
        };
        let length = format!("{}{}", if self.is_estimated { "~" } else { "" }, duration(self.duration_ms));
        vec![Cell::dim(place), Cell::new(style, length), Cell::new(style, words)]
    }
}
