//! The facts about a process that its config depends on.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

/// Where the process runs. JavaScript says, because a worker thread's environment is its own.
#[derive(Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
#[serde(rename_all = "camelCase", default)]
pub struct Environment {
    pub cwd: PathBuf,
    pub home: Option<String>,
    /// As configured, so perhaps relative.
    pub agent_dir: PathBuf,
    /// What Pi says, which it may say without having asked.
    pub is_project_trusted: bool,
    /// Pi was started with `--approve`.
    pub is_project_approved: bool,
    /// The variables whose names start with `PI_`, and those that say where other agents keep their logs.
    #[ts(type = "Record<string, string | undefined>")]
    pub env: HashMap<String, String>,
}

impl Environment {
    /// Trimmed; an empty variable is unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Another agent's own folder: where its variable says, or else under its usual name in the home folder.
    pub fn agent_home(&self, variable: &str, usual_name: &str) -> Option<PathBuf> {
        match self.variable(variable) {
            Some(folder) => Some(self.cwd.join(folder)),
            None => self.home.as_ref().map(|home| PathBuf::from(home).join(usual_name)),
        }
    }

    pub fn absolute_agent_dir(&self) -> PathBuf {
        self.cwd.join(&self.agent_dir)
    }
}
