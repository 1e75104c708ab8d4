//! Holds tasks against a query's filter, and puts the filter into words.

use std::cell::Cell;

use tooltime_core::model::count::counted;
use tooltime_core::model::names::Id;
use tooltime_core::model::task::Task;
use tooltime_core::model::time::Moment;
use tooltime_files::store::{Gap, GapCause};

use crate::agents::AgentChoice;
use crate::query::{Filter, QueryError, TaskSource};
use crate::when::{self, Edge};

/// A [`Filter`] that has been checked, with a count of what came of it.
pub struct TaskFilter<'a> {
    filter: &'a Filter,
    /// The scan applies this one itself, so that it can pass over old files.
    pub since: Option<Moment>,
    until: Option<Moment>,
    /// Inside Pi the running session is named in full, and is no prefix of another.
    is_whole_session_id: bool,
    /// These two are in lower case.
    project: Option<String>,
    model: Option<String>,
    admitted_count: Cell<u64>,
    projectless_count: Cell<u64>,
}

impl<'a> TaskFilter<'a> {
    pub fn new(filter: &'a Filter, own_session: Option<&Id>) -> Result<Self, QueryError> {
        let moment = |name, text: &Option<String>, edge| {
            text.as_deref().map(|text| when::parse(name, text, edge)).transpose()
        };
        let since = moment("since", &filter.since, Edge::Start)?;
        let until = moment("until", &filter.until, Edge::End)?;
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(QueryError::usage("--since must come before --until."));
        }
        // A trace keeps only the last part of a model's name, though the user may know it with its provider.
        let model = filter
            .model
            .as_deref()
            .and_then(|name| name.rsplit('/').find(|part| !part.is_empty()).or(Some(name)));
        Ok(Self {
            filter,
            since,
            until,
            is_whole_session_id: own_session.is_some_and(|id| filter.session.as_deref() == Some(id)),
            project: filter.project.as_deref().map(as_folder),
            model: model.map(str::to_lowercase),
            admitted_count: Cell::new(0),
            projectless_count: Cell::new(0),
        })
    }

    pub fn admits(&self, task: &Task) -> bool {
        let project = &task.text.project;
        let is_in_project = |wanted: &String| {
            self.projectless_count.update(|count| count + task.count() * u64::from(project.is_none()));
            // With the slash, `/shop/` finds that folder and those below it, and not `/shop-old`.
            project.as_deref().is_some_and(|project| (as_folder(project) + "/").contains(wanted))
        };
        let has_model =
            |wanted: &String| task.main_model().is_some_and(|model| model.to_lowercase().contains(wanted));
        let is_admitted = self.until.is_none_or(|until| task.completed_at < until)
            && self.admits_session(&task.session_id)
            && self.project.as_ref().is_none_or(is_in_project)
            && self.model.as_ref().is_none_or(has_model);
        self.admitted_count.update(|count| count + u64::from(is_admitted));
        is_admitted
    }

    fn admits_session(&self, id: &str) -> bool {
        let is_wanted = |wanted| if self.is_whole_session_id { id == wanted } else { id.starts_with(wanted) };
        self.filter.session.as_deref().is_none_or(is_wanted)
    }

    /// Whether the missing tasks may be among those that are asked for.
    pub fn meets(&self, gap: &Gap) -> bool {
        self.since.is_none_or(|since| gap.until >= since)
            && (gap.cause != GapCause::Crash || self.until.is_none_or(|until| gap.until < until))
            && self.admits_session(&gap.session_id)
    }

    /// What the user should know, once all tasks have been offered.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let projectless = (self.projectless_count.get() > 0).then(|| {
            let tasks = counted(self.projectless_count.get(), "task");
            format!("--project leaves out {tasks} with no known project. Only a session's log names one.")
        });
        let named = [
            ("project", &self.filter.project),
            ("session", &self.filter.session),
            ("model", &self.filter.model),
        ];
        let named =
            named.into_iter().find(|(_, text)| text.is_some()).filter(|_| self.admitted_count.get() == 0);
        let unmatched =
            named.map(|(name, _)| format!("No task matches. `report --by {name}` lists what there is."));
        projectless.into_iter().chain(unmatched)
    }
}

fn as_folder(path: &str) -> String {
    path.to_lowercase().replace('\\', "/")
}

/// The tasks of a query in a few words. Files that the user has named go without saying.
pub fn describe(source: &TaskSource, filter: &Filter) -> Option<String> {
    in_words(source, filter, |name, text| format!("{name} {text}"))
}

/// The same with no path or id, for a page that may be shared.
pub fn describe_without_names(source: &TaskSource, filter: &Filter) -> Option<String> {
    in_words(source, filter, |name, _| format!("filtered by {name}"))
}

/// A heading, with one of those descriptions if there is one.
pub fn titled(title: &str, scope: Option<String>) -> String {
    scope.map_or(title.to_owned(), |scope| format!("{title}: {scope}"))
}

fn in_words(source: &TaskSource, filter: &Filter, named: fn(&str, &str) -> String) -> Option<String> {
    let period = when::describe(filter.since.as_deref(), filter.until.as_deref());
    let mut session = filter.session.as_deref();
    let sessions;
    let place = match *source {
        TaskSource::Paths { .. } | TaskSource::LogsAndStore { .. } => None,
        TaskSource::Sessions { all_projects, ref agent } => {
            sessions = AgentChoice::new(agent.as_deref()).ok().map(|agents| agents.describe(all_projects));
            sessions.as_deref()
        }
        TaskSource::Store { all_projects: false } => Some("this project's stored traces"),
        TaskSource::Store { all_projects: true } => Some("all stored traces"),
        TaskSource::History if session.take().is_some() => Some("this session"),
        TaskSource::History => period.is_none().then_some("this project"),
    };
    let names =
        [("project", filter.project.as_deref()), ("session", session), ("model", filter.model.as_deref())];
    let names = names.into_iter().filter_map(|(name, text)| Some(named(name, text?)));
    let parts: Vec<_> = place.map(str::to_owned).into_iter().chain(period).chain(names).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
