//! Whether the user has really trusted a project.
//!
//! Pi asks about a project only if it holds one of Pi's own protected files, and otherwise calls it trusted.
//! `.pi/tooltime.json` is not such a file, so Pi's word alone may be one that nobody gave.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{Environment, settings_file};

/// What Pi asks about, in a project's `.pi` folder.
const PROTECTED: [&str; 8] = [
    "settings.json",
    "mcp.json",
    "extensions",
    "skills",
    "prompts",
    "themes",
    "SYSTEM.md",
    "APPEND_SYSTEM.md",
];

/// Whether the trust that Pi reports for the project goes back to a decision of the user's.
pub fn is_users_decision(environment: &Environment) -> bool {
    let trusts_always = || {
        read(environment, "settings.json").get("defaultProjectTrust").and_then(Value::as_str)
            == Some("always")
    };
    environment.is_project_approved
        || has_protected_file(&canonical(&environment.cwd), environment.home.as_deref())
        || saved_trust(environment).unwrap_or_else(trusts_always)
}

/// The yes or no that the user has saved for the project, or else for the nearest folder above it.
pub fn saved_trust(environment: &Environment) -> Option<bool> {
    let decisions = read(environment, "trust.json");
    canonical(&environment.cwd).ancestors().find_map(|folder| {
        let is_about =
            |key: &str| Path::new(key).file_name() == folder.file_name() && canonical(key) == folder;
        decisions.iter().filter(|(key, _)| is_about(key)).find_map(|(_, decision)| decision.as_bool())
    })
}

fn read(environment: &Environment, name: &str) -> Map<String, Value> {
    settings_file::read(&environment.absolute_agent_dir().join(name)).ok().flatten().unwrap_or_default()
}

fn has_protected_file(project: &Path, home: Option<&str>) -> bool {
    // Skills count in any folder above the project too, except for the user's own.
    let home = home.map(canonical);
    let has_skills =
        |folder: &Path| Some(folder) != home.as_deref() && folder.join(".agents/skills").exists();
    PROTECTED.iter().any(|name| project.join(".pi").join(name).exists())
        || project.ancestors().any(has_skills)
}

fn canonical(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().canonicalize().unwrap_or_else(|_| path.as_ref().to_owned())
}
