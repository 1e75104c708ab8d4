//! Writes Pi session files entry by entry, and scans them.

// Each test file uses its own part of this module.
#![allow(dead_code)]

pub mod rows;

use std::collections::BTreeMap;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use tooltime_core::analyze::{Analysis, Families};
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::Timeline;
use tooltime_files::formats::{Details, ReplayOptions};
use tooltime_files::scan::{Scan, ScanSummary, ScannedTask};

pub const START: i64 = 1_796_119_200_000;
pub const HOUR: i64 = 3_600_000;

pub fn moment(epoch_ms: i64) -> Moment {
    Moment::from_epoch_ms(epoch_ms as f64).unwrap()
}

/// A session that is being written.
#[derive(Clone)]
pub struct Script {
    pub entries: Vec<Value>,
    pub now: i64,
}

impl Script {
    pub fn new(id: &str) -> Self {
        Self::at(id, START)
    }

    pub fn at(id: &str, now: i64) -> Self {
        let header = json!({"type": "session", "id": id, "timestamp": moment(now), "cwd": "/project"});
        Self { entries: vec![header], now }
    }

    pub fn wait(mut self, ms: i64) -> Self {
        self.now += ms;
        self
    }

    /// Adds a child of the last entry. The first after the header is `e1`.
    pub fn entry(mut self, kind: &str, fields: Value) -> Self {
        let serial = self.entries.len();
        let parent = (serial > 1).then(|| format!("e{}", serial - 1));
        self.entries.push(
            json!({"type": kind, "id": format!("e{serial}"), "parentId": parent, "timestamp": moment(self.now)}),
        );
        self.with("", fields)
    }

    /// Sets fields of the last entry, or of the object in it that `pointer` names.
    pub fn with(mut self, pointer: &str, fields: Value) -> Self {
        let object = self.entries.last_mut().unwrap().pointer_mut(pointer).unwrap();
        object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }

    pub fn user(self, text: &str) -> Self {
        let message = json!({"role": "user", "content": text, "timestamp": self.now});
        self.entry("message", json!({"message": message}))
    }

    pub fn response(self, content: Value, stop_reason: &str, ms: i64) -> Self {
        let message = json!({
            "role": "assistant", "content": content, "stopReason": stop_reason, "timestamp": self.now, "durationMs": ms,
        });
        self.wait(ms).entry("message", json!({"message": message}))
    }

    pub fn answer(self, ms: i64) -> Self {
        self.response(json!([{"type": "text", "text": "Done."}]), "stop", ms)
    }

    /// A response of a second with one call, whose id is `call`.
    pub fn ask(self, name: &str, arguments: Value) -> Self {
        self.response(
            json!([{"type": "toolCall", "id": "call", "name": name, "arguments": arguments}]),
            "toolUse",
            1_000,
        )
    }

    pub fn result(self, ms: i64) -> Self {
        let message = json!({
            "role": "toolResult", "toolCallId": "call", "content": "ok", "timestamp": self.now + ms, "durationMs": ms,
        });
        self.wait(ms).entry("message", json!({"message": message}))
    }

    pub fn call(self, name: &str, arguments: Value, ms: i64) -> Self {
        self.ask(name, arguments).result(ms)
    }

    pub fn bash(self, command: &str, ms: i64) -> Self {
        self.call("bash", json!({"command": command}), ms)
    }

    /// As a Pi that keeps no durations would have written it.
    pub fn untimed(mut self) -> Self {
        let messages = self.entries.iter_mut().filter_map(|entry| entry.get_mut("message")?.as_object_mut());
        messages.for_each(|message| _ = message.remove("durationMs"));
        self
    }

    pub fn text(&self) -> String {
        self.entries.iter().map(|entry| format!("{entry}\n")).collect()
    }

    pub fn replay(&self) -> Vec<Logged> {
        replay(folder(&[("session.jsonl", &self.text())]).path())
    }
}

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

pub fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/cases").join(name)
}

pub fn scan_of(path: &Path) -> Scan {
    Scan {
        paths: vec![path.to_owned()],
        project: None,
        since: None,
        replay: ReplayOptions {
            details: Details::TEXT,
            selection: tooltime_detectors::catalog().unwrap().select(&["recommended"]).unwrap(),
            ..ReplayOptions::default()
        },
        known: tooltime_detectors::catalog().unwrap().everything().clone(),
    }
}

pub fn run(scan: &Scan) -> (Vec<ScannedTask>, ScanSummary) {
    let mut tasks = Vec::new();
    let summary = scan.run(&|_, _| {}, |task| {
        tasks.push(task);
        Continue(())
    });
    (tasks, summary)
}

/// A task of a log, with all that a test may look at.
pub struct Logged {
    pub timeline: Timeline,
    /// It has no findings.
    pub trace: Trace,
    pub text: TaskText,
    pub is_open: bool,
    pub mode_in_log: Option<Mode>,
}

/// The tasks of the logs at `path`, which must give no warning.
pub fn replay(path: &Path) -> Vec<Logged> {
    let mut scan = scan_of(path);
    scan.replay.details.timelines = true;
    let (tasks, summary) = run(&scan);
    assert_eq!(summary.problems.one_by_one(), [""; 0]);
    let replayed = tasks.into_iter().filter_map(|task| match task {
        ScannedTask::Replayed(it) => Some(Logged {
            timeline: *it.timeline?,
            trace: it.task.trace,
            text: it.task.text,
            is_open: it.is_open,
            mode_in_log: it.mode_in_log,
        }),
        _ => None,
    });
    replayed.collect()
}

pub fn lengths(tasks: &[Logged]) -> Vec<Ms> {
    tasks.iter().map(|task| task.timeline.ending.wall_ms).collect()
}

/// The figures of the logs at `path`, which are the same in whichever order their tasks come.
pub fn analysis(path: &Path) -> Analysis {
    let tasks: Vec<_> = run(&scan_of(path)).0.into_iter().map(ScannedTask::into_task).collect();
    let [forwards, backwards] = [tasks.clone(), tasks.into_iter().rev().collect()].map(|tasks| {
        let mut families = Families::default();
        let mut tasks: Vec<_> = tasks.into_iter().filter_map(|task| families.offer(task)).collect();
        tasks.extend(families.finish());
        Analysis::from_iter(&tasks)
    });
    assert_eq!(forwards.totals, backwards.totals);
    forwards
}

/// The output tokens of each model.
pub fn output_by_model(analysis: &Analysis) -> BTreeMap<&str, u64> {
    let models = analysis.turns.models().into_iter();
    models.filter_map(|(model, totals)| Some((model, totals.usage?.output_tokens?))).collect()
}
