//! What a call does, in fixed words.

use super::agents::{Agent, ToolKind};
use super::input::{Slot, ToolInput};
use super::shell::{self, ShellCall};
use super::{ClassifiedResult, Project, ToolResult, custom_tool};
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
}

impl<'a> Tool<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, read_only_hint: None }
    }
}

/// The facts about a call that its tool and input tell.
#[derive(Clone, Debug)]
pub struct ClassifiedCall {
    pub tool_name: ToolName,
    /// Absent for a tool that is not the agent's own.
    pub kind: Option<ToolKind>,
    pub fingerprint: Fingerprint,
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub program: Option<Program>,
    /// Whether the fingerprint covers the whole input.
    pub is_whole: bool,
    pub work: Option<Digest>,
    pub filters: Option<Digest>,
    pub slept_ms: Ms,
    pub time_limit_ms: Option<Ms>,
    pub only_sleeps: bool,
    pub whole_suite: bool,
}

impl ClassifiedCall {
    /// For a tool that the host does not have, whose name is whatever the model wrote.
    pub fn into_unknown_tool(self) -> Self {
        Self {
            tool_name: ToolName::coarse(Family::Other),
            kind: None,
            family: Family::Other,
            operation: Operation::Unknown,
            scope: None,
            mutates: true,
            program: None,
            ..self
        }
    }

    /// For a call that did nothing itself: it only reported a refusal, or its children's results.
    pub(crate) fn mark_harmless(&mut self) {
        self.mutates = false;
        if self.operation.always_mutates() {
            self.operation = Operation::Report;
        }
    }
}

/// What the classifier can't know by itself about a user and their team.
#[derive(Clone, Debug, Default)]
pub struct ClassifierSettings {
    pub home: Option<String>,
    pub test_commands: Vec<String>,
    pub read_only_commands: Vec<String>,
    pub user_tools: Vec<String>,
}

/// Classifies the calls of one agent in one project.
#[derive(Clone, Debug)]
pub struct Classifier {
    agent: &'static Agent,
    project: Project,
    user_tools: Vec<String>,
}

impl Classifier {
    pub fn new(agent: &'static Agent, cwd: &str, settings: &ClassifierSettings) -> Self {
        let project = Project::new(cwd, settings.home.as_deref())
            .with_commands(&settings.test_commands, &settings.read_only_commands);
        Self { agent, project, user_tools: settings.user_tools.clone() }
    }

    pub fn read_result(&self, result: ToolResult<'_>, is_error: bool) -> ClassifiedResult {
        ClassifiedResult::read(self.agent, result, is_error)
    }

    pub fn command_of<'a>(&self, input: &ToolInput<'a>) -> Slot<'a> {
        input.first_of(self.agent.command_keys)
    }

    /// Whether a tool's time is a person's. `name` is in lower case.
    pub fn waits_for_user(&self, name: &str) -> bool {
        matches!(name, "ask" | "question" | "questionnaire")
            || name.match_indices("ask").any(|(at, ask)| {
                let after = &name[at + ask.len()..];
                let whom = after.strip_prefix('_').unwrap_or(after);
                whom.starts_with("user") || whom.starts_with("question")
            })
            || self.user_tools.iter().any(|tool| tool.eq_ignore_ascii_case(name))
    }

    pub fn classify(&self, tool: Tool<'_>, input: &ToolInput<'_>) -> ClassifiedCall {
        let fingerprint = Fingerprint::of(tool.name, input.canonical);
        let kind = self.agent.kind_of(tool.name);
        let call = |family, operation: Operation, scope| ClassifiedCall {
            tool_name: ToolName::parse(tool.name).unwrap_or_else(|| ToolName::coarse(family)),
            kind,
            fingerprint,
            family,
            operation,
            scope,
            mutates: operation.always_mutates(),
            program: None,
            is_whole: input.is_whole,
            work: input.is_whole.then(|| fingerprint.digest()),
            filters: None,
            slept_ms: 0,
            time_limit_ms: None,
            only_sleeps: false,
            whole_suite: false,
        };
        let file_call = |operation| {
            call(Family::Repository, operation, Some(self.scope_of(input.first_of(self.agent.path_keys))))
        };
        match kind {
            Some(ToolKind::Read | ToolKind::List) => file_call(Operation::Read),
            Some(ToolKind::Search) => file_call(Operation::Search),
            Some(ToolKind::Edit | ToolKind::Write) => file_call(Operation::Mutate),
            Some(ToolKind::Shell | ToolKind::PowerShell) => {
                let shell = match self.command_of(input) {
                    Slot::Text(command) if kind == Some(ToolKind::Shell) => {
                        shell::classify(command, &self.project)
                    }
                    _ => ShellCall::opaque(),
                };
                let plain = call(shell.family, shell.operation, shell.scope);
                ClassifiedCall {
                    mutates: plain.mutates || shell.mutates,
                    program: Some(shell.program),
                    work: plain.work.map(|whole_input| shell.work.map_or(whole_input, Digest::of)),
                    filters: (!shell.filters.is_empty()).then(|| Digest::of(&shell.filters)),
                    slept_ms: shell.slept_ms,
                    time_limit_ms: shell.time_limit_ms,
                    only_sleeps: shell.only_sleeps,
                    whole_suite: shell.whole_suite,
                    ..plain
                }
            }
            None => {
                let custom = custom_tool::classify(tool, input);
                ClassifiedCall {
                    mutates: custom.mutates,
                    program: custom.program,
                    ..call(custom.family, custom.operation, None)
                }
            }
        }
    }

    fn scope_of(&self, path: Slot<'_>) -> Scope {
        match path {
            Slot::Absent => Scope::Project,
            // Models copy the `@` of a file mention into the path, and Pi strips it.
            Slot::Text(path) => self.project.scope_of(path.strip_prefix('@').unwrap_or(path)),
            Slot::Unreadable => Scope::Unknown,
        }
    }
}
