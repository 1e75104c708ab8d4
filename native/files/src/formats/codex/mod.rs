//! Replays a Codex log through the engine. There are three generations of it: one without task events, one
//! with them, and one in which `item_completed` has replaced most other events.

mod counts;
mod fork;
mod nested;
mod output;
mod request;
mod row;
mod run;

use std::path::PathBuf;

use counts::{Counts, Record};
use fork::Fork;
use nested::{Ended, Work};
use output::Unanswered;
use row::{Payload, Row};
use run::{Run, outside_turns};
use tooltime_core::classify::ToolResult;
use tooltime_core::classify::agents::CODEX;
use tooltime_core::json::{self, Unparsed};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::{Id, ModelName};
use tooltime_core::model::time::Moment;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::{Outcome, Purpose, ServiceTier, StopReason, ThinkingLevel};
use tooltime_core::record::TimedTurn;

use super::draft::{Drafts, RunningCommands, moment};
use super::{Line, LogFormat, LogReader, LogStart, ReplayOptions, Replayed};
use crate::config::Environment;

pub static FORMAT: LogFormat = LogFormat {
    agent: &CODEX,
    folders,
    own_types: &["session_meta", "turn_context"],
    recognizes: |line| header_in(line).is_some(),
    start_in,
    reader: |options| Box::new(Replay::new(options)),
};

/// Archiving a session moves its log from the first to the second.
fn folders(environment: &Environment, _: &mut Vec<String>) -> Vec<PathBuf> {
    let home = environment.agent_home("CODEX_HOME", ".codex");
    home.iter().flat_map(|home| ["sessions", "archived_sessions"].map(|name| home.join(name))).collect()
}

fn header_in(line: &str) -> Option<Row<'_>> {
    json::parse::<Row>(line).filter(|row| match row.kind.text() {
        Some("session_meta") => !row.payload.id.is_absent(),
        // If the header is damaged, the next task's settings say as much of the log.
        Some("turn_context") => !row.payload.cwd.is_absent(),
        _ => false,
    })
}

fn start_in(line: &str) -> LogStart {
    let Some(row) = header_in(line) else { return LogStart::default() };
    LogStart { cwd: row.payload.cwd.text().map(str::to_owned), message_at: moment(&row.timestamp) }
}

/// The reader of one Codex log.
struct Replay<'a> {
    drafts: Drafts<'a>,
    run: Run,
    running: RunningCommands,
    fork: Option<Fork>,
    counts: Counts,
    model: Option<ModelName>,
    thinking_level: Option<ThinkingLevel>,
    service_tier: Option<ServiceTier>,
}

impl<'a> Replay<'a> {
    fn new(options: &'a ReplayOptions) -> Self {
        let drafts = Drafts::new(&CODEX, options);
        let (run, running, fork, counts, model, thinking_level, service_tier) = Default::default();
        Self { drafts, run, running, fork, counts, model, thinking_level, service_tier }
    }

    fn add_header(&mut self, header: &Payload<'_>, at: Moment) {
        if self.fork.as_ref().is_some_and(|fork| fork.has_copied_header(at)) {
            return;
        }
        let id = Id::normalize(header.id.text().unwrap_or_default(), Id::LEGACY_SESSION);
        if id == self.drafts.session_id {
            self.counts.resume();
        } else {
            self.leave_task(None);
            (self.run, self.running, self.counts, self.service_tier) = Default::default();
        }
        (self.drafts.session_id, self.fork) = (id, Fork::of(header, at));
        self.drafts.is_subagent = header.source.subagent.is_some();
        self.drafts.set_project(header.cwd.text());
    }

    fn add_settings(&mut self, settings: &Payload<'_>) {
        self.drafts.set_project(settings.cwd.text());
        self.model = settings.model.text().and_then(ModelName::of);
        self.thinking_level = match settings.effort.text() {
            Some("none") => Some(ThinkingLevel::Off),
            effort => effort.and_then(ThinkingLevel::parse),
        };
    }

    fn begin_task(&mut self, at: Moment, id: Option<&str>, is_marked: bool) {
        self.leave_task(Some(at));
        let session_id = self.drafts.session_id.clone();
        self.drafts.begin_task(at, (at, id.or(Some(&session_id))));
        self.run = Run::new(is_marked, self.fork.clone());
    }

