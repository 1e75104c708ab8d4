//! The slowest calls of any kind, in the words of their logs.

use std::cmp::Reverse;

use foldhash::HashMap;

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
    /// A command and its polls are one command.
    pub fn add(&mut self, task: &Task) {
        let calls = || task.known_calls().filter_map(|call| Some((call, task.text.call(call.sequence)?)));
        let polled = calls().filter_map(|(_, text)| text.polled);
        let mut runs: HashMap<_, _> = polled.map(|run| (run, Vec::new())).collect();
        let mut in_order = Vec::new();
        for (call, text) in calls() {
            match runs.get_mut(&text.run()) {
                Some(parts) => {
                    in_order.extend(parts.is_empty().then_some(text));
                    parts.push(call);
                }
                None => self.offer(&[call], &text.label),
            }
        }
        in_order.into_iter().for_each(|text| self.offer(&runs[&text.run()], text.command()));
    }

    /// `label` is the command as typed, or a path or a description, which then gets the name of its row in the
    /// report in front.
    fn offer(&mut self, parts: &[&Call], label: &str) {
        let (call, ms) = (parts[0], parts.iter().map(|part| part.duration_ms).sum());
        if ms <= self.0.get(ROWS - 1).map_or(QUICK_MS, |quickest| quickest.ms) {
            return;
        }

        let text = match (is_command(call.program), call.tool_name == label) {
            (true, _) => label.to_owned(),
            (false, true) => call.label().to_owned(),
            (false, false) => format!("{} {label}", call.label()),
        };
        self.0.push(SlowCall { ms, is_estimated: parts.iter().any(|part| part.estimated), text });
        self.0.sort_by_key(|call| Reverse(call.ms));
        self.0.truncate(ROWS);
    }
}
