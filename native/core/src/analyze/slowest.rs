//! The slowest calls of any kind, in the words of their logs.

use std::cmp::Reverse;

use crate::model::program::is_command;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::trace::Call;

const ROWS: usize = 3;
/// Nobody waits for a call that is this quick.
const QUICK_MS: Ms = 999;

/// The slowest of any number of calls.
#[derive(Default)]
pub struct SlowestCommands(pub Vec<SlowCall>);

/// One of them.
pub struct SlowCall {
    pub ms: Ms,
    pub is_estimated: bool,
    pub text: String,
}

impl SlowestCommands {
    pub fn add(&mut self, task: &Task) {
        for call in task.known_calls() {
            task.text.label(call.sequence).into_iter().for_each(|label| self.offer(call, label));
        }
    }

    /// `label` is the command as typed, or a path or a description, which then gets the name of its row in the
    /// report in front.
    fn offer(&mut self, call: &Call, label: &str) {
        if call.duration_ms <= self.0.get(ROWS - 1).map_or(QUICK_MS, |quickest| quickest.ms) {
            return;
        }

        let text = match (is_command(call.program), call.tool_name == label) {
            (true, _) => label.to_owned(),
            (false, true) => call.label().to_owned(),
            (false, false) => format!("{} {label}", call.label()),
        };
        self.0.push(SlowCall { ms: call.duration_ms, is_estimated: call.estimated, text });
        self.0.sort_by_key(|call| Reverse(call.ms));
        self.0.truncate(ROWS);
    }
}
