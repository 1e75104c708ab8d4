//! Reads what a call asks for. Codex has had four shell tools, and takes a patch as plain text, so each
//! input is first put into the form that the classifier knows.

use std::borrow::Cow;

use tooltime_core::classify::agents::{CODEX, ToolKind};
use tooltime_core::classify::input::Value;
use tooltime_core::classify::{Tool, ToolInput};
use tooltime_core::json::{self, Raw, Unparsed};
use tooltime_core::model::fingerprint::Digest;

use super::row::Payload;
use crate::formats::calls::Request;
use crate::formats::draft::fields::row_part;
use crate::formats::draft::{Drafts, RunningCommands, ShellInput};

row_part! {
    /// The input of a shell call, a patch or a poll.
    Arguments<'a> {
        /// A command line, or a program and its arguments.
        command: Option<Unparsed<'a>> = unparsed("cmd" | "command"),
        workdir: Raw<'a> = value("workdir" | "working_directory"),
        timeout_ms: Raw<'a> = value("timeout_ms"),
        /// How long a command is waited for before it is left running.
        yield_time_ms: Raw<'a> = value("yield_time_ms"),
        permissions: Raw<'a> = value("sandbox_permissions" | "with_escalated_permissions"),
        patch: Raw<'a> = value("input"),
        session_id: Raw<'a> = value("session_id"),
        cell_id: Raw<'a> = value("cell_id"),
        /// What a poll types into its command.
        chars: Raw<'a> = value("chars"),
    }
}

/// What Codex has left running.
#[derive(Clone, Copy, Hash)]
pub enum Handle<'a> {
    Session(&'a str),
    Cell(&'a str),
}

/// What is known of a call that decides how its output is read.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// The user is asked before it runs.
    pub needs_approval: bool,
    /// If it runs, its output begins with its length and its status.
    pub has_header: bool,
    /// It is a script, or waits for one, so other calls can be nested in it.
    pub runs_script: bool,
}

pub fn read(call: &Payload<'_>, drafts: &Drafts<'_>, running: &RunningCommands) -> (Request, Manner) {
    let name = name_of(call);
    let (tool, id) = (Tool::named(&name), call.call_id.text());
    let unquoted = call.arguments.and_then(Unparsed::text);
    let json = unquoted.as_deref().or(call.arguments.map(Unparsed::as_str));
    let arguments = json.and_then(json::parse::<Arguments>).unwrap_or_default();
    let needs_approval = arguments.permissions.text() == Some("require_escalated")
        || arguments.permissions.boolean() == Some(true);
    let as_it_is = || match call.input.text() {
        Some(text) => {
            drafts.call_reader().request_to(tool, id, Unparsed::of(&serde_json::json!(text).to_string()))
        }
        None => drafts.call_reader().request_to(tool, id, json.and_then(Unparsed::of)),
    };

    let kind = CODEX.kind_of(&name);
    let mut request = match kind {
        Some(ToolKind::Shell) => arguments.command.and_then(command_line).map_or_else(as_it_is, |command| {
            let (workdir, timeout) = (arguments.workdir.text(), arguments.timeout_ms.whole());
            shell(
                drafts,
                &name,
                id,
                ShellInput { command: &command, workdir, timeout, is_set_apart: needs_approval },
            )
        }),
        Some(ToolKind::Edit) => call.input.text().or(arguments.patch.text()).map_or_else(as_it_is, |patch| {
            edit(drafts, tool, id, patch.lines().find_map(file_named_by), patch)
        }),
        Some(ToolKind::Poll) => {
            let mut poll = as_it_is();
            let (session, cell) = (text_of(&arguments.session_id), text_of(&arguments.cell_id));
            let handle = session.as_deref().map(Handle::Session).or(cell.as_deref().map(Handle::Cell));
            handle.inspect(|handle| running.bill(Digest::of(handle), &mut poll));
            if arguments.chars.text().is_some_and(|typed| !typed.is_empty()) {
                (poll.call.mutates, poll.call.changes_sources) = (true, true);
            }
            poll
        }
        _ => as_it_is(),
    };
    request.call.timeout_ms = arguments.yield_time_ms.whole().or(request.call.timeout_ms);
    let has_header =
        matches!(kind, Some(ToolKind::Shell | ToolKind::Edit | ToolKind::Poll | ToolKind::Script));
    let runs_script = kind == Some(ToolKind::Script) || !arguments.cell_id.is_absent();
    (request, Manner { needs_approval, has_header, runs_script })
}

pub fn shell(drafts: &Drafts<'_>, name: &str, id: Option<&str>, input: ShellInput<'_>) -> Request {
    // On Windows every shell tool runs PowerShell.
    let is_windows = drafts.project().is_some_and(|project| project.get(1..3) == Some(r":\"));
    let tool = Tool { kind: is_windows.then_some(ToolKind::PowerShell), ..Tool::named(name) };
    drafts.shell_request(tool, id, ShellInput { workdir: input.workdir.or(drafts.project()), ..input })
}

/// Reads a patch as an edit of `path`, the first file that it names.
pub fn edit(
    drafts: &Drafts<'_>,
    tool: Tool<'_>,
    id: Option<&str>,
    path: Option<&str>,
    patch: &str,
) -> Request {
    drafts.call_reader().request_with(
        tool,
        id,
        &ToolInput::of([("patch", Value::Text(patch.into())), ("path", Value::text_or_null(path))]),
    )
}

/// In lower case. The tools that the provider defines have no name but that of their row.
fn name_of(call: &Payload<'_>) -> String {
    let name = call.name.text().or(call.kind.text().and_then(|kind| kind.strip_suffix("_call")));
    let server = call.namespace.text().filter(|namespace| namespace.starts_with("mcp__"));
    let parts = server.map(|server| server.trim_end_matches('_')).into_iter().chain(name);
    parts.collect::<Vec<_>>().join("__").to_ascii_lowercase()
}

/// A command as it would be typed. A shell that only runs a script is left out.
pub fn command_line(command: Unparsed<'_>) -> Option<String> {
    if let Some(line) = command.text() {
        return Some(line.into_owned());
    }
    let mut words: Vec<String> = serde_json::from_str(command.as_str()).ok()?;
    match &words[..] {
        [shell, .., flag, _] if is_shell(shell) && matches!(&**flag, "-c" | "-lc" | "-Command") => {
            words.pop()
        }
        _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

fn is_shell(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
    matches!(name, "bash" | "zsh" | "sh" | "dash" | "pwsh" | "powershell")
}

fn file_named_by(line: &str) -> Option<&str> {
    let starts = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];
    starts.iter().find_map(|start| line.strip_prefix(start)).map(str::trim)
}

/// Models give a handle as a number or as a string.
fn text_of<'a>(handle: &'a Raw<'_>) -> Option<Cow<'a, str>> {
    handle.text().map(Cow::Borrowed).or_else(|| Some(handle.whole()?.to_string().into()))
}
