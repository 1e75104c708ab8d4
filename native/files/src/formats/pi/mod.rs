//! Replays a Pi session file through the engine. Pi marks no tasks, so this finds where each begins.

mod batch;
mod branch;
mod child_usage;
mod clock;
mod ended;
mod entry;
pub mod live;
mod nested;
mod run;
mod spending;
mod system_prompt;
mod timing;
mod usage;

use std::sync::Arc;

use branch::Branches;
use ended::{Between, Ended, Judge};
use entry::{Entry, LineKind};
use foldhash::HashSet;
use run::{Header, Run};
use spending::Spending;
use tooltime_core::classify::Classifier;
use tooltime_core::classify::agents::PI;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::{Mode, Purpose};
use tooltime_core::session::Session;

use super::calls::CallReader;
use super::{Line, LogFormat, LogReader, LogStart, ReplayOptions, Replayed, backlog};
use crate::config::sessions_dir;

/// Pi logs no more than this of one call's nested calls.
const MOST_NESTED_CALLS: usize = 256;

pub static FORMAT: LogFormat = LogFormat {
    agent: &PI,
    folders: |environment, warnings| vec![sessions_dir(environment, warnings)],
    own_types: &["session", "message", "message_end"],
    recognizes,
    start_in,
    reader: |options| Box::new(Replay::new(options)),
};

fn recognizes(line: &str) -> bool {
    Entry::parse(line).is_some_and(|entry| {
        entry.line_kind().is_some_and(|kind| kind == LineKind::Header || entry.is_message())
    })
}

fn start_in(line: &str) -> LogStart {
    let Some(entry) = Entry::parse(line) else { return LogStart::default() };
    match entry.line_kind() {
        Some(LineKind::Header) => {
            LogStart { cwd: entry.cwd.text().map(str::to_owned), ..LogStart::default() }
        }
        Some(LineKind::Prompt | LineKind::CustomMessage | LineKind::Response | LineKind::Result) => {
            LogStart { message_at: entry.begun_at(), ..LogStart::default() }
        }
        _ => LogStart::default(),
    }
}

/// The reader of one Pi session file.
struct Replay<'a> {
    options: &'a ReplayOptions,
    session: Arc<Header>,
    branches: Branches,
    /// Those since the last header. A whole copy of a session is read again, since it may be the longer.
    seen_entries: HashSet<Digest>,
    classifier: Classifier,
    run: Option<Run>,
    /// Begun by a custom message. It becomes `run` if the model answers that message.
    possible_run: Option<Run>,
    is_run_of_another_session: bool,
    /// When the context was compacted, if it was since the last response.
    compacted_at: Option<Moment>,
    /// What was spent since the last response or prompt. The next shows whether that was within a task.
    unsettled: Vec<Between>,
    turn_count: u64,
    /// The time of the latest message.
    latest_at: Moment,
    /// Some result lists as many nested calls as Pi ever writes.
    may_lack_calls: bool,
    /// They become tasks as late as can be, when it is known which tools the session had and where it branches.
    ended: Vec<Ended>,
    judge: Judge,
}

