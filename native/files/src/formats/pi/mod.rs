//! Replays a Pi session file through the engine. Pi marks no tasks, so this finds where each begins.

mod batch;
mod branch;
mod entry;
mod run;
mod timing;

use std::sync::Arc;

use batch::CallReader;
use branch::Branches;
use entry::Entry;
use run::{Run, Session};
use tooltime_core::classify::Classifier;
use tooltime_core::classify::agents::PI;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

use super::{Clue, LogFormat, LogReader, ReplayOptions, Replayed};

pub static FORMAT: LogFormat =
    LogFormat { name: "a Pi session", recognizes, clue_in, reader: |options| Box::new(Replay::new(options)) };

fn recognizes(line: &str) -> bool {
    Entry::parse(line).is_some_and(|entry| {
        matches!(
            (entry.kind.text(), entry.message.role.text()),
            (Some("session"), _) | (Some("message"), Some(_))
        )
    })
}

fn clue_in(line: &str) -> Clue {
    let Some(entry) = Entry::parse(line) else { return Clue::default() };
    let (kind, role) = (entry.kind.text(), entry.message.role.text());
    let is_message = kind == Some("custom_message") || role.is_some_and(|role| role != "system");
    Clue {
        cwd: entry.cwd.text().filter(|_| kind == Some("session")).map(str::to_owned),
        message_at: entry.begun_at().filter(|_| is_message),
    }
}

/// The reader of one Pi session file.
pub struct Replay<'a> {
    options: &'a ReplayOptions,
    session: Session,
    branches: Branches,
    classifier: Classifier,
    run: Option<Run>,
    /// Begun by a custom message. It becomes `run` if the model answers that message.
    possible_run: Option<Run>,
    is_run_of_another_session: bool,
    tasks: Vec<Replayed>,
}

impl<'a> Replay<'a> {
    pub fn new(options: &'a ReplayOptions) -> Self {
        Self {
            options,
            session: Session { id: Id::normalize("", Id::LEGACY_SESSION), created_at: None, cwd: None },
            branches: Branches::default(),
            // Until a header says otherwise, only relative paths are in the project.
            classifier: Classifier::new(&PI, "/unknown/project", &options.classifier),
            run: None,
            possible_run: None,
            is_run_of_another_session: false,
            tasks: Vec::new(),
        }
    }

    /// A repeated header changes nothing. Another session's, as in files joined by `cat`, holds from the next
    /// prompt on: it may be damage, in the middle of a task.
    fn add_header(&mut self, header: &Entry<'_>) {
        let session_id = Id::normalize(header.id.text().unwrap_or_default(), Id::LEGACY_SESSION);
        if session_id != self.session.id || self.session.created_at.is_none() {
            self.is_run_of_another_session = true;
            (self.session.id, self.session.created_at) = (session_id, header.written_at());
            if let Some(cwd) = header.cwd.text() {
                self.classifier = Classifier::new(&PI, cwd, &self.options.classifier);
                self.session.cwd = Some(Arc::from(cwd));
            }
        }
    }

    fn add_prompt(&mut self, entry: &Entry<'_>, begun_at: Moment, _: Moment) {
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at) => run.add_queued_message(),
            _ => self.switch_to(Some(self.new_run(entry, begun_at))),
        }
    }

    fn add_custom(&mut self, entry: &Entry<'_>, begun_at: Moment, _: Moment) {
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at) => run.add_queued_message(),
            Some(run) if run.receives_between_turns(begun_at) => {}
            _ => self.possible_run = Some(self.new_run(entry, begun_at)),
        }
    }

    fn add_response(&mut self, entry: &Entry<'_>, begun_at: Moment, written_at: Moment) {
        if let Some(woken) = self.possible_run.take().filter(|run| run.was_just_begun(begun_at)) {
            self.switch_to(Some(woken));
        } else if !self.run.as_ref().is_some_and(|run| run.goes_on_at(begun_at)) {
            self.switch_to(Some(self.new_run(entry, begun_at)));
        }
        let reader = CallReader { classifier: &self.classifier, keeps_text: self.options.keeps_text };
        if let Some(run) = &mut self.run {
            run.add_response(entry, written_at, reader);
        }
    }

    fn add_result(&mut self, entry: &Entry<'_>, _: Moment, written_at: Moment) {
        let reader = CallReader { classifier: &self.classifier, keeps_text: self.options.keeps_text };
        if let Some(run) = &mut self.run {
            run.add_result(entry, written_at, reader);
        }
    }

    fn new_run(&self, first: &Entry<'_>, started_at: Moment) -> Run {
        Run::new(first, started_at, &self.session, self.branches.current.mode, self.options)
    }

    fn switch_to(&mut self, next: Option<Run>) {
        (self.possible_run, self.is_run_of_another_session) = (None, false);
        let is_open = next.is_none() && self.run.as_ref().is_some_and(Run::is_open);
        let finished = std::mem::replace(&mut self.run, next);
        self.tasks.extend(finished.and_then(|run| run.finish(is_open)));
    }
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> bool {
        let Some(entry) = Entry::parse(line).filter(|entry| entry.schema_version.is_absent()) else {
            return false;
        };
        self.branches.move_to(&entry);
        self.branches.current.mode = entry.chosen_mode().or(self.branches.current.mode);
        let add = match (entry.kind.text(), entry.message.role.text()) {
            (Some("session"), _) => {
                self.add_header(&entry);
                return true;
            }
            (Some("message"), Some("user")) => Self::add_prompt,
            (Some("message"), Some("custom" | "hookMessage")) | (Some("custom_message"), _) => {
                Self::add_custom
            }
            (Some("message"), Some("assistant")) => Self::add_response,
            (Some("message"), Some("toolResult")) => Self::add_result,
            (None, _) | (Some("message"), None) => return false,
            (Some(_), _) => return true,
        };
        entry
            .begun_at()
            .zip(entry.written_at())
            .map(|(begun_at, written_at)| add(self, &entry, begun_at, written_at))
            .is_some()
    }

    fn finish(mut self: Box<Self>) -> Vec<Replayed> {
        self.switch_to(None);
        self.tasks
    }
}
