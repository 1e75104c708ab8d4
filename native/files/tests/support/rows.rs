//! Writes Claude Code and Codex logs row by row. Times are milliseconds from the start.

use serde_json::{Value, json};

use super::{Logged, START, folder, moment, replay};

/// A log that is being written.
#[derive(Clone, Default)]
pub struct Rows(pub Vec<Value>);

impl Rows {
    pub fn row(mut self, at: i64, mut row: Value) -> Self {
        row["timestamp"] = json!(moment(START + at));
        self.0.push(row);
        self
    }

    /// Sets a field of the last row, by the keys that lead to it.
    pub fn with(mut self, keys: &[&str], value: Value) -> Self {
        *keys.iter().fold(self.0.last_mut().unwrap(), |object, key| &mut object[key]) = value;
        self
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|row| format!("{row}\n")).collect()
    }

    pub fn replay(&self) -> Vec<Logged> {
        replay(folder(&[("log.jsonl", &self.text())]).path())
    }

    pub fn only_task(&self) -> Logged {
        let mut tasks = self.replay();
        assert_eq!(tasks.len(), 1);
        tasks.remove(0)
    }
}

/// The start and the billed length of each call.
pub fn spans(task: &Logged) -> Vec<(u64, u64)> {
    task.timeline.calls.iter().map(|call| (call.start_offset_ms, call.duration_ms)).collect()
}

pub fn recorded(name: &str) -> Vec<Logged> {
    replay(
        &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/agent-logs").join(name),
    )
}
