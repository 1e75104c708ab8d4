//! What the classifier knows about the place where a task runs.

use crate::vocabulary::Scope;

#[derive(Clone, Debug)]
pub struct Project {}

impl Project {
    pub fn new(_cwd: &str, _home: Option<&str>) -> Self {
        Self {}
    }

    /// Adds the team's own command prefixes.
    pub fn with_commands(self, _test: &[String], _read_only: &[String]) -> Self {
        self
    }

    /// The scope of a path as a file tool receives it: absolute, relative to the project, or under `~`.
    pub fn scope_of(&self, _path: &str) -> Scope {
        Scope::Unknown
    }
}
