//! Replays a Codex log through the engine. There are three generations of it: one without task events, one
//! with them, and one in which `item_completed` has replaced most other events.

mod nested;
mod output;
mod request;
mod row;
mod run;

use std::path::PathBuf;

use nested::{Ended, Work};
use output::Unanswered;
use row::{Payload, Row, Subagent};
use run::Run;
use tooltime_core::classify::agents::CODEX;
use tooltime_core::classify::{ToolResult, json_string};
use tooltime_core::json;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::{Id, ModelName};
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::{Outcome, ServiceTier, StopReason, ThinkingLevel};
use tooltime_core::record::TimedTurn;

use super::draft::{Drafts, RunningCommands, moment};
use super::{LogFormat, LogReader, LogStart, ReplayOptions, Replayed};
use crate::config::Environment;

pub static FORMAT: LogFormat = LogFormat {
    agent: &CODEX,
    folders,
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
    /// The id of a fork, while its copy of its parent is being passed over. The copy has the fork's own times,
    /// but ids of version 7 sort by time, so the first task with a later id is the fork's own.
    copying_until: Option<String>,
    last_total: Option<Digest>,
    model: Option<ModelName>,
    thinking_level: Option<ThinkingLevel>,
    service_tier: Option<ServiceTier>,
}

impl<'a> Replay<'a> {
    fn new(options: &'a ReplayOptions) -> Self {
        let drafts = Drafts::new(&CODEX, options);
        let (run, running, copying_until, last_total, model, thinking_level, service_tier) =
            Default::default();
        Self { drafts, run, running, copying_until, last_total, model, thinking_level, service_tier }
    }

    fn add_header(&mut self, header: &Payload<'_>) {
        let id = header.id.text().unwrap_or_default();
        let subagent = header.source.subagent;
        let was_spawned =
            subagent.and_then(|json| json::parse::<Subagent>(json.get())?.thread_spawn).is_some();
        if (was_spawned || header.forked_from_id.text().is_some()) && id.get(14..15) == Some("7") {
            self.copying_until = Some(id.to_owned());
        }
        self.drafts.session_id = Id::normalize(id, Id::LEGACY_SESSION);
        self.drafts.is_subagent = subagent.is_some();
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
        self.leave_task(true);
        let session_id = self.drafts.session_id.clone();
        self.drafts.begin_task(at, (at, id.or(Some(&session_id))));
        self.run = Run::new(is_marked);
    }

    fn leave_task(&mut self, is_superseded: bool) {
        let Some(task) = self.drafts.tasks.last_mut() else { return };
        self.run.settle_late_items(task);
        nested::place_in_scripts(&mut task.calls);
        if is_superseded && self.run.is_marked && self.run.is_open && task.outcome == Outcome::Completed {
            task.outcome = Outcome::Aborted;
        }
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
        let Some(task) = self.drafts.tasks.last_mut() else { return };
        match kind {
            "user_message" => {
                self.add_prompt(&event.message.and_then(json_string).unwrap_or_default(), at);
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
            "token_count" if is_new_count => {
                let mut turn = TimedTurn::new(Interval::default(), StopReason::Stop);
                (turn.model, turn.thinking_level) = (self.model.clone(), self.thinking_level);
                (turn.usage, turn.service_tier) = (Some(event.info.last.usage()), self.service_tier);
                self.run.add_count(task, turn, at);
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
        match kind {
            "reasoning" => {
                self.run.add_item(task, at).thinking_chars +=
                    item.summary.prose_chars() + item.content.prose_chars();
            }
            "message" if item.role.text() == Some("assistant") => {
                self.run.add_item(task, at).prose_chars += item.content.prose_chars();
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                let Some(call) = self.run.unanswered.remove(&Digest::of(item.call_id.text())) else { return };
                let (at_ms, classifier) = (task.reach(at), &self.drafts.classifier);
                call.answer(&mut task.calls[call.index], &item.output, at_ms, classifier, &mut self.running);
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
    fn add_line(&mut self, line: &str) -> bool {
        let Some(Row { kind, timestamp, payload }) = &json::parse(line) else { return false };
        let Some(kind) = kind.text() else { return false };
        let Some(at) = moment(timestamp) else { return !matches!(kind, "event_msg" | "response_item") };
        self.drafts.created_at.get_or_insert(at);

        // Codex repeats a count whenever its rate limits change, and a fork's first repeats its parent's last.
        let total = payload.info.total.map(|total| Digest::of(total.get()));
        let is_new_count = total.is_some() && std::mem::replace(&mut self.last_total, total) != total;
        if let Some(fork_id) = &self.copying_until {
            if payload.kind.text() != Some("task_started") || payload.task_id.text() < Some(fork_id) {
                return true;
            }
            self.copying_until = None;
        }
        match kind {
            "session_meta" => self.add_header(payload),
            "turn_context" => self.add_settings(payload),
            "event_msg" => self.add_event(payload, at, is_new_count),
            "response_item" => self.add_item(payload, at),
            "compacted" => {
                let summary_chars = payload.message.map_or(0, |summary| summary.get().len() as u64);
                self.drafts
                    .tasks
                    .last_mut()
                    .into_iter()
                    .for_each(|task| task.add_compaction(at, summary_chars));
            }
            _ => {}
        }
        true
    }

    fn finish(mut self: Box<Self>) -> Vec<Replayed> {
        self.leave_task(false);
        let is_open = self.run.is_open && (self.run.is_marked || !self.run.unanswered.is_empty());
        self.drafts.finish(is_open)
    }
}
