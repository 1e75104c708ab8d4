//! Runs a detector on short lists of calls, through the real classifier and engine.

use std::fmt;

use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use tooltime_core::classify::{ToolResult, pack_json};
use tooltime_core::detect::{
    Catalog, Detection, Detector, DetectorSet, Registration, Selection, Status, detect,
};
use tooltime_core::model::time::Ms;
use tooltime_core::model::vocabulary::Confidence;
use tooltime_core::record::{RecordError, Recorder, RecorderOptions, Timeline};

/// A call in a case. Unless told otherwise it takes 100 ms and succeeds with the result `ok`.
#[derive(Clone, Debug)]
pub struct Step {
    tool: String,
    input: Value,
    ms: f64,
    result: String,
    is_error: bool,
}

/// `input` is JSON.
pub fn tool(name: &str, input: &str) -> Step {
    step(name, serde_json::from_str(input).expect("a case's input is JSON"))
}

pub fn bash(command: &str) -> Step {
    step("bash", json!({ "command": command }))
}

pub fn read(path: &str) -> Step {
    step("read", json!({ "path": path }))
}

pub fn edit(path: &str) -> Step {
    step("edit", json!({ "path": path }))
}

fn step(tool: &str, input: Value) -> Step {
    Step { tool: tool.into(), input, ms: 100.0, result: "ok".into(), is_error: false }
}

impl Step {
    pub fn secs(self, seconds: impl Into<f64>) -> Self {
        Self { ms: (seconds.into() * 1_000.0).round(), ..self }
    }

    pub fn gives(self, result: &str) -> Self {
        Self { result: result.into(), ..self }
    }

    pub fn fails(self, result: &str) -> Self {
        Self { is_error: true, ..self.gives(result) }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = if self.is_error { "fails" } else { "gives" };
        write!(formatter, "{} {}, {} ms, {ending} {:?}", self.tool, self.input, self.ms, self.result)
    }
}

/// What a task is recorded with, besides its calls.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub prompt: &'static str,
    pub slow_call_ms: Option<Ms>,
}

/// Records the steps one after another, in `/project`, for a user whose home is `/home/me`.
pub fn record(setting: Setting, steps: &[Step]) -> Result<Timeline, RecordError> {
    let options = RecorderOptions {
        session_id: "case".into(),
        cwd: "/project".into(),
        home: Some("/home/me".into()),
        prompt: Some(setting.prompt.into()),
        slow_call_ms: setting.slow_call_ms.map(|ms| ms as f64),
        ..Default::default()
    };
    let mut now = 0.0;
    let mut recorder = Recorder::new(options, now, now)?;
    for step in steps {
        recorder.start(
            vec![0],
            step.tool.clone(),
            pack_json(to_raw_value(&step.input).ok().as_deref()),
            now,
        )?;
        now += step.ms;
        recorder.finish_call(&[0], ToolResult::text(&step.result), step.is_error, now)?;
    }
    let ending = recorder.ending(None, now, now)?;
    Ok(recorder.finish(ending))
}

/// A detector's cases, as one chain that reads as its specification.
pub struct Tester {
    selection: Selection,
    setting: Setting,
    confidence: Confidence,
}

impl Tester {
    pub fn new(detector: &'static Detector) -> Self {
        Self {
            selection: selection_of(detector),
            setting: Setting::default(),
            confidence: detector.confidences[0],
        }
    }

    /// The prompt of the cases that follow.
    pub fn prompt(self, prompt: &'static str) -> Self {
        Self { setting: Setting { prompt, ..self.setting }, ..self }
    }

    /// The `slowCallMs` of the cases that follow.
    pub fn slow_call_ms(self, ms: Ms) -> Self {
        Self { setting: Setting { slow_call_ms: Some(ms), ..self.setting }, ..self }
    }

    /// The confidence expected of the cases that follow; until then, the detector's first.
    pub fn confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// Exactly the calls at these places, counted from 1, must be flagged.
    #[track_caller]
    pub fn fires(self, case: &str, steps: &[Step], flagged: &[u64]) -> Self {
        let timeline = record(self.setting, steps).expect("a case can be recorded");
        let Detection { findings, faults, .. } = detect(&timeline, &self.selection);
        assert_eq!(faults, [], "the detector is at fault in the case {case:?}");
        let mut found: Vec<_> = findings.iter().flat_map(|finding| finding.call_sequences.clone()).collect();
        found.sort_unstable();
        assert_eq!(found, flagged, "flagged calls in the case {case:?}");
        for finding in findings {
            assert_eq!(finding.confidence, self.confidence, "confidence in the case {case:?}");
        }
        self
    }

    #[track_caller]
    pub fn quiet(self, case: &str, steps: &[Step]) -> Self {
        self.fires(case, steps, &[])
    }
}

/// A set of just this detector, apart from the real catalog.
fn selection_of(detector: &'static Detector) -> Selection {
    static SET: DetectorSet = DetectorSet {
        name: "under-test",
        version: 1,
        status: Status::Experimental,
        default: true,
        summary: "",
    };
    let catalog = Catalog::new(&[Registration::Set(&SET), Registration::Member(&SET, detector)]);
    catalog.expect("the detector is well named").default_selection()
}
