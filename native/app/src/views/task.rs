//! One task, turn by turn and call by call.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tooltime_core::model::count::counted;
use tooltime_core::model::names::Id;
use tooltime_core::model::task::Task;
use tooltime_files::formats::Details;
use tooltime_report::text::tasks::short_ids;
use tooltime_report::text::timeline::{self, ShowOptions};
use tooltime_report::{Document, perfetto};

use super::{Output, named_paths};
use crate::output_file::{OutputFile, PERFETTO};
use crate::query::{Filter, Query, QueryError, TaskSource};
use crate::reader::Reader;

/// The word that stands for the latest task, in place of an id.
pub const LAST: &str = "last";

const DETAILS: Details = Details { fingerprints: true, ..Details::TEXT };
pub const TO_UNFOLD: &str = "--limit N shows N steps.";
const NAMED_MATCHES: usize = 5;

/// `wanted` is [`LAST`], or the start of an id.
pub fn show(
    query: &Query,
    reader: &mut Reader<'_>,
    wanted: &str,
    limit: Option<usize>,
    perfetto: Option<&Path>,
) -> Result<Output, QueryError> {
    let file = perfetto.map(|path| OutputFile::check(PERFETTO, path, named_paths(query))).transpose()?;
    // Nothing is stored here, so a log's task keeps all its turns and calls.
    reader.config.limits.max_calls = u64::MAX;
    let is_inside_pi = reader.asker.inside_pi.is_some();
    let task = match wanted {
        LAST => match latest(query, reader)? {
            Some(task) => task,
            None if is_inside_pi => return Ok(Output::new(Document::titled("No task yet"), &())),
            None => return Err(QueryError::NoTasks("No task passes the filters.".to_owned())),
        },
        prefix => by_prefix(query, reader, prefix)?,
    };

    if let Some(file) = file {
        file.write(&perfetto::trace_events(&task))?;
    }
    let options = ShowOptions { is_last: wanted == LAST, limit, to_unfold: TO_UNFOLD };
    let document = timeline::document(&task, &options, &reader.context);
    Ok(Output::new(document, &json(&task)))
}

/// The task that ended last. One that the user began, and in the session that asks, goes before any other.
fn latest(query: &Query, reader: &mut Reader<'_>) -> Result<Option<Task>, QueryError> {
    let own_session = reader.asker.inside_pi.as_ref().map(|pi| pi.session_id.clone());
    let rank = |trace: &Task| {
        (own_session.as_ref() == Some(&trace.session_id), !trace.is_beside_parent(), trace.completed_at)
    };
    let mut latest = None;
    reader.read(&query.source, &query.filter, DETAILS, |task| {
        latest = latest.take().into_iter().chain((!task.between_tasks).then_some(task)).max_by_key(rank);
    })?;
    Ok(latest)
}

/// The tasks whose ids begin alike.
#[derive(Default)]
struct Matches {
    /// The one whose whole id was given, or else any. Of several runs under one id, it is the latest.
    best: Option<Task>,
    runs_of_best: u64,
    /// The first few ids, and one more to tell that there are more.
    ids: BTreeSet<Id>,
}

impl Matches {
    fn find(
        reader: &mut Reader<'_>,
        source: &TaskSource,
        filter: &Filter,
        prefix: &str,
    ) -> Result<Self, QueryError> {
        let mut found = Self::default();
        let rank = |Task { trace, .. }: &Task| (trace.task_id.as_str() == prefix, trace.completed_at);
        reader.read(source, filter, DETAILS, |task| {
            let id = task.trace.task_id.clone();
            if task.between_tasks || !id.starts_with(prefix) {
                return;
            }
            let earlier_id = found.best.as_ref().map(|best| best.trace.task_id.clone());
            found.best = found.best.take().into_iter().chain([task]).max_by_key(rank);
            if found.best.as_ref().is_some_and(|best| best.trace.task_id == id) {
                found.runs_of_best =
                    if earlier_id.as_ref() == Some(&id) { found.runs_of_best + 1 } else { 1 };
            }
            if found.ids.len() <= NAMED_MATCHES {
                found.ids.insert(id);
            }
        })?;
        Ok(found)
    }
}

fn by_prefix(query: &Query, reader: &mut Reader<'_>, prefix: &str) -> Result<Task, QueryError> {
    let earlier_counts = (reader.warnings.len(), reader.passed_over.len());
    let mut found = Matches::find(reader, &query.source, &query.filter, prefix);
    // An id may come from a list of every project's tasks. This project's are quicker to read, so they go first.
    let is_missing = matches!(found, Err(QueryError::NoTasks(_)) | Ok(Matches { best: None, .. }));
    if let Some(everywhere) = query.source.widened().filter(|_| is_missing) {
        reader.warnings.truncate(earlier_counts.0);
        reader.passed_over.truncate(earlier_counts.1);
        found = Matches::find(reader, &everywhere, &query.filter, prefix);
    }
    let Matches { best, runs_of_best, ids } = found?;
    let task = best.ok_or_else(|| {
        QueryError::NoTasks(format!(
            "No task's id begins with {prefix}. `tasks` lists the ids, and `show last` needs none."
        ))
    })?;
    if ids.len() > 1 && task.trace.task_id.as_str() != prefix {
        let named = short_ids(ids.iter().map(Id::as_str));
        let more = if ids.len() > NAMED_MATCHES { ", and more" } else { "" };
        let named = named[..ids.len().min(NAMED_MATCHES)].join(", ");
        return Err(QueryError::Usage(format!(
            "Several tasks' ids begin with {prefix}: {named}{more}. Give more of the id."
        )));
    }
    if runs_of_best > 1 {
        let runs = counted(runs_of_best, "task");
        reader.warnings.push(format!(
            "{runs} have this id, and this is the latest. --session or --until picks another."
        ));
    }
    Ok(task)
}

/// The trace, with the words of its log beside the fields that they explain.
fn json(Task { trace, text, .. }: &Task) -> Value {
    let add = |object: &mut Value, key: &str, text: Option<&str>| {
        text.into_iter().for_each(|text| object[key] = text.into())
    };
    let mut json = serde_json::to_value(trace).expect("a trace is plain data");
    add(&mut json, "project", text.project.as_deref());
    add(&mut json, "prompt", text.prompt.as_deref());
    for (at, call) in trace.calls.iter().enumerate() {
        let (object, text) = (&mut json["calls"][at], text.call(call.sequence));
        add(object, "label", Some(call.label()));
        add(object, "command", text.map(|text| &*text.label));
        add(object, "callId", text.and_then(|text| text.call_id.as_deref()));
    }
    json
}
