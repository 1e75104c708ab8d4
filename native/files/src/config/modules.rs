//! The key `detectorModules`. A module is code, and its rules reach the prompt, so only the user may name one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::keys::{Refusal, texts};
use super::{Config, Environment, Layer, is_beyond_the_project};

impl Config {
    /// Takes the paths that the file of this layer gives, or says why they are ignored.
    pub(super) fn set_modules(&mut self, value: &Value, file: &Path, layer: Layer) -> Result<(), Refusal> {
        let environment = &self.environment;
        if layer != Layer::User {
            return Err("is ignored in a project's file".to_owned());
        } else if !is_the_users_own(environment, file) {
            return Err(
                "is ignored, as the agent directory is relative or this file lies within the project"
                    .to_owned(),
            );
        }
        let folder = environment.absolute_agent_dir();
        let resolve = |path: &String| match (Path::new(path).strip_prefix("~"), &environment.home) {
            (Ok(rest), Some(home)) => Path::new(home).join(rest),
            _ => folder.join(path).components().collect::<PathBuf>(),
        };
        self.detector_modules = texts(value)?.iter().map(resolve).collect();
        Ok(())
    }
}

/// Pi is often started in the home folder, which holds the user's file but is nobody's project.
fn is_the_users_own(environment: &Environment, file: &Path) -> bool {
    let holds_home =
        environment.home.as_ref().is_some_and(|home| Path::new(home).starts_with(&environment.cwd));
    is_beyond_the_project(environment, file) || (holds_home && environment.agent_dir.is_absolute())
}
