//! From a tape to a raw trace. A list is its length, whether it was cut, then its items; an object is its
//! fields in the order that `wire::core_v1` lists them, then whether it had others.

use std::ops::IndexMut;

use neon::prelude::*;
use neon::types::buffer::TypedArray;
use tooltime_core::classify::input::split_at_utf16;
use tooltime_core::wire::core_v1::{CALL_FIELDS, FINDING_FIELDS, TRACE_FIELDS};
use tooltime_core::wire::raw::{Raw, RawFields, RawFinding, RawList, RawTrace};

use super::{ABSENT, FALSE, FIRST_WORD, TEXT, TRUE, WORDS};
use crate::crossing::{Cx, text};

/// Takes two arguments, the slots and the texts. What was no object is `None`.
pub fn with_raw_trace<T>(
    cx: Cx<'_, '_>,
    index: usize,
    using: impl FnOnce(Option<&RawTrace<'_>>) -> T,
) -> NeonResult<T> {
    let (slots, texts) = (cx.argument::<JsFloat64Array>(index)?, text(cx, index + 1)?);
    let mut tape =
        Tape { slots: slots.as_slice(cx), texts: &texts, is_ascii: texts.is_ascii(), words: &WORDS };
    let mut trace = RawTrace::default();
    let is_object = tape.flag();
    if is_object {
        tape.fields(&mut trace.header, TRACE_FIELDS);
        trace.injected_rule_ids = tape.list(Tape::value);
        trace.calls = tape.list(|tape, call| tape.fields(call, CALL_FIELDS));
        trace.findings = tape.list(|tape, finding: &mut RawFinding<'_>| {
            tape.fields(&mut finding.fields, FINDING_FIELDS);
            finding.call_sequences = tape.list(Tape::value);
        });
    }
    Ok(using(is_object.then_some(&trace)))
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

    fn fields<Field, const N: usize, const M: usize>(
        &mut self,
        fields: &mut RawFields<'a, Field, N>,
        order: [Field; M],
    ) where
        RawFields<'a, Field, N>: IndexMut<Field, Output = Raw<'a>>,
    {
        let Some((slots, rest)) = self.slots.split_first_chunk::<M>() else { return };
        self.slots = rest;
        for (field, &slot) in order.into_iter().zip(slots) {
            self.fill(&mut fields[field], slot);
        }
        fields.has_unknown = self.flag();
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
