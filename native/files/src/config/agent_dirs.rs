//! Where Claude Code and Codex keep their logs.

use std::path::PathBuf;

use super::Environment;

/// A folder for each project is in it, named after the project's path.
pub fn claude_code_dirs(environment: &Environment) -> Vec<PathBuf> {
    Vec::from_iter(agent_home(environment, "CLAUDE_CONFIG_DIR", ".claude").map(|home| home.join("projects")))
}

/// Archiving a session moves its log from the first to the second.
pub fn codex_dirs(environment: &Environment) -> Vec<PathBuf> {
    let home = agent_home(environment, "CODEX_HOME", ".codex");
    home.iter().flat_map(|home| ["sessions", "archived_sessions"].map(|name| home.join(name))).collect()
}

fn agent_home(environment: &Environment, variable: &str, usual_name: &str) -> Option<PathBuf> {
    match environment.variable(variable) {
        Some(folder) => Some(environment.cwd.join(folder)),
        None => environment.home.as_ref().map(|home| PathBuf::from(home).join(usual_name)),
    }
}
