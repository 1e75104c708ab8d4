//! Any bytes after a session's header give traces that read back the same.

#![no_main]

use std::ops::ControlFlow::Continue;
use std::{env, fs, process};

use tooltime_core::decode::View;
use tooltime_core::model::trace::Trace;
use tooltime_files::config::{Config, Surroundings};
use tooltime_files::scan::Scan;

fn read(content: &[u8]) -> Vec<Trace> {
    let registry = tooltime_detectors::registry().unwrap();
    let settings = serde_json::json!({ "detectorSets": "core@2,shell,experimental" });
    let config =
        Config::of_settings(&Surroundings::default(), settings.as_object().unwrap(), registry).ok().unwrap();
    let mut replay = config.replay_options();
    replay.keeps_commands = true;

    let file = env::temp_dir().join(format!("tooltime-fuzz-{}.jsonl", process::id()));
    fs::write(&file, content).unwrap();
    let mut traces = Vec::new();
    let scan = Scan { paths: vec![file], project: None, since: None, replay, view: View::full(registry) };
    scan.run(&|_, _| {}, |task| {
        traces.push(task.trace);
        Continue(())
    });
    traces
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    let traces = read(&[br#"{"type":"session","cwd":"/project"}"#, &b"\n"[..], content].concat());
    let lines: Vec<_> = traces.iter().map(|trace| serde_json::to_string(trace).unwrap()).collect();
    assert_eq!(read(lines.join("\n").as_bytes()), traces);
});
