//! What the readers of Claude Code's and Codex's logs share. In both logs a later row can change what an
//! earlier one meant, so a session's tasks are kept as drafts, and go to the engine as late as can be.

pub mod fields;
mod running;
mod task;

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;
use tooltime_core::classify::agents::Agent;
use tooltime_core::classify::input::Value;
use tooltime_core::classify::{Classifier, Tool, ToolInput};
use tooltime_core::json::Raw;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::{Id, ToolName};
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::TaskHeader;
use tooltime_core::session::Session;

use super::calls::{CallReader, Request};
use super::task_id::stable_task_id;
use super::text::task_text;
use super::{ReplayOptions, Replayed, backlog};

pub use running::RunningCommands;
pub use task::{DraftCall, DraftTask};

const LONGEST_STEERING_MS: Ms = 2_000;

/// The tasks of one log so far, and what holds for the next.
pub struct Drafts<'a> {
    pub tasks: Vec<DraftTask>,
    pub session_id: Id,
    pub is_subagent: bool,
    /// The first time in the file. Of two equal copies of a task, the one in the older file is kept.
    pub created_at: Option<Moment>,
    pub classifier: Classifier,
    project: Option<Arc<str>>,
    tools_that_ran: HashSet<ToolName>,
    /// The session of the last task that has gone to the engine.
    judged: (Option<Id>, Session),
    pub options: &'a ReplayOptions,
}

/// A shell call's input without what differs between two runs of the same command, such as a description.
pub struct ShellInput<'a> {
    pub command: &'a str,
    pub workdir: Option<&'a str>,
    pub timeout: Option<Ms>,
    /// It was to run in the background, or outside the sandbox.
    pub is_set_apart: bool,
}

/// Whether a prompt had been waiting for the row before it. The run then goes on, though in another task.
pub fn is_steering(last_row_at: Moment, prompted_at: Moment) -> bool {
    prompted_at.since(last_row_at) <= LONGEST_STEERING_MS
}

/// A row's time.
pub fn moment(timestamp: &Raw<'_>) -> Option<Moment> {
    Moment::parse(timestamp.text()?)
}

impl<'a> Drafts<'a> {
    pub fn new(agent: &'static Agent, options: &'a ReplayOptions) -> Self {
        Self {
            tasks: Vec::new(),
            session_id: Id::normalize("", Id::LEGACY_SESSION),
            is_subagent: false,
            created_at: None,
            // Until a row says otherwise, only relative paths are in the project.
            classifier: Classifier::new(agent, "/unknown/project", &options.classifier),
            project: None,
            tools_that_ran: HashSet::default(),
            judged: Default::default(),
            options,
        }
    }

    pub fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    pub fn set_project(&mut self, cwd: Option<&str>) {
        if let Some(cwd) = cwd.filter(|&cwd| Some(cwd) != self.project()) {
            self.classifier = Classifier::new(self.classifier.agent(), cwd, &self.options.classifier);
            self.project = Some(cwd.into());
        }
    }

    pub fn call_reader(&self) -> CallReader<'_> {
        CallReader { classifier: &self.classifier, keeps_text: self.options.details.text }
    }

    /// Reads a shell call in one form, whichever agent and tool it came from.
    pub fn shell_request(&self, tool: Tool<'_>, id: Option<&str>, input: ShellInput<'_>) -> Request {
        let input = ToolInput::of([
            ("command", Value::Text(input.command.into())),
            ("is_set_apart", Value::number(u8::from(input.is_set_apart).into())),
            ("timeout", input.timeout.map_or(Value::NULL, |ms| Value::number(ms as f64))),
            ("workdir", Value::text_or_null(input.workdir)),
        ]);
        self.call_reader().request_with(tool, id, &input)
    }

    /// `mark` is the time and the id of a row that every copy of the task has.
    pub fn begin_task(&mut self, at: Moment, mark: (Moment, Option<&str>)) -> &mut DraftTask {
        // Tasks never overlap, but in files joined by `cat` an older session can follow a newer one.
        let previous = self.tasks.last().filter(|task| task.header.session_id == self.session_id);
        let task = self.new_task(previous.map_or(at, |task| at.max(task.ended_at)), mark);
        self.tasks.push(task);
        let index = self.tasks.len() - 1;
        &mut self.tasks[index]
    }

    /// A task of the current session that is not among [`Self::tasks`].
    pub fn new_task(&self, started_at: Moment, mark: (Moment, Option<&str>)) -> DraftTask {
        let header = TaskHeader {
            source: Some(self.classifier.agent().source),
            subagent: self.is_subagent,
            limits: self.options.limits,
            ..TaskHeader::new(stable_task_id(mark.0, mark.1), self.session_id.clone(), started_at, Mode::Off)
        };
        let text = self.options.details.text.then(|| task_text(self.project.clone(), None));
        DraftTask::new((mark.0, Digest::of(mark.1)), header, text)
    }

    /// How many of the oldest tasks there is no more room for.
    pub fn surplus(&self) -> usize {
        backlog::surplus(self.tasks.iter().map(|task| task.turns.len() + task.calls.len()))
    }

    /// Hands the oldest tasks to the engine.
    pub fn finish_oldest(&mut self, count: usize) -> Vec<Replayed> {
        let calls = self.tasks.iter().filter(|_| count > 0).flat_map(|task| &task.calls);
        let answered = calls.filter(|call| call.reply.is_from_tool);
        self.tools_that_ran.extend(answered.map(|call| call.request.call.tool_name.clone()));

        let (session_id, session) = &mut self.judged;
        let tasks = self.tasks.drain(..count).filter(|task| !task.is_empty()).map(|task| {
            if session_id.replace(task.header.session_id.clone()).as_ref() != Some(&task.header.session_id) {
                *session = Session::default();
            }
            let rank = (task.size(), Reverse(self.created_at));
            Replayed { rank, ..task.finish(session, &self.tools_that_ran, self.options) }
        });
        tasks.collect()
    }

    /// `is_open` says that the file ends in the middle of its last task.
    pub fn finish(mut self, is_open: bool) -> Vec<Replayed> {
        let is_open = is_open && self.tasks.last().is_some_and(|task| !task.is_empty());
        let mut tasks = self.finish_oldest(self.tasks.len());
        tasks.last_mut().into_iter().for_each(|last| last.is_open = is_open);
        tasks
    }
}
