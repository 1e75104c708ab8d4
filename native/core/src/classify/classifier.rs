//! Classifies the calls of one agent in one project.

use std::borrow::Cow;

use super::agents::{Agent, CORE_V1, ToolKind};
use super::input::{Slot, ToolInput};
use super::shell::{self, ShellCall};
use super::{ClassifiedCall, ClassifiedResult, EditSketch, Project, ToolResult, custom_tool, file_kind};
use crate::model::Program;
use crate::model::fingerprint::{Digest, Fingerprint};
use crate::model::names::ToolName;
use crate::model::time::Ms;
use crate::model::vocabulary::{Family, Operation, Scope};

/// A tool as its host describes it.
#[derive(Clone, Copy)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub read_only_hint: Option<bool>,
    /// What the host says that it is for, in place of the agent's table.
    pub kind: Option<ToolKind>,
}

impl<'a> Tool<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, read_only_hint: None, kind: None }
    }
}

/// What the classifier can't know by itself about a user and their team.
#[derive(Clone, Debug, Default)]
pub struct ClassifierSettings {
    pub home: Option<String>,
    pub test_commands: Vec<String>,
    pub read_only_commands: Vec<String>,
    pub user_tools: Vec<String>,
    /// No fingerprint will be shown or stored, so [a quicker hash](Fingerprint::for_comparing) will do.
    pub hides_fingerprints: bool,
}

/// Turns calls and results into facts.
#[derive(Clone, Debug)]
pub struct Classifier {
    agent: &'static Agent,
    cwd: String,
    project: Project,
    user_tools: Vec<String>,
    hides_fingerprints: bool,
}

impl Classifier {
    pub fn new(agent: &'static Agent, cwd: &str, settings: &ClassifierSettings) -> Self {
        let project = Project::new(cwd, settings.home.as_deref())
            .with_commands(&settings.test_commands, &settings.read_only_commands);
        let hides_fingerprints = settings.hides_fingerprints;
        Self {
            agent,
            cwd: cwd.to_owned(),
            project,
            user_tools: settings.user_tools.clone(),
            hides_fingerprints,
        }
    }

