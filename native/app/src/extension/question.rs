//! A query from inside Pi. A scope is only a short way to write a filter.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_files::config::Config;
use tooltime_report::{Document, Style};
use ts_rs::TS;

use super::history::{History, Period};
use super::{PiLog, PromptCache};
use crate::filter::TaskFilter;
use crate::query::{Filter, Query, QueryError, TaskSource, View};
use crate::reader::{Asker, InsidePi, Reader};
use crate::views;

const SCOPES: &str = "A scope is project, session, today, yesterday, all, or days such as 7d.";

/// What `/tooltime` asks.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Question {
    view: View,
    /// `project`, `session`, `today`, `yesterday`, `all`, or days such as `7d`.
    scope: Option<String>,
    /// The report is to be written as a web page.
    wants_page: Option<bool>,
    /// The running session's folder.
    session_dir: String,
    /// For a view of one task, which shows its prompt, commands and file names.
    own_session: Option<PiLog>,
    /// For the view of the guidance.
    cache: Option<PromptCache>,
}

/// What `/tooltime` shows. Pi's session file keeps it, to be laid out again at each width.
#[derive(Serialize, TS)]
pub struct Answer {
    document: Document,
    /// Where the page is, if one was wanted.
    page: Option<PathBuf>,
}

impl History {
    pub fn answer(&self, question: Question) -> Result<Answer, String> {
        let Question { view, scope, wants_page, session_dir, own_session, cache } = question;
        let mut query = self.query(view, scope.as_deref().unwrap_or("project"))?;
        let evidence = self.traces();
        let guidance = self.next_guidance(&evidence, cache.as_ref());
        let needs_tasks = !matches!(query.view, View::Detectors { .. } | View::CompareModes);
        let hint = if needs_tasks { self.import_hint(evidence.len(), &session_dir) } else { None };
        let explain = |error| match (error, hint) {
            (QueryError::NoTasks(why), Some(hint)) => format!("{why} {hint}"),
            (error, _) => error.into_message(),
        };
        let Period { traces, gaps: mut warnings } = match (&query.view, &query.source) {
            (View::Prompt | View::Detectors { .. } | View::Last, _) | (_, TaskSource::Store { .. }) => {
                Period { traces: evidence, gaps: Vec::new() }
            }
            _ => self.period(&TaskFilter::new(&query.filter, Some(&self.session_id)).map_err(explain)?),
        };

        let mut page = None;
        if let (View::Report(options), Some(true)) = (&mut query.view, wants_page) {
            if traces.is_empty() && matches!(query.source, TaskSource::History) {
                return Err(explain(QueryError::NoTasks("There are no tasks for a page.".to_owned())));
            }
            page = Some(self.store.page_file().map_err(|error| error.to_string())?);
            options.html.clone_from(&page);
        }
        let mut reader =
            Reader::new(Config::clone(&self.config), Asker::default(), &|_, _| {}, &mut warnings);
        let own_task =
            own_session.and_then(|own| self.show_own_task(&query.view, &traces, own, &reader.context));
        if let Some(document) = own_task {
            return Ok(Answer { document, page });
        }
        reader.asker.inside_pi = Some(InsidePi { session_id: self.session_id.clone(), traces, guidance });
        let output = match views::show(&query, &mut reader) {
            // The id may come from `tasks all`.
            Err(error @ QueryError::NoTasks(_)) if matches!(query.view, View::Show { .. }) => {
                query.source = TaskSource::Store { all_projects: true };
                views::show(&query, &mut reader)
                    .map_err(|later| if let QueryError::Usage(_) = later { later } else { error })
            }
            output => output,
        };

        let mut document = output.map_err(explain)?.document;
        if page.is_some() {
            document = Document::default();
        }
        warnings.into_iter().for_each(|warning| document.text(Style::Warning, warning));
        hint.into_iter().for_each(|hint| document.text(Style::Accent, hint));
        Ok(Answer { document, page })
    }

    fn query(&self, view: View, scope: &str) -> Result<Query, &'static str> {
        let scope = scope.to_ascii_lowercase();
        let is_days = scope.strip_suffix('d').is_some_and(|days| matches!(days.parse::<u16>(), Ok(1..)));
        let (mut source, mut filter) = (TaskSource::History, Filter::default());
        match scope.as_str() {
            "project" => {}
            "all" => source = TaskSource::Store { all_projects: true },
            "session" => filter.session = Some(self.session_id.to_string()),
            "yesterday" => (filter.since, filter.until) = (Some(scope.clone()), Some(scope)),
            "today" => filter.since = Some(scope),
            _ if is_days => filter.since = Some(scope),
            _ => return Err(SCOPES),
        }
        Ok(Query { source, filter, view })
    }
}
