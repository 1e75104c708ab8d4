//! From a tape to a raw trace. A list is its length, whether it was cut, then its items; an object is its
//! fields in the order that `wire::raw` lists them, then whether it had others.

use neon::prelude::*;
use neon::types::buffer::TypedArray;
use tooltime_core::json::utf16::split_at_utf16;
use tooltime_core::json::{Raw, RawList};
use tooltime_core::wire::raw::{RawFields, RawFinding, RawTrace};

use super::{ABSENT, FALSE, FIRST_WORD, TEXT, TRUE, WORDS};
use crate::crossing::{Cx, text};

/// Takes two arguments, the slots and the texts. What was no object is `None`.
pub fn with_raw_trace<T>(
    cx: Cx<'_, '_>,
    index: usize,
    using: impl FnOnce(Option<RawTrace<'_>>) -> T,
) -> NeonResult<T> {
    let (slots, texts) = (cx.argument::<JsFloat64Array>(index)?, text(cx, index + 1)?);
    let mut tape =
        Tape { slots: slots.as_slice(cx), texts: &texts, is_ascii: texts.is_ascii(), words: &WORDS };
    let mut trace = RawTrace::default();
    let is_object = tape.flag();
    if is_object {
        tape.fields(&mut trace.header);
        trace.injected_rule_ids = tape.list(Tape::value);
        trace.calls = tape.list(|tape, call| tape.fields(call));
        trace.findings = tape.list(|tape, finding: &mut RawFinding<'_>| {
            tape.fields(&mut finding.fields);
            finding.call_sequences = tape.list(Tape::value);
        });
    }
    Ok(using(is_object.then_some(trace)))
}

/// Its methods fill values in place: a call's fields are too large to move about cheaply.
struct Tape<'a> {
    slots: &'a [f64],
    texts: &'a str,
    is_ascii: bool,
    words: &'a [&'a str],
}

impl<'a> Tape<'a> {
    fn slot(&mut self) -> f64 {
        self.slots.split_off_first().copied().unwrap_or(ABSENT)
    }

    fn flag(&mut self) -> bool {
        self.slot() == TRUE
    }

    fn value(&mut self, value: &mut Raw<'a>) {
        let slot = self.slot();
        self.fill(value, slot);
    }

    #[inline(always)]
    fn fill(&mut self, value: &mut Raw<'a>, slot: f64) {
        let read = match slot {
            0.0.. => Raw::Number(slot),
            ABSENT => return,
            FALSE | TRUE => Raw::Bool(slot == TRUE),
            ..=TEXT => Raw::Text(self.text((TEXT - slot) as usize).into()),
            ..=FIRST_WORD => Raw::Text(self.words[(FIRST_WORD - slot) as i32 as usize].into()),
            _ => Raw::Other,
        };
        // It was `Absent`, so there is nothing to drop.
        std::mem::forget(std::mem::replace(value, read));
    }

    fn text(&mut self, length: usize) -> &'a str {
        let (text, rest) =
            if self.is_ascii { self.texts.split_at(length) } else { split_at_utf16(self.texts, length) };
        self.texts = rest;
        text
    }

    fn fields<Key, Record, const N: usize>(&mut self, fields: &mut RawFields<'a, Key, Record, N>) {
        let Some((slots, rest)) = self.slots.split_first_chunk::<N>() else { return };
        self.slots = rest;
        for (value, &slot) in fields.values.iter_mut().zip(slots) {
            self.fill(value, slot);
        }
        fields.others.is_changed = self.flag();
    }

    fn list<T: Default>(&mut self, mut fill: impl FnMut(&mut Self, &mut T)) -> RawList<T> {
        match self.slot() {
            length @ 0.0.. => {
                let (was_cut, mut items) = (self.flag(), Vec::new());
                items.resize_with(length as usize, T::default);
                items.iter_mut().for_each(|item| fill(self, item));
                RawList::Items { items, was_cut }
            }
            ABSENT => RawList::Absent,
            _ => RawList::NotAList,
        }
    }
}
