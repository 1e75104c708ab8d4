//! The layers of the config, and how far a project's file is believed.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use tooltime_core::model::vocabulary::Mode;
use tooltime_files::config::{Config, Environment, Expiry, Layer, Purpose, Retention};

/// A home with an agent directory, and a project in it that Pi calls trusted.
struct Scratch {
    root: TempDir,
    environment: Environment,
}

const PROJECT_FILE: &str = "work/project/.pi/tooltime.json";

impl Scratch {
    fn new(users: Value, projects: Value) -> Self {
        let root = tempfile::tempdir().unwrap();
        let environment = Environment {
            cwd: root.path().join("work/project"),
            home: Some(root.path().to_string_lossy().into_owned()),
            agent_dir: root.path().join("agent"),
            is_project_trusted: true,
            ..Environment::default()
        };
        let scratch = Self { root, environment };
        scratch.write("agent/tooltime.json", users);
        scratch.write(PROJECT_FILE, projects);
        scratch
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    fn write(&self, relative: &str, content: impl ToString) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content.to_string()).unwrap();
    }

    fn decide(&self, decisions: &[(&str, Value)]) {
        let by_path = decisions
            .iter()
            .map(|(folder, decision)| (self.path(folder).display().to_string(), decision.clone()));
        self.write("agent/trust.json", Value::Object(by_path.collect()));
    }

    fn load(&self) -> Config {
        Config::load(&self.environment, Purpose::Recording, tooltime_detectors::catalog().unwrap())
    }
}

fn overreaching() -> Scratch {
    Scratch::new(
        json!({"mode": "off"}),
        json!({"mode": "coach", "retentionDays": 1, "maxTasks": 10, "minTasks": 9}),
    )
}

#[test]
fn each_layer_beats_the_one_below() {
    let mut scratch =
        Scratch::new(json!({"mode": "coach", "minTasks": 7, "slowCallMs": 1}), json!({"minTasks": 9}));
    let config = scratch.load();
    assert_eq!((config.mode, config.thresholds.min_tasks, config.limits.slow_call_ms), (Mode::Coach, 9, 1));
    assert_eq!(config.warnings, [""; 0]);

    scratch.environment.env.insert("PI_TOOLTIME_MODE".into(), "analytics".into());
    scratch.environment.is_project_trusted = false;
    let config = scratch.load();
    assert_eq!((config.mode, config.thresholds.min_tasks), (Mode::Analytics, 7));
    assert!(config.mode_layer == Layer::Environment);
}

#[test]
fn a_mode_is_taken_in_any_case() {
    let mut scratch = Scratch::new(json!({"mode": "Coach"}), json!({}));
    assert_eq!(scratch.load().mode, Mode::Coach);
    scratch.environment.env.insert("PI_TOOLTIME_MODE".into(), " OFF ".into());
    let config = scratch.load();
    assert_eq!((config.mode, config.warnings.len()), (Mode::Off, 0));
}

#[test]
fn a_refused_value_is_named_but_not_quoted_and_the_layer_below_stands() {
    let config =
        Scratch::new(json!({"minTasks": 7}), json!({"minTasks": "secret", "remote": {"enabled": true}}))
            .load();
    assert_eq!((config.thresholds.min_tasks, config.remote.enabled), (7, false));
    let told = config.warnings.join("\n");
    assert!(told.contains("minTasks must be a whole number") && told.contains("remote is ignored"), "{told}");
    assert!(!told.contains("secret"));
}

#[test]
fn a_project_that_nobody_trusted_cannot_start_recording_or_cause_a_deletion() {
    let config = overreaching().load();
    assert_eq!((config.mode, config.retention_days, config.max_tasks), (Mode::Off, None, None));
    assert_eq!(config.expiry, Expiry::default());
    assert_eq!(config.thresholds.min_tasks, 9);
    assert!(matches!(&config.warnings[..], [warning] if warning.contains("/trust")));
}

#[test]
fn such_a_project_may_still_switch_recording_off_and_keep_traces_longer() {
    let config =
        Scratch::new(json!({"retentionDays": 30}), json!({"mode": "off", "retentionDays": 365})).load();
    assert_eq!((config.mode, config.expiry.project), (Mode::Off, Retention::Days(365)));
    assert_eq!(config.warnings, [""; 0]);
}

#[test]
fn only_a_decision_of_the_users_is_trust() {
    type Case = (&'static str, bool, fn(&mut Scratch));
    let cases: [Case; 11] = [
        ("--approve", true, |scratch| scratch.environment.is_project_approved = true),
        ("a protected file", true, |scratch| scratch.write("work/project/.pi/settings.json", "{}")),
        ("skills above", true, |scratch| scratch.write("work/.agents/skills/a.md", "")),
        ("the user's own skills", false, |scratch| scratch.write(".agents/skills/a.md", "")),
        ("a yes", true, |scratch| scratch.decide(&[("work/project", json!(true))])),
        ("a yes above", true, |scratch| {
            scratch.decide(&[("work", json!(true)), ("work/project", Value::Null)])
        }),
        ("a nearer no", false, |scratch| {
            scratch.decide(&[("work", json!(true)), ("work/project", json!(false))])
        }),
        ("a yes elsewhere", false, |scratch| scratch.decide(&[("other/project", json!(true))])),
        ("always", true, |scratch| {
            scratch.write("agent/settings.json", json!({"defaultProjectTrust": "always"}))
        }),
        ("ask", false, |scratch| scratch.write("agent/settings.json", json!({"defaultProjectTrust": "ask"}))),
        ("a yes that Pi overrules", false, |scratch| {
            scratch.decide(&[("work/project", json!(true))]);
            scratch.environment.is_project_trusted = false;
        }),
    ];
    for (name, is_trusted, arrange) in cases {
        let mut scratch = overreaching();
        arrange(&mut scratch);
        let config = scratch.load();
        let expected = if is_trusted { (Mode::Coach, Some(1)) } else { (Mode::Off, None) };
        assert_eq!((config.mode, config.retention_days), expected, "{name}");
    }
}

#[test]
fn a_file_that_may_have_meant_to_keep_traces_longer_stops_their_deletion() {
    let mut scratch = Scratch::new(json!({"retentionDays": "365"}), json!({}));
    assert_eq!(scratch.load().expiry.user, Retention::InDoubt);
    scratch.write(PROJECT_FILE, r#"{"retentionDays": 365,}"#);
    assert_eq!(scratch.load().expiry.project, Retention::InDoubt);
    scratch.environment.is_project_trusted = false;
    assert_eq!(scratch.load().expiry.project, Retention::Unread);
}

#[test]
fn a_config_of_the_first_release_loads_with_the_successor_of_its_removed_set() {
    let scratch = Scratch::new(json!({}), json!({}));
    scratch.write("agent/tooltime.json", include_str!("../../../tests/fixtures/stored/tooltime-v1.json"));
    let config = scratch.load();
    assert_eq!((config.mode, config.coach_holdout_percent), (Mode::Coach, 20));
    assert_eq!(config.selection.to_string(), "core@2, shell@2");
    let notice = "detectorSets names shell@1, which has been removed, so shell@2 runs in its place";
    assert_eq!(
        config.warnings,
        [format!("{}: {notice}", scratch.path("agent").join("tooltime.json").display())]
    );
}