    pub fn agent(&self) -> &'static Agent {
        self.agent
    }

    pub fn read_result(&self, result: ToolResult<'_>, is_error: bool) -> ClassifiedResult {
        ClassifiedResult::read(self.agent, result, is_error)
    }

    /// For an agent that gives a command's exit code apart from its output.
    pub fn read_exit(&self, output: &str, exit_code: i32) -> ClassifiedResult {
        ClassifiedResult::of_exit(self.agent, output, exit_code)
    }

    pub fn command_of<'a>(&self, input: &'a ToolInput<'_>) -> Slot<'a> {
        input.first_of(self.agent.command_keys)
    }

    pub fn path_of<'a>(&self, input: &'a ToolInput<'_>) -> Slot<'a> {
        match input.first_of(self.agent.path_keys) {
            // Models copy the `@` of a file mention into the path, and Pi strips it.
            Slot::Text(path) => Slot::Text(path.strip_prefix('@').unwrap_or(path)),
            other => other,
        }
    }

    /// Whether a call's time is a person's. `name` is in lower case.
    pub fn waits_for_user(&self, name: &str, input: &ToolInput<'_>) -> bool {
        let asks = match self.agent.kind_of(name) {
            None => custom_tool::asks_the_user(name) || custom_tool::offers_a_choice(name, &input.value),
            Some(ToolKind::McpProxy) => (input.get("tool").text())
                .is_some_and(|name| custom_tool::offers_a_choice(name, &input.nested("args").value)),
            Some(_) => false,
        };
        asks || name.rsplit("__").next().and_then(|own| self.agent.kind_of(own)) == Some(ToolKind::Question)
            || self.user_tools.iter().any(|tool| tool.eq_ignore_ascii_case(name))
    }

    pub fn classify(&self, tool: Tool<'_>, input: &ToolInput<'_>) -> ClassifiedCall {
        let kind = tool.kind.or_else(|| self.agent.kind_of(tool.name));
        let hashed = (tool.name, &input.value);
        let fingerprint = if self.hides_fingerprints {
            Fingerprint::for_comparing(hashed)
        } else {
            Fingerprint::of(hashed)
        };
        let call = |family, operation| plain_call(tool.name, kind, fingerprint, input, family, operation);
        let file_call = |operation| self.with_path(call(Family::Repository, operation), input);
        let shell_call = |classify: fn(&str, &Project) -> ShellCall| {
            let shell = match self.command_of(input) {
                Slot::Text(command) => classify(&self.in_its_directory(command, input), &self.project),
                _ => ShellCall::opaque(),
            };
            let plain = call(shell.family, shell.operation);
            // Only Pi's own shells are known to end every failure with a status.
            let is_own = CORE_V1.kind_of(tool.name).is_some();
            ClassifiedCall {
                always_gives_status: self.agent.always_gives_status && is_own,
                timeout_ms: timeout_in(input, Some(self.agent.timeout_unit_ms)),
                ..with_command(plain, shell)
            }
        };
        let custom_call = |tool: Tool<'_>, input: &ToolInput<'_>| {
            let custom = custom_tool::classify(tool, input);
            let (mutates, program) = (custom.mutates, custom.program);
            ClassifiedCall {
                mutates,
                changes_sources: mutates,
                program,
                // A subagent's limit may be for each of its steps.
                timeout_ms: timeout_in(input, None).filter(|_| program.is_none()),
                ..call(custom.family, custom.operation)
            }
        };
        match kind {
            // Some read tools fetch a page too, which takes as long as the network does.
            Some(ToolKind::Read) if self.path_of(input).text().is_some_and(|path| path.contains("://")) => {
                ClassifiedCall {
                    kind: Some(ToolKind::WebFetch),
                    file_kind: None,
                    ..file_call(Operation::Read)
                }
            }
            Some(ToolKind::Read) => ClassifiedCall {
                read_offset: input.number("offset"),
                read_limit: input.number("limit"),
                ..file_call(Operation::Read)
            },
            Some(ToolKind::List) => file_call(Operation::Read),
            Some(ToolKind::Search) => file_call(Operation::Search),
            Some(ToolKind::Edit) if self.agent.describes_files => {
                ClassifiedCall { sketch: EditSketch::of(&input.value), ..file_call(Operation::Mutate) }
            }
            Some(ToolKind::Edit | ToolKind::Write) => file_call(Operation::Mutate),
            Some(ToolKind::Shell) => shell_call(shell::classify),
            Some(ToolKind::PowerShell) => shell_call(shell::classify_powershell),
            Some(ToolKind::OpaqueShell) => shell_call(|_, _| ShellCall::opaque()),
            Some(ToolKind::McpProxy) => match input.get("tool") {
                Slot::Text(name) => ClassifiedCall {
                    proxied_tool: ToolName::parse(&name.to_ascii_lowercase()),
                    ..custom_call(Tool::named(name), &input.nested("args"))
                },
                // Without a tool to call, the proxy lists, finds or describes tools.
                Slot::Absent if input.is_whole && input.get("action") == Slot::Absent => {
                    call(Family::Other, Operation::Read)
                }
                _ => call(Family::Other, Operation::Unknown),
            },
            Some(ToolKind::WebSearch) => call(Family::Web, Operation::Search),
            Some(ToolKind::WebFetch) => call(Family::Web, Operation::Request),
            Some(ToolKind::Subagent) => {
                ClassifiedCall { program: Some(Program::Subagent), ..call(Family::Other, Operation::Command) }
            }
            Some(ToolKind::Question) => call(Family::Other, Operation::Interact),
            Some(ToolKind::Poll) => ClassifiedCall {
                timeout_ms: timeout_in(input, Some(self.agent.timeout_unit_ms)),
                ..call(Family::Process, Operation::Command).into_poll()
            },
            Some(ToolKind::Script) => call(Family::Other, Operation::Command),
            Some(ToolKind::Bookkeeping) => call(Family::Other, Operation::Report),
            None => custom_call(tool, input),
        }
    }

    /// A command that is run in another folder counts as one that begins with a `cd` to it.
    fn in_its_directory<'a>(&self, command: &'a str, input: &ToolInput<'_>) -> Cow<'a, str> {
        match input.first_of(self.agent.directory_keys).text() {
            Some(directory) if !directory.is_empty() && directory != self.cwd => {
                format!("cd '{}'\n{command}", directory.replace('\'', r"'\''")).into()
            }
            _ => command.into(),
        }
    }

    fn with_path(&self, call: ClassifiedCall, input: &ToolInput<'_>) -> ClassifiedCall {
        let (scope, target) = match self.path_of(input) {
            Slot::Absent => (Scope::Project, None),
            Slot::Text(path) => (self.project.scope_of(path), Some(self.target_of(path))),
            Slot::Unreadable => (Scope::Unknown, None),
        };
        let is_a_file = call.kind.is_some_and(|kind| kind == ToolKind::Read || kind.changes_a_file());
        let path = self.path_of(input).text().filter(|_| is_a_file && self.agent.describes_files);
        let file_kind = path.map(|path| file_kind::of(self.within_project(path)));
        ClassifiedCall { scope: Some(scope), target, file_kind, ..call }
    }

    fn within_project<'a>(&self, path: &'a str) -> &'a str {
        let rest = path.strip_prefix(self.cwd.trim_end_matches(['/', '\\']));
        rest.and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
    }

    /// Equal for a file of the project whether its path is absolute or relative.
    pub fn target_of(&self, path: &str) -> Digest {
        let path = self.within_project(path);
        let path: Cow<'_, str> =
            if path.contains('\\') { path.replace('\\', "/").into() } else { path.into() };
        Digest::of(path.trim_start_matches("./"))
    }
}

