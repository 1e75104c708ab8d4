//! The calls that a script makes. Reading its JavaScript would be guesswork, so they are taken from the events
//! that Codex writes as each one ends.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;
use tooltime_core::classify::agents::{ToolKind, script_error};
use tooltime_core::classify::{ClassifiedResult, Tool, ToolResult};
use tooltime_core::json::Unparsed;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Moment;

use super::request;
use super::row::{Item, Payload};
use crate::formats::calls::Request;
use crate::formats::draft::{DraftCall, DraftTask, Drafts, ShellInput};

/// How many scripts back a command's start is looked for, so that a very long task stays quick to read.
const LONGEST_WAIT_IN_SCRIPTS: usize = 256;

const PATCH_ERRORS: &[&str] = &["apply_patch verification failed", "patch rejected"];

/// What an event says has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Command,
    Patch,
    Mcp,
}

/// The end of a call, be it a nested one or one that has rows of its own.
pub struct Ended<'a> {
    pub work: Work,
    pub id: &'a str,
    pub has_failed: bool,
    event: &'a Payload<'a>,
}

impl<'a> Ended<'a> {
    pub fn of(event: &'a Payload<'a>) -> Option<Self> {
        let work = match (event.kind.text()?, event.item.kind.text()) {
            ("item_completed", Some("CommandExecution")) => Work::Command,
            ("item_completed", Some("FileChange")) | ("patch_apply_end", _) => Work::Patch,
            ("item_completed", Some("McpToolCall")) | ("mcp_tool_call_end", _) => Work::Mcp,
            _ => return None,
        };
        let has_failed = match event.item.kind.text() {
            Some(_) => event.item.status.text() != Some("completed"),
            None => {
                event.success.boolean() == Some(false)
                    || !event.result.error.is_absent()
                    || event.result.reply.is_error.boolean() == Some(true)
            }
        };
        Some(Self { work, id: event.item.id.text().or(event.call_id.text())?, has_failed, event })
    }

    pub fn is_nested(&self) -> bool {
        self.id.starts_with("exec-")
    }

    /// Adds it to the last task, inside the last of `scripts`, which are indexes of that task's calls.
    pub fn add_to(&self, drafts: &mut Drafts<'_>, scripts: &[usize], at: Moment) {
        let (mut request, result) = (self.request(drafts), self.result(drafts));
        request.keep_error(&result, || self.event.item.output.text().unwrap_or_default());
        let Some(task) = drafts.tasks.last_mut() else { return };
        let (exact, end_ms) = (self.event.interval_in(task), task.offset(at));
        let interval =
            exact.unwrap_or(Interval::new(end_ms.saturating_sub(self.event.duration.ms()), end_ms));

        let index = task.add_call(request, at, None);
        let call = &mut task.calls[index];
        call.answer(result, interval);
        (call.span.parent, call.span.estimated) =
            (scripts.last().map(|&last| last as u64 + 1), exact.is_none());
        bill_earlier_scripts(task, scripts);
    }

    fn request(&self, drafts: &Drafts<'_>) -> Request {
        let (event, id) = (self.event, Some(self.id));
        let item: &Item<'_> = if event.item.kind.is_absent() { &event.invocation } else { &event.item };
        match self.work {
            Work::Command => match item.command.and_then(request::command_line) {
                Some(command) => {
                    let folder = item.cwd.text().map(folder_of);
                    let (command, workdir) = (&*command, folder.as_deref());
                    let input = ShellInput { command, workdir, timeout: None, is_set_apart: false };
                    request::shell(drafts, "exec_command", id, input)
                }
                None => drafts.call_reader().request(id, Some("exec_command"), None),
            },
            Work::Patch => {
                let patch = item.changes.or(event.changes).map_or("", Unparsed::as_str);
                let files: BTreeMap<String, IgnoredAny> = serde_json::from_str(patch).unwrap_or_default();
                let path = files.keys().next().map(String::as_str);
                request::edit(drafts, Tool::named("apply_patch"), id, path, patch)
            }
            Work::Mcp => {
                let [server, tool] = [&item.server, &item.tool].map(|name| name.text().unwrap_or_default());
                drafts.call_reader().request(id, Some(&format!("mcp__{server}__{tool}")), item.arguments)
            }
        }
    }

    fn result(&self, drafts: &Drafts<'_>) -> ClassifiedResult {
        let item = &self.event.item;
        match item.exit_code.number().map(|code| code as i32) {
            Some(code) if self.has_failed == (code != 0) => {
                drafts.classifier.read_exit(item.output.text().unwrap_or_default(), code)
            }
            _ => drafts.classifier.read_result(ToolResult::Unreadable, self.has_failed),
        }
    }
}

/// A patch that doesn't apply has no event. It ends its script, at the index `script`, whose `output` then tells of it.
pub fn add_failed_patch(drafts: &mut Drafts<'_>, script: usize, output: &str, at: Moment) {
    let is_of_a_patch = |error: &&str| PATCH_ERRORS.iter().any(|start| error.starts_with(start));
    let Some(error) = script_error(output).filter(is_of_a_patch) else { return };
    let mut request = request::edit(drafts, Tool::named("apply_patch"), None, file_in(error), error);
    // The patch itself is somewhere in the script's source.
    (request.call.is_whole, request.call.work, request.call.bare_work) = (false, None, None);
    let result = drafts.classifier.read_result(ToolResult::text(error), true);
    request.keep_error(&result, || error);
    let Some(task) = drafts.tasks.last_mut() else { return };
    let index = task.add_call(request, at, None);
    let call = &mut task.calls[index];
    call.answer(result, call.span.interval);
    call.span.parent = Some(script as u64 + 1);
}

/// The file that a patch's error names.
fn file_in(error: &str) -> Option<&str> {
    let line = error.lines().next()?;
    let (_, rest) =
        ["expected lines in ", "' in ", "file to update "].iter().find_map(|lead| line.rsplit_once(lead))?;
    Some(rest.split(": ").next()?.trim_end_matches(':'))
}

fn folder_of(url: &str) -> String {
    let Some(path) = url.strip_prefix("file://") else { return url.to_owned() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    if path.get(2..3) == Some(":") { path.trim_start_matches('/').replace('/', r"\") } else { path.into() }
}

/// A command can outlive the script that started it, and is reported in the one that sees it end. The scripts
/// before that one, which have no calls to show for their time, were waiting for it.
fn bill_earlier_scripts(task: &mut DraftTask, scripts: &[usize]) {
    let Some((command, earlier)) = task.calls.split_last_mut() else { return };
    for pair in scripts.windows(2).rev().take(LONGEST_WAIT_IN_SCRIPTS) {
        let (script, next) = (pair[0], pair[1]);
        if earlier[script].span.interval.end <= command.span.interval.start {
            break;
        }
        let has_calls = earlier[script..next].iter().any(|call| call.span.parent == Some(script as u64 + 1));
        let waiting = &mut earlier[script].request;
        if !has_calls && waiting.call.program.is_none() && command.request.call.kind != Some(ToolKind::Edit) {
            waiting.bill_to(&command.request.call, command.request.text.as_ref());
        }
    }
}

/// The agent waited only while a script ran, so each nested call is cut to its script's span.
pub fn place_in_scripts(calls: &mut [DraftCall]) {
    for index in 0..calls.len() {
        let Some(parent) = calls[index].span.parent else { continue };
        let script = &calls[parent as usize - 1].span;
        let (bounds, turn) = (script.interval, script.turn);
        let span = &mut calls[index].span;
        (span.interval, span.turn) = (span.interval.within(bounds), turn);
    }
}
