//! Config in layers: defaults, the user's file, a trusted project's file, then the environment.
//! Whatever is wrong in a layer gives a warning, and the layer below stands.

mod environment;
mod keys;
mod model_windows;
mod modules;
mod pi_dirs;
mod settings_file;
mod trust;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};
use tooltime_core::classify::ClassifierSettings;
use tooltime_core::coach::Thresholds;
use tooltime_core::detect::{Catalog, Selection};
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::prices::PriceList;
use tooltime_core::record::Limits;
pub use trust::saved_trust;
use ts_rs::TS;

pub use environment::Environment;
pub use model_windows::model_windows;
pub use pi_dirs::{likely_session_files, sessions_dir};

const FILE_NAME: &str = "tooltime.json";

const VARIABLES: [(&str, &str); 4] = [
    ("PI_TOOLTIME_MODE", "mode"),
    ("PI_TOOLTIME_DETECTOR_SETS", "detectorSets"),
    ("PI_TOOLTIME_REMOTE_ENABLED", "remote.enabled"),
    ("PI_TOOLTIME_REMOTE_ENDPOINT", "remote.endpoint"),
];

/// The settings of Remote Export.
#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    pub enabled: bool,
    pub endpoint: Option<String>,
    pub timeout_ms: u64,
}

/// Where a setting came from.
#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Default,
    User,
    Project,
    Environment,
}

/// What came of looking for a config file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileState {
    Missing,
    Read,
    Malformed,
    Untrusted,
}

/// What the config files say about deleting stored traces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Expiry {
    pub user: Retention,
    pub project: Retention,
}

/// What one file says about `retentionDays`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Retention {
    #[default]
    Unset,
    Days(u64),
    /// The file is malformed, or its value was refused.
    InDoubt,
    /// The project isn't trusted this time.
    Unread,
}

/// What a config is loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For the extension, which may export.
    Recording,
    /// For the command line, which exports nothing, and so has no reason to doubt the `remote` of a file.
    Reading,
}

/// Why an option that a program passed was not taken.
pub struct RefusedSetting {
    pub message: String,
    /// The value has the right type, but is not one that the key takes.
    pub is_out_of_range: bool,
}

/// Every setting, after all the layers.
#[derive(Clone)]
pub struct Config {
    pub environment: Environment,
    pub mode: Mode,
    pub mode_layer: Layer,
    /// Unless the user sets this or `max_tasks`, nothing is ever deleted.
    pub retention_days: Option<u64>,
    pub expiry: Expiry,
    pub max_tasks: Option<u64>,
    /// The sets that its selection was made from.
    pub catalog: Catalog,
    /// The files of the user's sets in JavaScript. Once they are loaded, the config is read again with them.
    pub detector_modules: Vec<PathBuf>,
    pub selection: Selection,
    pub limits: Limits,
    pub prices: PriceList,
    /// Whether the footer says when acting now would pay.
    pub hints: bool,
    pub thresholds: Thresholds,
    pub coach_holdout_percent: u64,
    pub classifier: ClassifierSettings,
    pub remote: Remote,
    /// Each file that was looked for, and what came of it.
    pub files: Vec<(PathBuf, FileState)>,
    pub warnings: Vec<String>,
}

impl Config {
    /// How many of a project's newest tasks are Coach Mode's evidence.
    pub fn evidence_limit(&self) -> u64 {
        self.max_tasks.unwrap_or(2_000)
    }

    fn defaults(environment: Environment, catalog: &Catalog) -> Self {
        Self {
            mode: Mode::Analytics,
            mode_layer: Layer::Default,
            retention_days: None,
            expiry: Expiry::default(),
            max_tasks: None,
            catalog: catalog.clone(),
            detector_modules: Vec::new(),
            selection: catalog.default_selection(),
            limits: Limits::default(),
            prices: PriceList::default(),
            hints: true,
            thresholds: Thresholds::default(),
            coach_holdout_percent: 0,
            classifier: ClassifierSettings {
                home: environment.home.clone(),
                ..ClassifierSettings::default()
            },
            remote: Remote { enabled: false, endpoint: None, timeout_ms: 5_000 },
            files: Vec::new(),
            warnings: Vec::new(),
            environment,
        }
    }

    /// The defaults and these keys, for a program that passes them as options.
    pub fn of_settings(
        environment: &Environment,
        settings: &Map<String, Value>,
        catalog: &Catalog,
    ) -> Result<Self, RefusedSetting> {
        let mut config = Self::defaults(environment.clone(), catalog);
        for (key, value) in settings {
            config.set(key, value, catalog).map_err(|refusal| RefusedSetting {
                message: format!("{key:.80} {refusal}"),
                is_out_of_range: value.is_number() || key == "detectorSets",
            })?;
        }
        Ok(config)
    }

    pub fn load(environment: &Environment, purpose: Purpose, catalog: &Catalog) -> Self {
        let mut config = Self::defaults(environment.clone(), catalog);
        config.selection = config.selection.with(catalog.hosted());
        let user_file = environment.absolute_agent_dir().join(FILE_NAME);
        // Relative, as warnings and `status` show it, and they never name the project's path.
        let project_file = Path::new(".pi").join(FILE_NAME);

        let is_doubtful = purpose == Purpose::Recording && !is_beyond_the_project(environment, &user_file);
        let remote_ban = is_doubtful
            .then_some("is ignored, as the agent directory is relative or this file lies within the project");
        // Deleting can't be undone. So a project speaks only for its own traces, and a file that may have
        // meant to keep them longer stops it.
        if !config.apply_file(&user_file, Layer::User, remote_ban, catalog) {
            config.expiry.user = Retention::InDoubt;
        }
        if environment.is_project_trusted {
            config.apply_project_file(&project_file, catalog);
        } else if environment.cwd.join(&project_file).exists() {
            config.files.push((project_file, FileState::Untrusted));
            config.expiry.project = Retention::Unread;
        }

        for (variable, key) in VARIABLES {
            let Some(text) = environment.variable(variable) else { continue };
            let value = match (key, text.to_ascii_lowercase().parse::<bool>()) {
                ("remote.enabled", Ok(enabled)) => json!(enabled),
                _ => json!(text),
            };
            let remark = config.apply(key, &value, Layer::Environment, catalog).unwrap_or_else(Some);
            config.warnings.extend(remark.map(|remark| format!("{variable} {remark}")));
        }
        config
    }

