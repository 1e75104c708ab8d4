//! From a tape to a raw trace. A list is its length, whether it was cut, then its items; an object is its
//! fields in the order of their enum, then whether it had others.

use neon::prelude::*;
use neon::types::buffer::TypedArray;
use tooltime_core::classify::input::split_at_utf16;
use tooltime_core::decode::raw::{Raw, RawFields, RawFinding, RawList, RawTrace};

use super::{ABSENT, FALSE, FIRST_WORD, TEXT, TRUE, WORDS};
use crate::crossing::{Call, text};

/// Takes two arguments, the slots and the texts. What was no object is `None`.
pub fn with_raw_trace<T>(
    cx: Call<'_, '_>,
    index: usize,
    using: impl FnOnce(Option<&RawTrace<'_>>) -> T,
) -> NeonResult<T> {
    let (slots, texts) = (cx.argument::<JsFloat64Array>(index)?, text(cx, index + 1)?);
    let mut tape =
        Tape { slots: slots.as_slice(cx).iter(), texts: &texts, is_ascii: texts.is_ascii(), words: &WORDS };
    let mut trace = RawTrace::default();
    let is_object = tape.flag();
    if is_object {
        tape.fields(&mut trace.header);
        trace.injected_rule_ids = tape.list(Tape::value);
        trace.detector_sets = tape.list(Tape::value);
        trace.calls = tape.list(Tape::fields);
        trace.findings = tape.list(|tape, finding: &mut RawFinding<'_>| {
            tape.fields(&mut finding.fields);
            finding.call_sequences = tape.list(Tape::value);
        });
    }
    Ok(using(is_object.then_some(&trace)))
}

/// Its methods fill values in place: a call's fields are too large to move about cheaply.
struct Tape<'a> {
    slots: std::slice::Iter<'a, f64>,
    texts: &'a str,
    is_ascii: bool,
    words: &'a [&'a str],
}

impl<'a> Tape<'a> {
    fn slot(&mut self) -> f64 {
        self.slots.next().copied().unwrap_or(ABSENT)
    }

    fn flag(&mut self) -> bool {
        self.slot() == TRUE
    }

    #[inline(always)]
    fn value(&mut self, value: &mut Raw<'a>) {
        *value = match self.slot() {
            ABSENT => return,
            number @ 0.0.. => Raw::Number(number),
            slot @ ..=TEXT => {
                let length = (TEXT - slot) as usize;
                let (text, rest) = if self.is_ascii {
                    self.texts.split_at(length)
                } else {
                    split_at_utf16(self.texts, length)
                };
                self.texts = rest;
                Raw::Text(text.into())
            }
            slot @ ..=FIRST_WORD => Raw::Text(self.words[(FIRST_WORD - slot) as u32 as usize].into()),
            FALSE => Raw::Bool(false),
            TRUE => Raw::Bool(true),
            _ => Raw::Other,
        }
    }

    fn fields<Field, const N: usize>(&mut self, fields: &mut RawFields<'a, Field, N>) {
        for value in &mut fields.values {
            self.value(value);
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
