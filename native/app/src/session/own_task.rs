//! A task of the running session, with its prompt, commands and file names. The store has none of those, so
//! they are read from Pi's own session each time that they are shown.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use tooltime_core::model::trace::Trace;
use tooltime_files::formats::{Format, ReplayOptions, Replayed, TaskText};
use tooltime_files::scan::{Scan, ScannedTask, SeenTasks, TaskIdentity};
use tooltime_report::text::timeline::{self, Telling};
use tooltime_report::{Context, Document};
use ts_rs::TS;

use super::History;
use crate::query::View;
use crate::reader::{Task, replay_options};

/// Pi's transcript can't be paged or searched as a terminal's output can.
const MAX_STEPS: usize = 30;

/// Where Pi keeps the running session.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OwnSession {
    File(PathBuf),
    /// The lines that its file would have, under `--no-session`.
    Lines(Vec<String>),
}

impl History {
    /// Shows the task that the view asks for among `traces`, if it is clearly one of this session's.
    pub(super) fn show_own_task(
        &self,
        view: &View,
        traces: &[Arc<Trace>],
        session: OwnSession,
        context: &Context,
    ) -> Option<Document> {
        let is_own = |trace: &&Arc<Trace>| trace.session_id == self.session_id;
        let stored = match view {
            View::Last => traces.iter().rfind(is_own),
            View::Show { task, .. } => {
                let mut matches = traces.iter().filter(|trace| trace.task_id.starts_with(task));
                Some(matches.next().filter(is_own).filter(|_| matches.next().is_none())?)
            }
            _ => return None,
        };
        let task = match stored {
            Some(trace) => Task {
                trace: Arc::clone(trace),
                text: self.text_of(trace, session),
                dropped_calls: Vec::new(),
            },
            // The session's tasks ran before Tooltime was there, or while it was off.
            None => {
                let last = self.replay_own(session).into_iter().rfind(|task| !task.is_open)?;
                Task::judged(ScannedTask::Replayed(Box::new(last)), &self.config.selection)
            }
        };
        let telling = Telling {
            is_last: matches!(view, View::Last),
            limit: MAX_STEPS,
            to_unfold: "In a shell, pi-tooltime show lists them all.",
        };
        Some(timeline::document(&task.trace, &task.words(), &telling, context))
    }

    fn text_of(&self, trace: &Trace, session: OwnSession) -> TaskText {
        let mut seen = SeenTasks::default();
        seen.insert(TaskIdentity::of_trace(trace));
        let is_same_task = |task: &Replayed| !seen.insert(TaskIdentity::of_timeline(&task.timeline));
        let Some(Replayed { timeline, mut text, .. }) =
            self.replay_own(session).into_iter().find(is_same_task)
        else {
            return TaskText::default();
        };
        // Nested calls can be numbered otherwise in a log, and a wrong label is worse than none.
        let tool_in_log = |sequence| timeline.call(sequence).map(|call| &call.tool_name);
        if let Some(call) =
            trace.calls.iter().find(|call| tool_in_log(call.sequence) != Some(&call.tool_name))
        {
            text.calls.truncate(call.sequence.saturating_sub(1) as usize);
        }
        text
    }

    fn replay_own(&self, session: OwnSession) -> Vec<Replayed> {
        let replay = ReplayOptions { keeps_text: true, ..replay_options(&self.config) };
        let mut tasks = Vec::new();
        match session {
            OwnSession::File(path) => {
                let known = self.catalog.everything().clone();
                Scan { paths: vec![path], project: None, since: None, replay, known }.run(
                    &|_, _| {},
                    |task| {
                        if let ScannedTask::Replayed(task) = task {
                            tasks.push(*task);
                        }
                        Continue(())
                    },
                );
            }
            OwnSession::Lines(lines) => {
                if let Some(Format::Log(format)) = lines.first().and_then(|header| Format::shown_by(header)) {
                    let mut reader = (format.reader)(&replay);
                    lines.iter().for_each(|line| _ = reader.add_line(line));
                    tasks = reader.finish();
                }
            }
        }
        tasks
    }
}
