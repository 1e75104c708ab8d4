//! A query from inside Pi. A scope is only a short way to write a filter.

use serde::{Deserialize, Serialize};
use tooltime_core::model::time::Moment;
use tooltime_files::config::Config;
use tooltime_report::{Document, Style};
use ts_rs::TS;

use super::history::{History, Period};
use crate::query::{Filter, Query, QueryError, TaskSource, View};
use crate::reader::{InsidePi, Reader};
use crate::{views, when};

/// What `/tooltime` asks.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Question {
    view: View,
    /// `project`, `session`, or days such as `7d`.
    scope: Option<String>,
    /// The running session's folder.
    session_dir: String,
}

/// What `/tooltime` shows. Pi's session file keeps it, to be laid out again at each width.
#[derive(Serialize, TS)]
pub struct Answer {
    document: Document,
}

impl History {
    pub fn answer(&self, question: Question) -> Result<Answer, String> {
        let Question { view, scope, session_dir } = question;
        let offers_import = matches!(view, View::Report { .. } | View::Analyze);
        let query = Query { source: TaskSource::History, filter: self.filter_of(scope)?, view };
        let evidence = self.traces();
        let guidance = self.next_guidance(&evidence);
        let since = query
            .filter
            .since
            .as_deref()
            .and_then(|since| when::parse("since", since, when::Edge::Start).ok());
        let hint = if offers_import { self.import_hint(evidence.len(), &session_dir) } else { None };
        let Period { traces, gaps } = match query.view {
            View::Prompt | View::Detectors { .. } | View::Last => {
                Period { traces: evidence, gaps: Vec::new() }
            }
            _ => self.period(since.unwrap_or(Moment::EARLIEST)),
        };

        let mut warnings = Vec::new();
        let mut reader = Reader::new(Config::clone(&self.config), &self.catalog, &|_, _| {}, &mut warnings);
        reader.inside_pi = Some(InsidePi { session_id: self.session_id.clone(), traces, guidance });
        let mut document = match views::show(&query, &mut reader) {
            Ok(output) => output.document,
            Err(QueryError::NoTasks(why)) => return Err(format!("{why} {}", hint.unwrap_or_default())),
            Err(QueryError::Usage(why)) => return Err(why),
        };
        gaps.into_iter().for_each(|gap| document.text(Style::Warning, gap));
        hint.into_iter().for_each(|hint| document.text(Style::Accent, hint));
        Ok(Answer { document })
    }

    fn filter_of(&self, scope: Option<String>) -> Result<Filter, &'static str> {
        let is_days =
            |scope: &str| scope.strip_suffix('d').is_some_and(|days| matches!(days.parse::<u16>(), Ok(1..)));
        match scope.as_deref() {
            None | Some("project") => Ok(Filter::default()),
            Some("session") => Ok(Filter { session: Some(self.session_id.to_string()), ..Filter::default() }),
            Some(days) if is_days(days) => Ok(Filter { since: scope, ..Filter::default() }),
            Some(_) => Err("A scope is session, project, or days such as 7d."),
        }
    }
}
