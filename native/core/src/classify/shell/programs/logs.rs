//! Tells a log or a temporary file from a source, by its path.

use super::arguments::words;
use super::utilities::is_file;
use crate::classify::shell::effect::{Breadth, Effect, Marks};
use crate::classify::shell::state::Shell;

const TEMPORARY_DIRECTORIES: [&str; 6] =
    ["/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/", "/dev/shm/"];

/// The effect of sending output to a path, by a redirect or `tee`.
pub fn output_to(path: &str, shell: &Shell) -> Effect {
    if !is_file(path) {
        Effect::NOTHING
    } else if is_log(path) || is_temporary(path, shell) {
        Effect::NOTHING.leaving_output_if(true).marked(Marks::LOGS)
    } else {
        Effect::NOTHING.writing_if(true)
    }
}

fn is_log(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| words![extension in "log" "out" "err" "stdout" "stderr" "tmp" "pid"])
}

/// A project may itself lie in a temporary directory, and its files are sources all the same.
fn is_temporary(path: &str, shell: &Shell) -> bool {
    TEMPORARY_DIRECTORIES.iter().any(|directory| path.starts_with(directory))
        && shell.breadth_of(path) >= Breadth::Outside
}
