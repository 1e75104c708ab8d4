//! Runs a detector on short lists of calls, through the real classifier and engine.

use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use tooltime_core::classify::{ClassifiedResult, ToolResult, pack_json};
use tooltime_core::record::{RecordError, Recorder, RecorderOptions};
use tooltime_core::registry::{Detector, DetectorSet, Registration, Registry, Selection, Status};
use tooltime_core::trace::Trace;
use tooltime_core::vocabulary::Confidence;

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
        Self { ms: seconds.into() * 1_000.0, ..self }
    }

    pub fn gives(self, result: &str) -> Self {
        Self { result: result.into(), ..self }
    }

    pub fn fails(self, result: &str) -> Self {
        Self { is_error: true, ..self.gives(result) }
    }
}

/// Records the steps one after another, in `/project`, for a user whose home is `/home/me`.
pub fn record(selection: &Selection, prompt: &str, steps: &[Step]) -> Result<Trace, RecordError> {
    let (session_id, cwd, home) = ("case", "/project", Some("/home/me"));
    let options = RecorderOptions { session_id, cwd, home, prompt: Some(prompt), ..Default::default() };
    let mut now = 0.0;
    let mut recorder = Recorder::new(options, selection.clone(), now, now)?;
    for step in steps {
        recorder.start(
            vec![0],
            step.tool.clone(),
            pack_json(to_raw_value(&step.input).ok().as_deref()),
            now,
        )?;
        now += step.ms;
        recorder.finish_call(
            &[0],
            ClassifiedResult::new(ToolResult::Text(&step.result), step.is_error),
            now,
        )?;
    }
    let ending = recorder.ending(None, now, now)?;
    Ok(recorder.finish(ending))
}

/// A detector's cases, as one chain that reads as its specification.
pub struct Tester {
    selection: Selection,
    prompt: &'static str,
    confidence: Confidence,
}

impl Tester {
    pub fn new(detector: &'static Detector) -> Self {
        Self { selection: selection_of(&[detector]), prompt: "", confidence: detector.confidences[0] }
    }

    /// The prompt of the cases that follow.
    pub fn prompt(self, prompt: &'static str) -> Self {
        Self { prompt, ..self }
    }

    /// The confidence expected of the cases that follow; until then, the detector's first.
    pub fn confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// Exactly the calls at these places, counted from 1, must be flagged.
    #[track_caller]
    pub fn fires(self, case: &str, steps: &[Step], flagged: &[u64]) -> Self {
        let findings = record(&self.selection, self.prompt, steps).expect("a case can be recorded").findings;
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

/// A set of just these detectors, apart from the real registry.
pub fn selection_of(detectors: &[&'static Detector]) -> Selection {
    static SET: DetectorSet = DetectorSet {
        name: "under-test",
        version: 1,
        status: Status::Experimental,
        default: true,
        summary: "",
    };
    let members = detectors.iter().map(|detector| Registration::Member(&SET, detector));
    let registrations: Vec<_> = members.chain([Registration::Set(&SET)]).collect();
    Box::leak(Box::new(Registry::new(&registrations).expect("the detectors are well named")))
        .default_selection()
}
