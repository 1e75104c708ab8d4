//! A query from inside Pi. A scope is only a short way to write a filter.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::groups::Grouping;
use tooltime_files::config::Config;
use tooltime_report::{Document, Style};
use ts_rs::TS;

use super::history::{History, Period};
use super::{PiLog, PromptCache};
use crate::filter::TaskFilter;
use crate::query::{Filter, Query, QueryError, TaskSource, View};
use crate::reader::{Asker, InsidePi, Reader};
use crate::views;
use crate::when::{self, Edge};

const SCOPES: &str =
    "A scope is project, session, all, today, yesterday, a length of time such as 7d or 12h, or a date.";

/// What `/tooltime` asks.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Question {
    view: View,
    /// `project`, `session`, `all`, a day, or a length of time back from now.
    scope: Option<String>,
    /// As on the command line. Its period goes before that of the scope.
    filter: Option<Filter>,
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
#[serde(rename_all = "camelCase")]
pub struct Answer {
    document: Document,
    /// The same with the words of other sessions' logs, which this session's file must not keep.
    with_words: Option<Document>,
    /// Where the page is, if one was wanted.
    page: Option<PathBuf>,
}

impl History {
    pub fn answer(&self, question: Question) -> Result<Answer, String> {
        let Question { view, scope, filter, wants_page, session_dir, own_session, cache } = question;
        let mut query =
            self.query(view, scope.as_deref().unwrap_or("project"), filter.unwrap_or_default())?;
        let evidence = self.traces();
        let guidance = self.next_guidance(&evidence, cache.as_ref());
        let needs_tasks = !matches!(query.view, View::Detectors { .. } | View::CompareModes);
        let hint = if needs_tasks { self.import_hint(evidence.len(), &session_dir) } else { None };
        let explain = |error| match (error, hint) {
            (QueryError::NoTasks(why), Some(hint)) => format!("{why} {hint}"),
            (error, _) => error.into_message(),
        };
        let Period { traces, gaps: mut warnings } = match (&query.view, &query.source) {
            (View::Show { task, .. }, _) if task == "last" => Period { traces: evidence, gaps: Vec::new() },
            (View::Prompt | View::Detectors { .. }, _) | (_, TaskSource::Store { .. }) => {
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
            return Ok(Answer { document, with_words: None, page });
        }
        reader.asker.inside_pi =
            Some(InsidePi { session_id: self.session_id.clone(), traces, guidance, session_dir: None });
        let output = match views::show(&query, &mut reader) {
            // The id may come from `tasks all`.
            Err(error @ QueryError::NoTasks(_)) if matches!(&query.view, View::Show { task, .. } if task != "last") =>
            {
                query.source = TaskSource::Store { all_projects: true };
                views::show(&query, &mut reader)
                    .map_err(|later| if let QueryError::Usage(_) = later { later } else { error })
            }
            output => output,
        };

        let mut document = output.map_err(explain)?.document;
        let mut with_words = None;
        if page.is_some() {
            document = Document::default();
        } else if has_words(&query.view) {
            // The warnings would be those of the first reading again.
            let known_count = reader.warnings.len();
            reader
                .asker
                .inside_pi
                .iter_mut()
                .for_each(|pi| pi.session_dir = Some(session_dir.clone().into()));
            with_words = views::show(&query, &mut reader).ok().map(|output| output.document);
            warnings.truncate(known_count);
        }
        for document in with_words.iter_mut().chain([&mut document]) {
            warnings.iter().for_each(|warning| document.text(Style::Warning, warning));
            hint.iter().for_each(|hint| document.text(Style::Accent, &**hint));
        }
        Ok(Answer { document, with_words, page })
    }

    fn query(&self, view: View, scope: &str, mut filter: Filter) -> Result<Query, &'static str> {
        let mut source = TaskSource::History;
        match scope.to_ascii_lowercase().as_str() {
            "project" => {}
            "all" => source = TaskSource::Store { all_projects: true },
            "session" => filter.session = Some(self.session_id.to_string()),
            period => {
                let [start, end] = [Edge::Start, Edge::End].map(|edge| when::parse("since", period, edge));
                // Only a day has two edges, and today has not ended.
                let is_past_day = end.map_err(|_| SCOPES)?.since(start.map_err(|_| SCOPES)?) > 3_600_000
                    && period != "today";
                filter.until = filter.until.or(is_past_day.then(|| period.to_owned()));
                filter.since = filter.since.or(Some(period.to_owned()));
            }
        }
        Ok(Query { source, filter, view })
    }
}

/// Whether the view says more where it knows prompts, commands and paths.
fn has_words(view: &View) -> bool {
    match view {
        View::Report(options) => {
            matches!(
                options.by,
                Some(Grouping::Project | Grouping::File | Grouping::Command | Grouping::Failure)
            )
        }
        _ => matches!(view, View::Tasks { .. } | View::Show { .. } | View::Findings { .. }),
    }
}
