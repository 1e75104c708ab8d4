//! Replays a Pi session file through the engine. Pi marks no tasks, so this finds where each begins.

mod batch;
mod branch;
mod clock;
mod entry;
mod nested;
mod run;
mod timing;
mod usage;

use std::collections::HashSet;
use std::sync::Arc;

use branch::Branches;
use entry::{Entry, LineKind};
use run::{Run, Session};
use tooltime_core::classify::Classifier;
use tooltime_core::classify::agents::PI;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::Mode;

use super::calls::CallReader;
use super::{Clue, LogFormat, LogReader, ParentLog, ReplayOptions, Replayed};

/// Pi logs no more than this of one call's nested calls.
const MOST_NESTED_CALLS: usize = 256;

pub static FORMAT: LogFormat =
    LogFormat { name: "a Pi session", recognizes, clue_in, reader: |options| Box::new(Replay::new(options)) };

fn recognizes(line: &str) -> bool {
    Entry::parse(line).is_some_and(|entry| {
        entry.line_kind().is_some_and(|kind| kind == LineKind::Header || entry.is_message())
    })
}

fn clue_in(line: &str) -> Clue {
    let Some(entry) = Entry::parse(line) else { return Clue::default() };
    match entry.line_kind() {
        Some(LineKind::Header) => Clue { cwd: entry.cwd.text().map(str::to_owned), ..Clue::default() },
        Some(LineKind::Prompt | LineKind::CustomMessage | LineKind::Response | LineKind::Result) => {
            Clue { message_at: entry.begun_at(), ..Clue::default() }
        }
        _ => Clue::default(),
    }
}

/// The reader of one Pi session file.
struct Replay<'a> {
    options: &'a ReplayOptions,
    session: Arc<Session>,
    branches: Branches,
    classifier: Classifier,
    run: Option<Run>,
    /// Begun by a custom message. It becomes `run` if the model answers that message.
    possible_run: Option<Run>,
    is_run_of_another_session: bool,
    /// When the context was compacted, if it was since the last response.
    compacted_at: Option<Moment>,
    /// What was used while there was no task to bill it to. The next task takes it.
    unbilled: Usage,
    /// Some result lists as many nested calls as Pi ever writes.
    may_lack_calls: bool,
    /// They become tasks at the end of the file, when it is known which tools the session had.
    ended_runs: Vec<Run>,
}

impl<'a> Replay<'a> {
    fn new(options: &'a ReplayOptions) -> Self {
        let session =
            Session { id: Id::normalize("", Id::LEGACY_SESSION), created_at: None, cwd: None, parent: None };
        Self {
            options,
            session: Arc::new(session),
            branches: Branches::default(),
            // Until a header says otherwise, only relative paths are in the project.
            classifier: Classifier::new(&PI, "/unknown/project", &options.classifier),
            run: None,
            possible_run: None,
            is_run_of_another_session: false,
            compacted_at: None,
            unbilled: Usage::default(),
            may_lack_calls: false,
            ended_runs: Vec::new(),
        }
    }

    /// A repeated header changes nothing. Another session's, as in files joined by `cat`, holds from the next
    /// prompt on: it may be damage, in the middle of a task.
    fn add_header(&mut self, header: &Entry<'_>) {
        let id = Id::normalize(header.id.text().unwrap_or_default(), Id::LEGACY_SESSION);
        if id == self.session.id && self.session.created_at.is_some() {
            return;
        }
        if let Some(cwd) = header.cwd.text() {
            self.classifier = Classifier::new(&PI, cwd, &self.options.classifier);
        }
        self.session = Arc::new(Session {
            id,
            created_at: header.written_at(),
            cwd: header.cwd.text().map(Arc::from),
            parent: header.parent_session.text().map(Arc::from),
        });
        (self.branches, self.compacted_at, self.is_run_of_another_session) =
            (Branches::new(header), None, true);
    }

