//! The slowest calls of any kind, in the words of their logs. They are shown locally and never stored.

use tooltime_core::analyze::slowest::SlowestCommands;

use crate::Align::{Left, Right};
use crate::format::duration;
use crate::{Cell, Document};

pub(super) fn add_to(document: &mut Document, slowest: &SlowestCommands) {
    if slowest.0.is_empty() {
        return;
    }
    document.heading("Slowest commands");
    let rows = slowest.0.iter().map(|call| {
        let about = if call.is_estimated { "~" } else { "" };
        vec![Cell::plain(format!("  {about}{}", duration(call.ms))), Cell::dim(&call.text)]
    });
    document.table(&[Right, Left], rows);
}
