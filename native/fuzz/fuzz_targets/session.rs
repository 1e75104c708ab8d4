//! Any bytes after the first line of any agent's log give traces that read back the same.

#![no_main]

use std::ops::ControlFlow::Continue;
use std::{env, fs, process};

use tooltime_core::model::trace::Trace;
use tooltime_files::formats::{Details, ReplayOptions};
use tooltime_files::scan::Scan;

fn read(content: &[u8]) -> Vec<Trace> {
    let catalog = tooltime_detectors::catalog().unwrap();
    let selection = catalog.select(&["recommended,experimental"]).unwrap();
    let replay = ReplayOptions { details: Details::TEXT, selection, ..ReplayOptions::default() };

    let file = env::temp_dir().join(format!("tooltime-fuzz-{}.jsonl", process::id()));
    fs::write(&file, content).unwrap();
    let mut traces = Vec::new();
    let scan =
        Scan { paths: vec![file], project: None, since: None, replay, known: catalog.everything().clone() };
    scan.run(&|_, _| {}, |task| {
        traces.push(task.task().trace.clone());
        Continue(())
    });
    traces
}

/// Each makes the file one that another reader takes.
const FIRST_LINES: [&str; 3] = [
    r#"{"type":"session","cwd":"/project"}"#,
    r#"{"type":"user","sessionId":"s","uuid":"u","cwd":"/project","timestamp":"2026-01-01T00:00:00Z"}"#,
    r#"{"type":"session_meta","payload":{"id":"s","cwd":"/project"},"timestamp":"2026-01-01T00:00:00Z"}"#,
];

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    for first_line in FIRST_LINES {
        let traces = read(&[first_line.as_bytes(), b"\n", content].concat());
        let lines: Vec<_> = traces.iter().map(Trace::to_line).collect();
        assert_eq!(read(lines.concat().as_bytes()), traces);
    }
});