    /// Until the user has really trusted the project, its file can't start recording or cause a deletion.
    fn apply_project_file(&mut self, path: &Path, catalog: &Catalog) {
        let (mode, mode_layer, days, max_tasks) =
            (self.mode, self.mode_layer, self.retention_days, self.max_tasks);
        if !self.apply_file(path, Layer::Project, Some("is ignored in a project's file"), catalog) {
            self.expiry.project = Retention::InDoubt;
        }
        let is_lower =
            |now: Option<u64>, before: Option<u64>| now.unwrap_or(u64::MAX) < before.unwrap_or(u64::MAX);
        let (is_shorter, is_fewer) =
            (is_lower(self.retention_days, days), is_lower(self.max_tasks, max_tasks));
        let overreaches = [
            (mode == Mode::Off && self.mode != Mode::Off).then_some("lift your mode off"),
            is_shorter.then_some("shorten retentionDays"),
            is_fewer.then_some("lower maxTasks"),
        ];
        let overreaches: Vec<_> = overreaches.into_iter().flatten().collect();
        if overreaches.is_empty() || trust::is_users_decision(&self.environment) {
            return;
        }
        self.warnings.push(format!(
            "{} may not {} until you trust this project. To allow it, run /trust, then /tooltime reload",
            path.display(),
            overreaches.join(" or ")
        ));
        if mode == Mode::Off {
            (self.mode, self.mode_layer) = (mode, mode_layer);
        }
        if is_shorter {
            self.retention_days = days;
            if self.expiry.project != Retention::InDoubt {
                self.expiry.project = Retention::Unset;
            }
        }
        if is_fewer {
            self.max_tasks = max_tasks;
        }
    }

    /// Says whether the file leaves no doubt about `retentionDays`.
    fn apply_file(&mut self, path: &Path, layer: Layer, remote_ban: Option<&str>, catalog: &Catalog) -> bool {
        let (settings, state) = match settings_file::read(&self.environment.cwd.join(path)) {
            Ok(None) => (Default::default(), FileState::Missing),
            Ok(Some(settings)) => (settings, FileState::Read),
            Err(cause) => {
                self.warnings.push(format!("{}: {cause}", path.display()));
                (Default::default(), FileState::Malformed)
            }
        };
        self.files.push((path.to_owned(), state));
        let mut is_clear = state != FileState::Malformed;
        for (key, value) in settings {
            let outcomes = match (key.as_str(), remote_ban, &value) {
                ("remote", Some(ban), _) => vec![(key, Err(ban.to_owned()))],
                ("remote", None, Value::Object(remote)) => (remote.iter())
                    .map(|(inner, value)| (format!("remote.{inner}"), value))
                    .map(|(key, value)| (key.clone(), self.apply(&key, value, layer, catalog)))
                    .collect(),
                ("remote", None, _) => vec![(key, Err("must be an object".to_owned()))],
                ("detectorModules", ..) => vec![(key, self.set_modules(&value, path, layer).map(|()| None))],
                // Else a project could reach `remote.endpoint` by spelling it with a dot.
                (dotted, ..) if dotted.contains('.') => vec![(key, Err("is not a known key".to_owned()))],
                _ => vec![(key.clone(), self.apply(&key, &value, layer, catalog))],
            };
            for (key, outcome) in outcomes {
                is_clear &= outcome.is_ok() || !key.to_ascii_lowercase().starts_with("retention");
                let remark = outcome.unwrap_or_else(Some);
                self.warnings.extend(remark.map(|remark| format!("{}: {key:.80} {remark}", path.display())));
            }
        }
        is_clear
    }

    /// A value that is taken may come with a notice. Like a refusal, that follows the key's name.
    fn apply(
        &mut self,
        key: &str,
        value: &Value,
        layer: Layer,
        catalog: &Catalog,
    ) -> Result<Option<String>, String> {
        if key == "detectorSets" {
            return self.set_stored_selection(value, catalog);
        }
        if key == "prices" {
            return self.set_prices(value);
        }
        self.set(key, value, catalog)?;
        let retention = self.retention_days.map_or(Retention::Unset, Retention::Days);
        match (key, layer) {
            ("mode", _) => self.mode_layer = layer,
            ("retentionDays", Layer::User) => self.expiry.user = retention,
            ("retentionDays", Layer::Project) => self.expiry.project = retention,
            _ => {}
        }
        Ok(None)
    }
}

/// Whether the project's own files are sure to have no say in this one, by name or through a link.
fn is_beyond_the_project(environment: &Environment, user_file: &Path) -> bool {
    let both_forms = |path: &Path| [Some(path.to_owned()), path.canonicalize().ok()].into_iter().flatten();
    let projects: Vec<_> = both_forms(&environment.cwd).collect();
    let mut ours = both_forms(&environment.agent_dir).chain(both_forms(user_file));
    environment.agent_dir.is_absolute()
        && !ours.any(|path| projects.iter().any(|project| path.starts_with(project)))
}