    fn add_prompt(&mut self, entry: &Entry<'_>, begun_at: Moment, written_at: Moment) {
        let written_at = (!entry.is_event()).then_some(written_at);
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at, written_at) => run.add_queued_message(),
            _ => self.switch_to(Some(self.new_run(entry, begun_at))),
        }
    }

    fn add_custom(&mut self, entry: &Entry<'_>, begun_at: Moment, _: Moment) {
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at, None) => run.add_queued_message(),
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
            run.add_usage(&std::mem::take(&mut self.unbilled));
            run.add_response(
                entry,
                (begun_at, written_at),
                self.compacted_at.take(),
                &mut self.branches.current,
                reader,
            );
        }
    }

    fn add_result(&mut self, entry: &Entry<'_>, _: Moment, written_at: Moment) {
        let reader = CallReader { classifier: &self.classifier, keeps_text: self.options.keeps_text };
        if let Some(run) = &mut self.run {
            run.add_result(entry, written_at, reader);
        }
        self.may_lack_calls |= entry.message.nested_calls.len() >= MOST_NESTED_CALLS;
    }

    /// Usage between two tasks goes to the earlier. But a fork's own must not go to a task that it copied,
    /// because that copy will yield to its original.
    fn add_usage(&mut self, usage: &Usage, at: Option<Moment>) {
        let session = &self.session;
        let can_take_it = |run: &&mut Run| {
            let is_stranger =
                session.has_copied(run.started_at()) && !at.is_some_and(|at| session.has_copied(at));
            run.is_answered() && Arc::ptr_eq(&run.session, session) && !is_stranger
        };
        match self.run.as_mut().filter(can_take_it) {
            Some(run) => run.add_usage(usage),
            None => self.unbilled.add(usage),
        }
    }

    fn new_run(&self, first: &Entry<'_>, started_at: Moment) -> Run {
        Run::new(first, started_at, Arc::clone(&self.session), self.branches.current.mode, self.options)
    }

    fn switch_to(&mut self, next: Option<Run>) {
        (self.possible_run, self.is_run_of_another_session) = (None, false);
        if let Some(mut run) = std::mem::replace(&mut self.run, next).filter(Run::is_answered) {
            run.end();
            self.ended_runs.push(run);
        }
    }
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> bool {
        let Some(entry) = Entry::parse(line) else { return false };
        let Some(kind) = entry.line_kind() else { return false };
        if kind == LineKind::Header {
            self.add_header(&entry);
            return true;
        }
        self.branches.move_to(&entry);
        if entry.chosen_mode() == Some(Mode::Off) {
            self.run.iter_mut().filter(|run| run.is_open()).for_each(Run::switch_off);
        }
        if let Some(usage) = entry.usage_outside_turns() {
            self.add_usage(&usage.usage(), entry.written_at());
        }
        let add = match kind {
            LineKind::Prompt => Self::add_prompt,
            LineKind::CustomMessage => Self::add_custom,
            LineKind::Response => Self::add_response,
            LineKind::Result => Self::add_result,
            LineKind::Compaction => {
                self.compacted_at = entry.written_at();
                self.branches.current.cache.forget_context();
                return true;
            }
            LineKind::Abort => {
                self.run.iter_mut().for_each(Run::abort);
                return true;
            }
            LineKind::Header | LineKind::Other => return true,
        };
        entry
            .begun_at()
            .zip(entry.written_at())
            .map(|(begun_at, written_at)| add(self, &entry, begun_at, written_at))
            .is_some()
    }

    fn omission(&self) -> Option<&'static str> {
        self.may_lack_calls.then_some(
            "Pi logs only the first 256 calls that are nested in one call, so later ones and their failures are \
             missing. The extension records them all, and --stored reads its traces.",
        )
    }

    fn finish(mut self: Box<Self>) -> Vec<Replayed> {
        let is_open = self.run.as_ref().is_some_and(|run| run.is_answered() && run.is_open());
        self.switch_to(None);
        if let Some(last) = self.ended_runs.last_mut() {
            last.add_usage(&self.unbilled);
        }
        let mut tasks = Vec::with_capacity(self.ended_runs.len());
        let mut runs = self.ended_runs.into_iter().peekable();
        while let Some(session) = runs.peek().map(|run| Arc::clone(&run.session)) {
            let of_session = std::iter::from_fn(|| runs.next_if(|run| Arc::ptr_eq(&run.session, &session)));
            tasks.extend(tasks_of(&session, of_session.collect()));
        }
        if let Some(last) = tasks.last_mut() {
            last.is_open = is_open;
        }
        tasks
    }
}

fn tasks_of(session: &Session, mut runs: Vec<Run>) -> impl Iterator<Item = Replayed> {
    let tools_that_ran: HashSet<_> = runs.iter_mut().flat_map(|run| run.log.tools_that_ran.drain()).collect();
    let first_of_its_own = runs.iter().map(Run::started_at).find(|&at| !session.has_copied(at));
    let parent = session
        .parent
        .clone()
        .zip(first_of_its_own)
        .map(|(path, first_task_at)| ParentLog { path, first_task_at });
    runs.into_iter().map(move |run| {
        let parent = parent.clone().filter(|_| !session.has_copied(run.started_at()));
        run.into_task(&tools_that_ran, parent)
    })
}
