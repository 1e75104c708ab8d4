//! Whose logs are read when the user names no files.

use std::ops::ControlFlow::Break;
use std::path::PathBuf;

use tooltime_core::detect::Selection;
use tooltime_files::config::{Environment, claude_code_dirs, codex_dirs, sessions_dir};
use tooltime_files::formats::ReplayOptions;
use tooltime_files::scan::{ProjectFilter, Scan};

tooltime_core::vocabulary! {
    /// One agent, or all of them.
    AgentChoice { Pi = "pi", ClaudeCode = "claude-code", Codex = "codex", All = "all" }
}

impl AgentChoice {
    /// Where its logs would be. The folders need not exist.
    pub(crate) fn folders(self, environment: &Environment, warnings: &mut Vec<String>) -> Vec<PathBuf> {
        match self {
            Self::Pi => vec![sessions_dir(environment, warnings)],
            Self::ClaudeCode => claude_code_dirs(environment),
            Self::Codex => codex_dirs(environment),
            Self::All => [Self::Pi, Self::ClaudeCode, Self::Codex]
                .map(|agent| agent.folders(environment, warnings))
                .concat(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::All => "Pi, Claude Code and Codex",
        }
    }

    /// Its sessions in a few words.
    pub(crate) fn describe(self, all_projects: bool) -> String {
        format!("{} {} sessions", if all_projects { "all" } else { "this project's" }, self.name())
    }
}

pub fn project_filter(environment: &Environment, all_projects: bool) -> Option<ProjectFilter> {
    (!all_projects).then(|| ProjectFilter::FolderOrBelow(environment.cwd.clone()))
}

/// For someone who has no Pi sessions: the other agents that do have some, and how to read those.
pub fn suggest_others(environment: &Environment, all_projects: bool, known: &Selection) -> Option<String> {
    let has_tasks = |agent: &AgentChoice| {
        let scan = Scan {
            paths: agent.folders(environment, &mut Vec::new()),
            project: project_filter(environment, all_projects),
            since: None,
            replay: ReplayOptions::default(),
            known: known.clone(),
        };
        scan.run(&|_, _| {}, |_| Break(())).has_tasks
    };
    match Vec::from_iter([AgentChoice::ClaudeCode, AgentChoice::Codex].into_iter().filter(has_tasks))[..] {
        [] => None,
        [agent] => Some(format!("There are {} sessions: add --agent {agent}.", agent.name())),
        _ => Some("There are Claude Code and Codex sessions: add --agent all.".to_owned()),
    }
}
