//! The slowest calls of any kind, in the words of their logs. They are shown locally and never stored.

use std::cmp::Reverse;

use tooltime_core::model::Program;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Call;

use crate::Align::{Left, Right};
use crate::format::duration;
use crate::{Cell, Document};

const ROWS: usize = 3;
/// Nobody waits for a call that is this quick.
const QUICK_MS: Ms = 999;

/// The slowest of any number of calls.
#[derive(Default)]
pub struct SlowestCommands(Vec<SlowCall>);

struct SlowCall {
    ms: Ms,
    is_estimated: bool,
    text: String,
}

impl SlowestCommands {
    /// `label` is the command as typed, or a path or a description, which then gets the name of its row in the
    /// report in front.
    pub fn offer(&mut self, call: &Call, label: &str) {
        if call.duration_ms <= self.0.get(ROWS - 1).map_or(QUICK_MS, |quickest| quickest.ms) {
            return;
        }
        let is_command = call.program.is_some_and(|program| program != Program::Subagent);
        let text = match (is_command, call.tool_name == label) {
            (true, _) => label.to_owned(),
            (false, true) => call.label().to_owned(),
            (false, false) => format!("{} {label}", call.label()),
        };
        self.0.push(SlowCall { ms: call.duration_ms, is_estimated: call.estimated, text });
        self.0.sort_by_key(|call| Reverse(call.ms));
        self.0.truncate(ROWS);
    }

    pub(super) fn add_to(&self, document: &mut Document) {
        if self.0.is_empty() {
            return;
        }
        document.heading("Slowest commands");
        let rows = self.0.iter().map(|call| {
            let about = if call.is_estimated { "~" } else { "" };
            vec![Cell::plain(format!("  {about}{}", duration(call.ms))), Cell::dim(&call.text)]
        });
        document.table(&[Right, Left], rows);
    }
}