    /// `next_at` is when the session's next task begins.
    fn leave_task(&mut self, next_at: Option<Moment>) {
        if let Some(record) = self.counts.take_record() {
            self.add_uncounted(record, Purpose::Other);
        }
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| self.run.has_task) else { return };
        self.run.end(task, next_at);
        match self.run.fork.take().map(|fork| fork.has_copied(task)) {
            Some(true) => _ = self.drafts.tasks.pop(),
            Some(false) => self.fork = None,
            None => {}
        }
        self.run.has_task = false;
    }

    /// A response that has yet to be placed. `answered_by` can differ from the model that was asked for.
    fn new_turn(&self, usage: Usage, answered_by: Option<ModelName>) -> TimedTurn {
        let mut turn = TimedTurn::new(Interval::default(), StopReason::Stop);
        (turn.model, turn.thinking_level) = (answered_by.or(self.model.clone()), self.thinking_level);
        (turn.usage, turn.service_tier) = (Some(usage), self.service_tier);
        turn
    }

    /// Takes a record that no count has followed. If its task ends there, it is that of the last items.
    fn add_uncounted(&mut self, record: Record, purpose: Purpose) {
        let turn = self.new_turn(record.usage, record.model);
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| self.run.has_task) else { return };
        self.run.add_uncounted(task, turn, purpose);
    }

    fn add_compaction(&mut self, summary: Option<Unparsed<'_>>, at: Moment) {
        let summary_chars = summary.map_or(0, Unparsed::text_length) as u64;
        let record = self.counts.take_record();
        let was_counted = record.is_none() && summary_chars > 0;
        record.into_iter().for_each(|record| self.add_uncounted(record, Purpose::Compaction));
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| self.run.has_task) else { return };
        if was_counted {
            self.run.take_back_summary(task, at);
        }
        task.add_compaction(at, summary_chars);
    }

    fn add_event(&mut self, event: &Payload<'_>, at: Moment, is_new_count: bool) {
        let kind = event.kind.text().unwrap_or_default();
        let is_steering = self.run.is_marked && self.run.is_open;
        if kind == "task_started" || (kind == "user_message" && !is_steering) {
            self.begin_task(at, event.task_id.text(), kind == "task_started");
        }
        if kind == "thread_settings_applied" {
            self.service_tier = match event.settings.service_tier.text() {
                // Codex's own settings call the priority tier so.
                Some("fast") => Some(ServiceTier::Priority),
                tier => tier.and_then(ServiceTier::parse),
            };
        }
        let counted = (kind == "token_count" && is_new_count).then(|| {
            let answered_by = self.counts.take_record().and_then(|record| record.model);
            self.new_turn(event.info.last.usage(), answered_by)
        });
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| self.run.has_task) else { return };
        event.rate_limits.main(at).into_iter().for_each(|limit| task.set_rate_limit(limit));
        if let Some(turn) = counted {
            return self.run.add_count(task, turn, at);
        }
        match kind {
            "user_message" => {
                self.add_prompt(&event.message.and_then(Unparsed::text).unwrap_or_default(), at);
            }
            "item_completed" if event.item.kind.text() == Some("UserMessage") => {
                self.add_prompt(&event.item.content.text(), at);
            }
            "task_complete" | "turn_aborted" if self.run.is_open => {
                task.reach(at);
                self.run.is_open = false;
                self.run.unanswered.clear();
                if kind == "turn_aborted" {
                    task.outcome = Outcome::Aborted;
                } else if event.error.is_some() {
                    task.outcome = Outcome::Error;
                }
            }
            "error" if self.run.is_open => task.outcome = Outcome::Error,
            "item_completed" if event.item.kind.text() == Some("ContextCompaction") => {
                event.interval_in(task).into_iter().for_each(|interval| task.time_compaction(interval));
            }
            "token_count" => self.run.settle_late_items(task),
            _ => match Ended::of(event) {
                Some(ended) if ended.is_nested() => ended.add_to(&mut self.drafts, &self.run.scripts, at),
                Some(Ended { work: Work::Mcp, id, has_failed, .. }) => {
                    self.run
                        .unanswered
                        .entry(Digest::of(Some(id)))
                        .and_modify(|call| call.has_failed = has_failed);
                }
                _ => {}
            },
        }
    }

    /// Codex sets itself up between the start of a task and its prompt, which is none of the model's time.
    fn add_prompt(&mut self, text: &str, at: Moment) {
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| !self.run.has_prompt) else { return };
        self.run.has_prompt = true;
        task.set_prompt(text, true);
        task.idle_from_ms = task.idle_from_ms.max(task.offset(at));
    }

    fn add_item(&mut self, item: &Payload<'_>, at: Moment) {
        let kind = item.kind.text().unwrap_or_default();
        let is_call = matches!(
            kind,
            "function_call"
                | "custom_tool_call"
                | "local_shell_call"
                | "tool_search_call"
                | "web_search_call"
        );
        if !self.run.is_open && (is_call || kind == "reasoning") {
            self.begin_task(at, None, false);
        }
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| self.run.is_open) else { return };
        let is_message = kind == "message" && item.role.text() == Some("assistant");
        if is_message || is_call || kind == "reasoning" {
            self.run.has_answer = is_message && item.phase.text() != Some("commentary");
        }
        match kind {
            "reasoning" => {
                self.run.add_item(task, at).thinking_chars +=
                    item.summary.prose_chars() + item.content.prose_chars();
            }
            "message" if is_message => {
                self.run.add_item(task, at).prose_chars += item.content.prose_chars();
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                let Some(call) = self.run.unanswered.remove(&Digest::of(item.call_id.text())) else { return };
                let (at_ms, classifier) = (task.reach(at), &self.drafts.classifier);
                call.answer(&mut task.calls[call.index], &item.output, at_ms, classifier, &mut self.running);
                if call.manner.runs_script && task.calls[call.index].reply.result.is_error() {
                    nested::add_failed_patch(&mut self.drafts, call.index, &item.output.text(), at);
                }
            }
            _ if is_call => {
                self.run.add_item(task, at);
                self.add_call(item, at);
            }
            _ => {}
        }
    }

    fn add_call(&mut self, item: &Payload<'_>, at: Moment) {
        let (request, manner) = request::read(item, &self.drafts, &self.running);
        let Some(task) = self.drafts.tasks.last_mut() else { return };
        let index = task.add_call(request, at, None);
        if item.kind.text() == Some("web_search_call") {
            // The provider runs it within the response, so its time is the model's.
            let result = self
                .drafts
                .classifier
                .read_result(ToolResult::Unreadable, item.status.text() == Some("failed"));
            let call = &mut task.calls[index];
            return call.answer(result, call.span.interval);
        }
        self.run.scripts.extend(manner.runs_script.then_some(index));
        self.run
            .unanswered
            .insert(Digest::of(item.call_id.text()), Unanswered { index, manner, has_failed: false });
    }
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> Line {
        let Some(Row { kind, timestamp, payload }) = &json::parse(line) else { return Line::Damaged };
        let Some(kind) = kind.text() else { return Line::Damaged };
        let at = match moment(timestamp) {
            _ if FORMAT.is_foreign(kind) => return Line::Foreign,
            Some(at) => at,
            None if matches!(kind, "event_msg" | "response_item") => return Line::Damaged,
            None => return Line::Read,
        };
        self.drafts.created_at.get_or_insert(at);

        let is_new_count = self.counts.is_new(payload);
        if let Some(fork) = self.fork.as_mut().filter(|_| payload.kind.text() == Some("task_started")) {
            match fork.owns(payload, at) {
                Some(true) => self.fork = None,
                is_own => fork.is_in_copy = is_own.is_some(),
            }
        }
        match kind {
            "session_meta" => self.add_header(payload, at),
            _ if self.fork.as_ref().is_some_and(|fork| fork.is_in_copy) => {}
            "turn_context" => self.add_settings(payload),
            "event_msg" => self.add_event(payload, at, is_new_count),
            "response_item" => self.add_item(payload, at),
            "token_usage_record" => {
                let uncounted = self.counts.add_record(payload).map(|it| self.new_turn(it.usage, it.model));
                let task = self.drafts.tasks.last_mut().zip(uncounted);
                task.into_iter()
                    .for_each(|(task, turn)| task.other_usage.push(outside_turns(turn, Purpose::Other)));
            }
            "compacted" => self.add_compaction(payload.message, at),
            _ => {}
        }
        Line::Read
    }

    fn add_damage(&mut self) {
        self.drafts.tasks.last_mut().into_iter().for_each(|task| task.has_lost_rows = true);
    }

    fn take_surplus(&mut self) -> Vec<Replayed> {
        self.drafts.finish_oldest(self.drafts.surplus())
    }

    fn finish(mut self: Box<Self>) -> Vec<Replayed> {
        self.leave_task(None);
        let is_open = self.run.is_open && (self.run.is_marked || !self.run.unanswered.is_empty());
        self.drafts.finish(is_open)
    }
}
