//! From a trace to a tape, field by field in the order that a trace has them.

use std::fmt::{Display, Write};

use foldhash::HashMap;
use neon::prelude::*;
use neon::types::buffer::TypedArray;
use once_cell::sync::Lazy;
use tooltime_core::model::trace::SCHEMA_VERSION;
use tooltime_core::wire::core_v1::{TaskFinding, TaskTrace, ToolSpan};

use super::{ABSENT, FALSE, FAMILIES, FIRST_WORD, OPERATIONS, RESULT_KINDS, SCOPES, TEXT, TRUE, WORDS};
use crate::crossing::Cx;

static SLOT_OF_WORD: Lazy<HashMap<&str, f64>> =
    Lazy::new(|| WORDS.iter().enumerate().map(|(place, &word)| (word, slot_at(place))).collect());

/// The slot that stands for the word at this place in [`WORDS`].
fn slot_at(place: usize) -> f64 {
    FIRST_WORD - place as f64
}

/// Gives the texts, and puts the slots in the argument's `slots`, or a larger array in their place.
/// The first slot says whether the trace was `normalized`.
pub fn hand_over<'cx>(
    cx: Cx<'_, 'cx>,
    index: usize,
    trace: &TaskTrace<'_>,
    normalized: bool,
) -> JsResult<'cx, JsString> {
    let rows = trace.calls.len() + 4;
    let mut tape = Tape {
        slots: Vec::with_capacity(rows * 16),
        texts: String::with_capacity(rows * 80),
        slot_of_word: &SLOT_OF_WORD,
    };
    tape.flag(normalized);
    tape.trace(trace);

    let holder = cx.argument::<JsObject>(index)?;
    let mut slots: Handle<JsFloat64Array> = holder.get(cx, "slots")?;
    match slots.as_mut_slice(cx).get_mut(..tape.slots.len()) {
        Some(room) => room.copy_from_slice(&tape.slots),
        None => {
            let larger = JsFloat64Array::from_slice(cx, &tape.slots)?;
            holder.set(cx, "slots", larger)?;
        }
    }
    Ok(cx.string(tape.texts))
}

/// Every text that isn't a fixed word is ASCII, so its bytes are its UTF-16 units.
struct Tape {
    slots: Vec<f64>,
    texts: String,
    slot_of_word: &'static HashMap<&'static str, f64>,
}

impl Tape {
    fn trace(&mut self, trace: &TaskTrace<'_>) {
        self.number(SCHEMA_VERSION);
        self.text(trace.task_id.as_str());
        self.text(trace.session_id.as_str());
        self.text(trace.started_at);
        self.text(trace.completed_at);
        self.word(trace.outcome.as_str());
        self.word(trace.mode.as_str());
        self.optional(trace.intent, |tape, intent| tape.word(intent.as_str()));
        self.optional(trace.policy_version.as_ref(), Self::text);
        self.list(&trace.injected_rule_ids, |tape, id| tape.word(id));
        for total in [trace.task_wall_ms, trace.tool_wall_ms, trace.tool_call_ms, trace.suspected_waste_ms] {
            self.number(total);
        }
        self.list(&trace.calls, Self::call);
        self.list(&trace.findings, Self::finding);
        self.number(trace.dropped_call_count);
    }

    fn call(&mut self, call: &ToolSpan<'_>) {
        self.word(call.tool_name.as_str());
        self.text(call.fingerprint);
        self.word_at(FAMILIES + call.family as usize);
        self.word_at(OPERATIONS + call.operation as usize);
        self.optional(call.scope, |tape, scope| tape.word_at(SCOPES + scope as usize));
        self.flag(call.mutates);
        self.number(call.sequence);
        self.number(call.start_offset_ms);
        self.number(call.duration_ms);
        self.flag(call.is_error);
        self.word_at(RESULT_KINDS + call.result_kind as usize);
    }

    fn finding(&mut self, finding: &TaskFinding<'_>) {
        self.word(finding.code);
        self.word(finding.confidence.as_str());
        self.list(finding.call_sequences, |tape, &sequence| tape.number(sequence));
        self.number(finding.suspected_waste_ms);
        self.word(finding.guidance_id);
        self.word(finding.guidance);
    }

    fn number(&mut self, number: u64) {
        self.slots.push(number as i64 as f64);
    }

    fn flag(&mut self, flag: bool) {
        self.slots.push(if flag { TRUE } else { FALSE });
    }

    fn word_at(&mut self, place: usize) {
        self.slots.push(slot_at(place));
    }

    fn word(&mut self, word: &str) {
        match self.slot_of_word.get(word) {
            Some(&slot) => self.slots.push(slot),
            None => self.text(word),
        }
    }

    fn text(&mut self, text: impl Display) {
        let start = self.texts.len();
        let _ = write!(self.texts, "{text}");
        self.slots.push(TEXT - (self.texts.len() - start) as f64);
    }

    fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => self.slots.push(ABSENT),
        }
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }
}
