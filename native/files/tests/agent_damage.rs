//! Claude Code's and Codex's logs, with rows lost, repeated, moved and filled with odd values.

mod support;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use support::{folder, run, scan_of};
use tooltime_files::scan::ScannedTask;

const LOGS: [&str; 4] = [
    include_str!("../../../tests/fixtures/agent-logs/claude-main.jsonl"),
    include_str!("../../../tests/fixtures/agent-logs/codex-code-mode.jsonl"),
    include_str!("../../../tests/fixtures/agent-logs/codex-direct.jsonl"),
    include_str!("../../../tests/fixtures/agent-logs/codex-old-shell.jsonl"),
];

fn damage(rows: &mut Vec<Value>, kind: u8, first: Index, second: Index) {
    let (a, b) = (first.index(rows.len()), second.index(rows.len()));
    match kind {
        0 => _ = rows.remove(a),
        1 => rows.insert(a, rows[b].clone()),
        2 => rows.swap(a, b),
        3 => rows[a]["timestamp"] = json!(second.get(&["0001-01-01T00:00:00Z", "9998-01-01T00:00:00Z"])),
        _ => {
            let odd = [json!(null), json!(-1), json!(9e15), json!(1e300), json!("é"), json!([]), json!({})];
            let mut values = Vec::new();
            leaves(&mut rows[a], &mut values);
            let chosen = second.index(values.len());
            *values[chosen] = odd[kind as usize % odd.len()].clone();
        }
    }
}

fn leaves<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, found)),
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        leaf => found.push(leaf),
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_log_gives_traces_that_add_up_and_read_back(
        log in 0..LOGS.len(),
        damages in prop::collection::vec((0..11_u8, any::<Index>(), any::<Index>()), 1..16),
    ) {
        let mut rows: Vec<Value> = LOGS[log].lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        damages.into_iter().for_each(|(kind, first, second)| damage(&mut rows, kind, first, second));
        let read = |text: String| run(&scan_of(folder(&[("file.jsonl", &text)]).path()));

        for task in read(rows.iter().map(|row| format!("{row}\n")).collect()).0 {
            let ScannedTask::Replayed(task) = task else { panic!("a log was read as traces") };
            let trace = task.task.trace;
            let wall = trace.wall();
            prop_assert!(wall.model_ms + wall.tool_ms + wall.user_wait_ms <= wall.task_ms);
            let (stored, summary) = read(trace.to_line());
            prop_assert!(matches!(&stored[..], [ScannedTask::Stored(same)] if same.trace == trace), "{:?}", summary.problems.one_by_one());
        }
    }
}
