//! Replays a Claude Code log through the engine. The log has no header and marks no tasks: a task begins at
//! the last prompt that a new response answers. Rows count in file order, since their times do step back.

mod call;
mod prompt;
mod response;
mod row;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use prompt::{Prompt, UserRow};
use response::Response;
use row::Row;
use tooltime_core::analyze::subagent_session_id;
use tooltime_core::classify::agents::{CLAUDE_CODE, ToolKind};
use tooltime_core::json;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Outcome, StopReason};

use super::content::Block;
use super::draft::{Drafts, RunningCommands, moment};
use super::{LogFormat, LogReader, LogStart, ReplayOptions, Replayed};
use crate::config::Environment;

pub static FORMAT: LogFormat = LogFormat {
    agent: &CLAUDE_CODE,
    folders,
    recognizes,
    start_in,
    reader: |options| Box::new(Replay::new(options)),
};

/// A folder for each project is in it, named after the project's path.
fn folders(environment: &Environment, _: &mut Vec<String>) -> Vec<PathBuf> {
    Vec::from_iter(environment.agent_home("CLAUDE_CONFIG_DIR", ".claude").map(|home| home.join("projects")))
}

fn recognizes(line: &str) -> bool {
    json::parse::<Row>(line).is_some_and(|row| match row.kind.text() {
        Some("user" | "assistant") => !row.session_id.is_absent() && !row.uuid.is_absent(),
        // A session that was closed before its first prompt leaves a file with only such rows.
        Some("file-history-snapshot") => true,
        Some("summary") => !row.leaf_uuid.is_absent(),
        _ => false,
    })
}

fn start_in(line: &str) -> LogStart {
    let Some(row) = json::parse::<Row>(line).filter(Row::is_message) else { return LogStart::default() };
    LogStart { cwd: row.cwd.text().map(str::to_owned), message_at: moment(&row.timestamp) }
}

/// Where a call that awaits its result is, and the longest that it can run.
struct Unanswered {
    task: usize,
    call: usize,
    longest_ms: Option<Ms>,
}

/// The reader of one Claude Code log.
struct Replay<'a> {
    drafts: Drafts<'a>,
    /// The `sessionId` of the last message, and whether the first was a subagent's.
    session: Option<(Digest, bool)>,
    seen_rows: HashSet<Digest>,
    seen_calls: HashSet<Digest>,
    responses: HashMap<Digest, Response>,
    unanswered: HashMap<Digest, Unanswered>,
    /// When calls began to run, which only new versions say, and sometimes before the call's own row.
    starts: HashMap<Digest, Moment>,
    running: RunningCommands,
    prompt: Option<Prompt>,
    /// When a note came while the model had stopped.
    woken_at: Option<Moment>,
    compacted_at: Option<Moment>,
    summary_chars: u64,
    /// When the last hook ended. The model is asked only after that.
    hooks_ended_at: Option<Moment>,
    /// The last response made calls, so the model will go on without being prompted.
    will_go_on: bool,
}

impl<'a> Replay<'a> {
    fn new(options: &'a ReplayOptions) -> Self {
        Self {
            drafts: Drafts::new(&CLAUDE_CODE, options),
            session: None,
            seen_rows: HashSet::new(),
            seen_calls: HashSet::new(),
            responses: HashMap::new(),
            unanswered: HashMap::new(),
            starts: HashMap::new(),
            running: RunningCommands::default(),
            prompt: None,
            woken_at: None,
            compacted_at: None,
            summary_chars: 0,
            hooks_ended_at: None,
            will_go_on: false,
        }
    }

    /// Follows the session that a message is in. It is false for a copy of an earlier row, and for a
    /// subagent's row in its parent's file.
    fn enter(&mut self, row: &Row<'_>) -> bool {
        let is_sidechain = row.is_sidechain.boolean() == Some(true);
        let is_copy = row.uuid.text().is_some_and(|uuid| !self.seen_rows.insert(Digest::of(uuid)));
        if is_copy || self.session.is_some_and(|(_, is_subagent)| is_subagent != is_sidechain) {
            return false;
        }
        let id = row.session_id.text().unwrap_or_default();
        let session = Some((Digest::of((id, row.agent_id.text())), is_sidechain));
        if std::mem::replace(&mut self.session, session) != session {
            self.drafts.is_subagent = is_sidechain;
            self.drafts.session_id = match is_sidechain {
                true => subagent_session_id(id, row.agent_id.text().unwrap_or_default()),
                false => Id::normalize(id, Id::LEGACY_SESSION),
            };
            self.drafts.set_project(row.cwd.text());
        }
        true
    }

    fn add_user_row(&mut self, row: &Row<'_>, at: Moment) {
        let blocks = row.message.content.blocks().iter();
        let mut results = blocks.filter(|block| block.kind.text() == Some("tool_result")).peekable();
        if results.peek().is_some() {
            return results.for_each(|result| self.add_result(row, result, at));
        }
        match UserRow::of(row, at) {
            UserRow::Prompt(prompt) => self.prompt = Some(prompt),
            UserRow::Note if !self.will_go_on => self.woken_at = Some(at),
            UserRow::LocalOutput => (self.prompt, self.woken_at) = (None, None),
            UserRow::Interruption => {
                self.stop(Outcome::Aborted);
                (self.prompt, self.woken_at) = (None, None);
            }
            UserRow::Summary(chars) => self.summary_chars = chars,
            UserRow::Note | UserRow::Context => {}
        }
    }

