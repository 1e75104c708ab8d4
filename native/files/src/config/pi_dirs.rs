//! Where Pi keeps its sessions.

use std::fs;
use std::path::{Path, PathBuf};

use tooltime_core::model::time::Moment;

use super::{Environment, settings_file};
use crate::lines::is_jsonl;
use crate::system_time;

const LIKELY_FOLDERS: usize = 5;
const LIKELY_FILES_PER_FOLDER: usize = 50;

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

/// A few session files that were written since then, those most likely to be this project's first: the newest
/// of the running session's folder, then those of the folders that are named after the project.
pub fn likely_session_files(
    environment: &Environment,
    running_sessions_dir: &Path,
    since: Moment,
) -> impl Iterator<Item = PathBuf> {
    let root = sessions_dir(environment, &mut Vec::new());
    let project_name = environment.cwd.file_name().unwrap_or_default().to_string_lossy();
    let mut folders: Vec<_> = listing(&root).into_iter().filter(|path| !is_jsonl(path)).collect();
    folders.sort_by_key(|folder| {
        !folder.file_name().unwrap_or_default().to_string_lossy().contains(&*project_name)
    });
    folders.insert(0, root);
    folders.retain(|folder| folder != running_sessions_dir);
    folders.insert(0, running_sessions_dir.to_owned());

    let since = system_time(since);
    (folders.into_iter().take(LIKELY_FOLDERS))
        .flat_map(|folder| {
            listing(&folder).into_iter().filter(|path| is_jsonl(path)).take(LIKELY_FILES_PER_FOLDER)
        })
        .filter(move |file| {
            fs::metadata(file).is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|at| at >= since))
        })
}

/// Pi begins a session's name with its date, so this is newest first.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut names: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names.into_iter().rev().map(|name| folder.join(name)).collect()
}
