//! Config in layers: defaults, the user's file, a trusted project's file, then the environment.
//! Whatever is wrong in a layer gives a warning, and the layer below stands.

mod keys;
pub(crate) mod settings_file;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tooltime_core::classify::{Classifier, Project};
use tooltime_core::coach::Thresholds;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::{DEFAULT_MAX_CALLS, DEFAULT_SLOW_CALL_MS, Judging};
use tooltime_core::registry::Registry;

use crate::session::ReplayOptions;
use crate::store::Expiry;

const FILE_NAME: &str = "tooltime.json";

const WITHIN_THE_PROJECT: &str =
    "is ignored, as the agent directory is relative or this file lies within the project";

const VARIABLES: [(&str, &str); 4] = [
    ("PI_TOOLTIME_MODE", "mode"),
    ("PI_TOOLTIME_DETECTOR_SETS", "detectorSets"),
    ("PI_TOOLTIME_REMOTE_ENABLED", "remote.enabled"),
    ("PI_TOOLTIME_REMOTE_ENDPOINT", "remote.endpoint"),
];

/// Where the process runs. JavaScript says, because a worker thread's environment is its own.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Surroundings {
    pub cwd: PathBuf,
    pub home: Option<String>,
    /// As configured, so perhaps relative.
    pub agent_dir: PathBuf,
    pub is_project_trusted: bool,
    pub env: HashMap<String, String>,
}

impl Surroundings {
    /// Trimmed; an empty variable is unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn absolute_agent_dir(&self) -> PathBuf {
        self.cwd.join(&self.agent_dir)
    }
}

/// What the classifier can't know by itself about a user and their team.
#[derive(Clone, Default)]
pub struct Customs {
    pub home: Option<String>,
    pub test_commands: Vec<String>,
    pub read_only_commands: Vec<String>,
    pub user_tools: Vec<String>,
}

impl Customs {
    pub fn classifier(&self, cwd: &str) -> Classifier {
        let project = Project::new(cwd, self.home.as_deref())
            .with_commands(&self.test_commands, &self.read_only_commands);
        Classifier::new(project, &self.user_tools)
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    pub enabled: bool,
    pub endpoint: Option<String>,
    pub timeout_ms: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Default,
    User,
    Project,
    Environment,
}

pub struct RefusedSetting {
    pub message: String,
    /// Rather than of the wrong type.
    pub is_out_of_range: bool,
}

#[derive(Clone)]
pub struct Config {
    pub surroundings: Surroundings,
    pub mode: Mode,
    pub mode_layer: Layer,
    pub retention_days: u64,
    pub expiry: Expiry,
    pub max_tasks: u64,
    pub judging: Judging,
    pub thresholds: Thresholds,
    pub coach_holdout_percent: u64,
    pub customs: Customs,
    pub remote: Remote,
    /// Each file that was looked for, and what came of it.
    pub files: Vec<(PathBuf, &'static str)>,
    pub warnings: Vec<String>,
}

impl Config {
    fn defaults(surroundings: Surroundings, registry: &'static Registry) -> Self {
        let selection = registry.default_selection();
        Self {
            mode: Mode::Analytics,
            mode_layer: Layer::Default,
            retention_days: 30,
            expiry: Expiry::default(),
            max_tasks: 2_000,
            judging: Judging { selection, slow_call_ms: DEFAULT_SLOW_CALL_MS, max_calls: DEFAULT_MAX_CALLS },
            thresholds: Thresholds::default(),
            coach_holdout_percent: 0,
            customs: Customs { home: surroundings.home.clone(), ..Customs::default() },
            remote: Remote { enabled: false, endpoint: None, timeout_ms: 5_000 },
            files: Vec::new(),
            warnings: Vec::new(),
            surroundings,
        }
    }

    /// The defaults and these keys, for a program that passes them as options.
    pub fn of_settings(
        surroundings: &Surroundings,
        settings: &Map<String, Value>,
        registry: &'static Registry,
    ) -> Result<Self, RefusedSetting> {
        let mut config = Self::defaults(surroundings.clone(), registry);
        for (key, value) in settings {
            config.set(key, value, registry).map_err(|refusal| RefusedSetting {
                message: format!("{key:.80} {refusal}"),
                is_out_of_range: value.is_number() || key == "detectorSets",
            })?;
        }
        Ok(config)
    }

    /// For the command line, which exports nothing, and so has no reason to doubt the `remote` of a file.
    pub fn load_for_reading(surroundings: &Surroundings, registry: &'static Registry) -> Self {
        let mut config = Self::load(surroundings, registry);
        config.warnings.retain(|warning| !warning.ends_with(WITHIN_THE_PROJECT));
        config
    }

