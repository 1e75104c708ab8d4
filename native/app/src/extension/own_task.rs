//! A task of the running session, with its prompt, commands and file names. The store has none of those, so
//! they are read from Pi's own session each time that they are shown.

use std::sync::Arc;

use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::trace::Trace;
use tooltime_files::formats::{Details, LOG_FORMATS, ReplayOptions, Replayed};
use tooltime_files::scan::{SeenTasks, TaskIdentity};
use tooltime_report::text::timeline::{self, ShowOptions};
use tooltime_report::{Context, Document};

use super::{History, PiLog};
use crate::query::View;

impl History {
    /// Shows the task that the view asks for among `traces`, if it is clearly one of this session's.
    pub(super) fn show_own_task(
        &self,
        view: &View,
        traces: &[Arc<Trace>],
        session: PiLog,
        context: &Context,
    ) -> Option<Document> {
        let is_own = |trace: &&Arc<Trace>| trace.session_id == self.session_id && !trace.between_tasks;
        let is_last = matches!(view, View::Show { task, .. } if task == "last");
        let stored = match view {
            _ if is_last => traces.iter().rfind(is_own),
            View::Show { task, .. } => {
                let mut matches = traces.iter().filter(|trace| trace.task_id.starts_with(task));
                Some(matches.next().filter(is_own).filter(|_| matches.next().is_none())?)
            }
            _ => return None,
        };
        let task = match stored {
            Some(trace) => Task { text: self.text_of(trace, session), ..Trace::clone(trace).into() },
            // The session's tasks ran before Tooltime was there, or while it was off.
            None => {
                self.replay_own(session).into_iter().rfind(|it| !it.is_open && !it.task.between_tasks)?.task
            }
        };
        let options = ShowOptions {
            is_last,
            limit: if let View::Show { limit, .. } = view { *limit } else { None },
            to_unfold: "--limit N shows N steps.",
        };
        Some(timeline::document(&task.priced(&self.config.prices), &options, context))
    }

    fn text_of(&self, trace: &Trace, session: PiLog) -> TaskText {
        let mut seen = SeenTasks::default();
        seen.insert(TaskIdentity::of(trace));
        let is_same_task = |task: &Replayed| !seen.insert(TaskIdentity::of(&task.task));
        let Some(Replayed { task: Task { trace: replayed, mut text, .. }, .. }) =
            self.replay_own(session).into_iter().find(is_same_task)
        else {
            return TaskText::default();
        };
        // Nested calls can be numbered otherwise in a log, and a wrong label is worse than none.
        let tool_in_log = |sequence| replayed.call(sequence).map(|call| &call.tool_name);
        if let Some(call) =
            trace.calls.iter().find(|call| tool_in_log(call.sequence) != Some(&call.tool_name))
        {
            text.calls.truncate(call.sequence.saturating_sub(1) as usize);
        }
        text
    }

    fn replay_own(&self, session: PiLog) -> Vec<Replayed> {
        let options = ReplayOptions::new(&self.config, Details::TEXT);
        let mut reader = (LOG_FORMATS[0].reader)(&options);
        session.read_into(&mut *reader);
        reader.finish()
    }
}