impl<'a> Replay<'a> {
    fn new(options: &'a ReplayOptions) -> Self {
        let session =
            Header { id: Id::normalize("", Id::LEGACY_SESSION), created_at: None, cwd: None, parent: None };
        Self {
            options,
            session: Arc::new(session),
            branches: Branches::default(),
            seen_entries: HashSet::default(),
            // Until a header says otherwise, only relative paths are in the project.
            classifier: Classifier::new(&PI, "/unknown/project", &options.classifier),
            run: None,
            possible_run: None,
            is_run_of_another_session: false,
            compacted_at: None,
            unsettled: Vec::new(),
            turn_count: 0,
            latest_at: Moment::default(),
            may_lack_calls: false,
            ended: Vec::new(),
            judge: Judge::default(),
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
        self.session = Arc::new(Header {
            id,
            created_at: header.written_at(),
            cwd: header.cwd.text().map(Arc::from),
            parent: header.parent_session.text().map(Arc::from),
        });
        self.branches.restart(header);
        (self.compacted_at, self.is_run_of_another_session) = (None, true);
    }

    fn add_prompt(&mut self, entry: &Entry<'_>, begun_at: Moment, written_at: Moment) {
        let written_at = (!entry.is_event()).then_some(written_at);
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at, written_at) => run.add_queued_message(true),
            _ => self.switch_to(Some(self.new_run(entry, begun_at))),
        }
    }

    fn add_custom(&mut self, entry: &Entry<'_>, begun_at: Moment, _: Moment) {
        match self.run.as_mut().filter(|_| !self.is_run_of_another_session) {
            Some(run) if run.has_queued(begun_at, None) => run.add_queued_message(false),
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
        let reader = CallReader { classifier: &self.classifier, keeps_text: self.options.details.text };
        if let Some(run) = &mut self.run {
            self.unsettled.drain(..).for_each(|Between(spending, ..)| run.add_usage(spending.rows));
            self.turn_count += 1;
            run.add_response(
                entry,
                (begun_at, written_at),
                self.compacted_at.take(),
                (self.turn_count, &mut self.branches),
                reader,
            );
        }
    }

    fn add_result(&mut self, entry: &Entry<'_>, _: Moment, written_at: Moment) {
        let reader = CallReader { classifier: &self.classifier, keeps_text: self.options.details.text };
        if let Some(run) = &mut self.run {
            run.add_result(entry, written_at, reader);
        }
        self.may_lack_calls |= entry.message.nested_calls.len() >= MOST_NESTED_CALLS;
    }

    fn add_spending(&mut self, spending: Spending) {
        match &mut self.run {
            Some(run) if spending.rows[0].purpose == Some(Purpose::Tool) && run.is_answered() => {
                run.add_usage(spending.rows)
            }
            _ => {
                self.unsettled.push(Between(spending, Arc::clone(&self.session), self.branches.current.mode))
            }
        }
    }

    fn new_run(&self, first: &Entry<'_>, started_at: Moment) -> Run {
        Run::new(first, started_at, Arc::clone(&self.session), self.branches.current.mode, self.options)
    }

    fn switch_to(&mut self, next: Option<Run>) {
        (self.possible_run, self.is_run_of_another_session) = (None, false);
        if let Some(mut run) = std::mem::replace(&mut self.run, next).filter(Run::is_answered) {
            run.end();
            self.ended.push(Ended::Run(Box::new(run)));
        }
        self.ended.extend(self.unsettled.drain(..).map(|between| Ended::Between(Box::new(between))));
    }

    /// Takes the oldest of what has ended through its session.
    fn judge(&mut self, count: usize, sink: impl FnMut(Replayed)) {
        self.judge.take(&mut self.ended, count, &self.branches.branch_points, self.options, sink);
    }

    /// Takes every task through its session, and gives the last of those.
    fn finish_into(mut self, sink: impl FnMut(Replayed)) -> Session {
        self.switch_to(None);
        // Of the tree, only where it branches is still needed.
        self.branches.restart(&Entry::default());
        self.seen_entries = HashSet::default();
        self.judge(self.ended.len(), sink);
        self.judge.session
    }
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> Line {
        let Some(entry) = Entry::parse(line) else { return Line::Damaged };
        let Some(kind) = entry.line_kind() else { return Line::Damaged };
        if kind == LineKind::Other && entry.kind.text().is_some_and(|kind| FORMAT.is_foreign(kind)) {
            return Line::Foreign;
        }
        if kind == LineKind::Header {
            self.seen_entries.clear();
            self.add_header(&entry);
            return Line::Read;
        }
        let written_at = entry.written_at();
        // An id alone is not trusted to be unique.
        let identity = entry.id.text().map(|id| Digest::of((id, written_at, line.len())));
        if identity.is_some_and(|identity| !self.seen_entries.insert(identity)) {
            return Line::Read;
        }
        self.branches.move_to(&entry);
        if entry.chosen_mode() == Some(Mode::Off) {
            self.run.iter_mut().filter(|run| run.is_open()).for_each(Run::switch_off);
        }
        if let Some(spending) = Spending::of(&entry, self.latest_at) {
            self.add_spending(spending);
        }
        let add = match kind {
            LineKind::Prompt => Self::add_prompt,
            LineKind::CustomMessage => Self::add_custom,
            LineKind::Response => Self::add_response,
            LineKind::Result => Self::add_result,
            LineKind::Compaction => {
                self.compacted_at = written_at;
                return Line::Read;
            }
            LineKind::Abort => {
                self.run.iter_mut().for_each(Run::abort);
                return Line::Read;
            }
            LineKind::Settled => {
                self.run.iter_mut().for_each(Run::settle);
                return Line::Read;
            }
            LineKind::Header | LineKind::Other => return Line::Read,
        };
        let Some((begun_at, written_at)) = entry.begun_at().zip(written_at) else {
            return Line::Damaged;
        };
        self.latest_at = written_at;
        add(self, &entry, begun_at, written_at);
        Line::Read
    }

    fn take_surplus(&mut self) -> Vec<Replayed> {
        let mut tasks = Vec::new();
        self.judge(backlog::surplus(self.ended.iter().map(Ended::step_count)), |task| tasks.push(task));
        tasks
    }

    fn omission(&self) -> Option<&'static str> {
        self.may_lack_calls.then_some(
            "Pi logs only the first 256 calls that are nested in one call, so later ones and their failures are \
             missing. The extension records them all, and --stored reads its traces.",
        )
    }

    fn finish(self: Box<Self>) -> Vec<Replayed> {
        let is_open = self.run.as_ref().is_some_and(|run| run.is_answered() && run.is_open());
        let mut tasks = Vec::with_capacity(self.ended.len() + 1);
        self.finish_into(|task| tasks.push(task));
        if let Some(last) = tasks.iter_mut().rfind(|it| !it.task.between_tasks) {
            last.is_open = is_open;
        }
        tasks
    }
}