    pub fn load(surroundings: &Surroundings, registry: &'static Registry) -> Self {
        let mut config = Self::defaults(surroundings.clone(), registry);
        let user_file = surroundings.absolute_agent_dir().join(FILE_NAME);
        // Relative, as warnings and `status` show it, and they never name the project's path.
        let project_file = Path::new(".pi").join(FILE_NAME);

        let remote_ban = (!is_beyond_the_project(surroundings, &user_file)).then_some(WITHIN_THE_PROJECT);
        // Deleting can't be undone. So a project speaks only for its own traces, and a file that may have
        // meant to keep them longer stops it.
        let is_clear = config.apply_file(&user_file, Layer::User, remote_ban, registry);
        let days = is_clear.then_some(config.retention_days);
        config.expiry = Expiry { this_project: days, other_projects: days };
        if surroundings.is_project_trusted {
            let is_clear = config.apply_file(
                &project_file,
                Layer::Project,
                Some("is ignored in a project's file"),
                registry,
            );
            config.expiry.this_project = days.and(is_clear.then_some(config.retention_days));
        } else if surroundings.cwd.join(&project_file).exists() {
            config.files.push((project_file, "not read: the project isn't trusted"));
        }

        for (variable, key) in VARIABLES {
            let Some(text) = surroundings.variable(variable) else { continue };
            let value = match (key, text.to_ascii_lowercase().parse::<bool>()) {
                ("remote.enabled", Ok(enabled)) => json!(enabled),
                _ => json!(text),
            };
            if let Err(refusal) = config.apply(key, &value, Layer::Environment, registry) {
                config.warnings.push(format!("{variable} {refusal}"));
            }
        }
        config
    }

    /// Says whether the file leaves no doubt about `retentionDays`.
    fn apply_file(
        &mut self,
        path: &Path,
        layer: Layer,
        remote_ban: Option<&str>,
        registry: &'static Registry,
    ) -> bool {
        let (settings, state) = match settings_file::read(&self.surroundings.cwd.join(path)) {
            Ok(None) => (Default::default(), "not there"),
            Ok(Some(settings)) => (settings, "read"),
            Err(cause) => {
                self.warnings.push(format!("{}: {cause}", path.display()));
                (Default::default(), "ignored")
            }
        };
        self.files.push((path.to_owned(), state));
        let mut is_clear = state != "ignored";
        for (key, value) in settings {
            let outcomes = match (key.as_str(), remote_ban, &value) {
                ("remote", Some(ban), _) => vec![(key, Err(ban.to_owned()))],
                ("remote", None, Value::Object(remote)) => (remote.iter())
                    .map(|(inner, value)| (format!("remote.{inner}"), value))
                    .map(|(key, value)| (key.clone(), self.apply(&key, value, layer, registry)))
                    .collect(),
                ("remote", None, _) => vec![(key, Err("must be an object".to_owned()))],
                // Else a project could reach `remote.endpoint` by spelling it with a dot.
                (dotted, ..) if dotted.contains('.') => vec![(key, Err("is not a known key".to_owned()))],
                _ => vec![(key.clone(), self.apply(&key, &value, layer, registry))],
            };
            for (key, outcome) in outcomes {
                is_clear &= outcome.is_ok() || !key.to_ascii_lowercase().starts_with("retention");
                self.warnings
                    .extend(outcome.err().map(|refusal| format!("{}: {key:.80} {refusal}", path.display())));
            }
        }
        is_clear
    }

    fn apply(
        &mut self,
        key: &str,
        value: &Value,
        layer: Layer,
        registry: &'static Registry,
    ) -> Result<(), String> {
        self.set(key, value, registry)?;
        if key == "mode" {
            self.mode_layer = layer;
        }
        Ok(())
    }

    pub fn replay_options(&self) -> ReplayOptions {
        let (judging, customs) = (self.judging.clone(), self.customs.clone());
        ReplayOptions { judging, customs, second_selection: None, keeps_commands: false }
    }

    /// What the adapter acts on, and `status` shows.
    pub fn describe(&self) -> Value {
        json!({
            "mode": self.mode,
            "modeLayer": self.mode_layer,
            "retentionDays": self.retention_days,
            "maxTasks": self.max_tasks,
            "maxCallsPerTask": self.judging.max_calls,
            "slowCallMs": self.judging.slow_call_ms,
            "detectorSets": self.judging.selection.ids(),
            "thresholds": self.thresholds,
            "coachHoldoutPercent": self.coach_holdout_percent,
            "remote": self.remote,
            "files": self.files.iter().map(|(path, state)| format!("{} ({state})", path.display())).collect::<Vec<_>>(),
            "warnings": self.warnings,
        })
    }
}

/// Whether the project's own files are sure to have no say in this one, by name or through a link.
fn is_beyond_the_project(surroundings: &Surroundings, user_file: &Path) -> bool {
    let both_forms = |path: &Path| [Some(path.to_owned()), path.canonicalize().ok()].into_iter().flatten();
    let projects: Vec<_> = both_forms(&surroundings.cwd).collect();
    let mut ours = both_forms(&surroundings.agent_dir).chain(both_forms(user_file));
    surroundings.agent_dir.is_absolute()
        && !ours.any(|path| projects.iter().any(|project| path.starts_with(project)))
}