    /// The run has stopped short. If a prompt is waiting, it was that prompt's run, which made no task.
    fn stop(&mut self, outcome: Outcome) {
        self.will_go_on = false;
        let is_unanswered = self.prompt.is_some() || self.woken_at.is_some();
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| !is_unanswered) else { return };
        task.outcome = outcome;
        if let Some(turn) = task.turns.last_mut().filter(|turn| turn.stop_reason == StopReason::Stop)
            && outcome == Outcome::Aborted
        {
            turn.stop_reason = StopReason::Aborted;
        }
    }

    fn add_assistant_row(&mut self, row: &Row<'_>, at: Moment) {
        // Claude Code writes these itself, in place of a response.
        if row.message.model.text() == Some("<synthetic>") {
            self.will_go_on = false;
            if row.is_api_error.boolean() == Some(true) {
                self.stop(Outcome::Error);
            }
            return;
        }
        let id = row.message.id.text().or(row.uuid.text());
        let mut response =
            self.responses.remove(&Digest::of(id)).unwrap_or_else(|| self.begin_response(row, id, at));
        let is_current = response.task + 1 == self.drafts.tasks.len();
        let task = &mut self.drafts.tasks[response.task];
        if is_current {
            let end_ms = task.reach(at);
            task.turns[response.turn].extend_to(end_ms);
        }
        response.add_row(row, &mut task.turns[response.turn]);

        for block in row.message.content.blocks().iter().filter(|block| block.kind.text() == Some("tool_use"))
        {
            let call_id = Digest::of(block.id.text());
            if self.seen_calls.insert(call_id) {
                let (request, longest_ms) = call::read(block, row.cwd.text(), &self.drafts, &self.running);
                let call =
                    self.drafts.tasks[response.task].add_call(request, at, Some(response.turn as u64 + 1));
                self.unanswered.insert(call_id, Unanswered { task: response.task, call, longest_ms });
            }
        }
        self.will_go_on = response.call_count > 0;
        self.responses.insert(Digest::of(id), response);
    }

    fn begin_response(&mut self, row: &Row<'_>, id: Option<&str>, at: Moment) -> Response {
        let (prompt, woken_at) = (self.prompt.take(), self.woken_at.take());
        let asked_at = prompt.as_ref().map(|prompt| prompt.at).or(woken_at);
        if asked_at.is_some() || self.drafts.tasks.is_empty() {
            let task = self.drafts.begin_task(asked_at.map_or(at, |asked_at| asked_at.min(at)), (at, id));
            prompt.inspect(|prompt| task.set_prompt(&prompt.words, prompt.is_typed));
        }
        let index = self.drafts.tasks.len() - 1;
        let task = &mut self.drafts.tasks[index];
        self.compacted_at
            .take()
            .inspect(|&compacted_at| task.add_compaction(compacted_at.min(at), self.summary_chars));
        if let Some(hooks_ended_at) = self.hooks_ended_at.take().filter(|&ended_at| ended_at < at) {
            task.idle_from_ms = task.idle_from_ms.max(task.offset(hooks_ended_at));
        }
        task.outcome = Outcome::Completed;
        Response::begin(row, index, task)
    }

    fn add_result(&mut self, row: &Row<'_>, block: &Block<'_>, at: Moment) {
        let call_id = Digest::of(block.id.text());
        let Some(Unanswered { task, call, longest_ms }) = self.unanswered.remove(&call_id) else { return };
        let result = block.content.as_result(&self.drafts.classifier, block.is_error.boolean() == Some(true));
        let is_current = task + 1 == self.drafts.tasks.len();
        let task = &mut self.drafts.tasks[task];
        let asked_ms = task.calls[call].span.interval.start;
        let end_ms = (if is_current { task.reach(at) } else { task.offset(at) }).max(asked_ms);

        let logged_start = self.starts.remove(&call_id).map(|started_at| task.offset(started_at));
        let known_start = logged_start.or_else(|| Some(end_ms.saturating_sub(row.details.stated_ms()?)));
        let start_ms = known_start.unwrap_or_else(|| call::estimated_start(&task.calls[..=call], end_ms));
        let interval = Interval::new(start_ms.clamp(asked_ms, end_ms), end_ms);

        let call = &mut task.calls[call];
        call.answer(result, interval);
        // A subagent's stated length includes every permission prompt inside it.
        let is_subagent = call.request.call.kind == Some(ToolKind::Subagent);
        call.span.estimated = (known_start.is_none() || is_subagent) && !call.request.waits_for_user;
        let was_rejected = call::was_rejected(block);
        let is_too_long = known_start.is_none() && longest_ms.is_some_and(|ms| interval.length() > ms);
        call.span.never_ran |= was_rejected;
        if was_rejected || is_too_long {
            call.span.waits = vec![interval];
        }
        if let handle @ Some(_) = row.details.background_id.text() {
            self.running.add(Digest::of(handle), &call.request);
        }
    }
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> bool {
        let Some(row) = json::parse::<Row>(line) else { return false };
        let Some(kind) = row.kind.text() else { return false };
        let Some(at) = moment(&row.timestamp) else { return !row.is_message() };
        self.drafts.created_at.get_or_insert(at);
        match (kind, row.subtype.text()) {
            ("user", _) if self.enter(&row) => self.add_user_row(&row, at),
            ("assistant", _) if self.enter(&row) => self.add_assistant_row(&row, at),
            ("call-started", _) => _ = self.starts.insert(Digest::of(row.call_id.text()), at),
            ("system", Some("compact_boundary" | "microcompact_boundary")) => self.compacted_at = Some(at),
            ("attachment", _) if row.attachment.kind.text().is_some_and(|kind| kind.starts_with("hook_")) => {
                self.hooks_ended_at = Some(at);
            }
            _ => {}
        }
        true
    }

    fn finish(mut self: Box<Self>) -> Vec<Replayed> {
        self.responses.values().for_each(|response| response.finish(&mut self.drafts.tasks[response.task]));
        self.drafts.finish(self.will_go_on)
    }
}
