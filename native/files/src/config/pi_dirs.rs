//! Where Pi keeps its sessions.

use std::path::PathBuf;

use super::{Environment, settings_file};

/// By Pi's own order: its variable, the project's settings, the user's settings, then the default.
pub fn sessions_dir(environment: &Environment, warnings: &mut Vec<String>) -> PathBuf {
    let agent_dir = environment.absolute_agent_dir();
    let mut setting_in = |folder: PathBuf| {
        let path = folder.join("settings.json");
        let settings =
            settings_file::read(&path).map_err(|cause| warnings.push(format!("{}: {cause}", path.display())));
        Some(settings.ok()??.get("sessionDir")?.as_str().filter(|dir| !dir.is_empty())?.to_owned())
    };
    let configured = (environment.variable("PI_CODING_AGENT_SESSION_DIR").map(str::to_owned))
        .or_else(|| setting_in(environment.cwd.join(".pi")))
        .or_else(|| setting_in(agent_dir.clone()));
    match configured.map(PathBuf::from) {
        None => agent_dir.join("sessions"),
        Some(dir) => match (dir.strip_prefix("~"), &environment.home) {
            (Ok(under_home), Some(home)) => PathBuf::from(home).join(under_home),
            _ => environment.cwd.join(dir),
        },
    }
}
