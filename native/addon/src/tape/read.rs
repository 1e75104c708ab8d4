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
    let trace = tape.flag().then(|| RawTrace {
        header: tape.fields(),
        injected_rule_ids: tape.list(Tape::value),
        detector_sets: tape.list(Tape::value),
        calls: tape.list(Tape::fields),
        findings: tape
            .list(|tape| RawFinding { fields: tape.fields(), call_sequences: tape.list(Tape::value) }),
    });
    Ok(using(trace.as_ref()))
}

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
    fn value(&mut self) -> Raw<'a> {
        match self.slot() {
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
            ABSENT => Raw::Absent,
            FALSE => Raw::Bool(false),
            TRUE => Raw::Bool(true),
            _ => Raw::Other,
        }
    }

    fn fields<Field, const N: usize>(&mut self) -> RawFields<'a, Field, N> {
        RawFields::new(std::array::from_fn(|_| self.value()), self.flag())
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> RawList<T> {
        match self.slot() {
            length @ 0.0.. => RawList::Items {
                was_cut: self.flag(),
                items: (0..length as usize).map(|_| item(self)).collect(),
            },
            ABSENT => RawList::Absent,
            _ => RawList::NotAList,
        }
    }
}