/// The limit that a call was given. `unit_ms` is that of a plain `timeout`, where it is known.
fn timeout_in(input: &ToolInput<'_>, unit_ms: Option<Ms>) -> Option<Ms> {
    let named = [("timeout_ms", 1), ("timeoutMs", 1), ("timeout_seconds", 1_000), ("timeoutSeconds", 1_000)];
    let mut keys = unit_ms.map(|ms| ("timeout", ms)).into_iter().chain(named);
    keys.find_map(|(key, ms)| Some(input.number(key)?.saturating_mul(ms))).filter(|&ms| ms > 0)
}

fn plain_call(
    name: &str,
    kind: Option<ToolKind>,
    fingerprint: Fingerprint,
    input: &ToolInput<'_>,
    family: Family,
    operation: Operation,
) -> ClassifiedCall {
    let work = input.is_whole.then(|| fingerprint.digest());
    ClassifiedCall {
        tool_name: ToolName::parse(name).unwrap_or_else(|| ToolName::coarse(family)),
        proxied_tool: None,
        kind,
        fingerprint,
        family,
        operation,
        scope: None,
        mutates: operation.always_mutates(),
        program: None,
        is_whole: input.is_whole,
        input_chars: input.chars(),
        work,
        bare_work: work,
        filters: None,
        target: None,
        file_kind: None,
        sketch: None,
        read_offset: None,
        read_limit: None,
        slept_ms: 0,
        time_limit_ms: None,
        timeout_ms: None,
        only_sleeps: false,
        whole_suite: false,
        changes_sources: operation.always_mutates(),
        watches: false,
        serves: false,
        is_probe: false,
        is_gate: false,
        always_gives_status: false,
    }
}

fn with_command(plain: ClassifiedCall, shell: ShellCall) -> ClassifiedCall {
    let work = plain.work.map(|whole_input| shell.work.map_or(whole_input, Digest::of));
    ClassifiedCall {
        scope: shell.scope,
        mutates: plain.mutates || shell.mutates,
        program: Some(shell.program),
        work,
        bare_work: work.map(|work| shell.bare_work.map_or(work, Digest::of)),
        filters: (!shell.filters.is_empty()).then(|| Digest::of(&shell.filters)),
        slept_ms: shell.slept_ms,
        time_limit_ms: shell.time_limit_ms,
        only_sleeps: shell.only_sleeps,
        whole_suite: shell.whole_suite,
        changes_sources: shell.changes_sources,
        watches: shell.watches,
        serves: shell.serves,
        is_probe: shell.is_probe,
        is_gate: shell.is_gate,
        ..plain
    }
}
