//! Copies JavaScript's strings. Each event brings several, so this is a measurable part of recording a task.

use std::mem::MaybeUninit;

use neon::prelude::*;
use neon::sys::bindings::get_value_string_utf16;

/// Enough for a call's id or a tool's name, and for most inputs.
const STACK_UNITS: usize = 2_048;

/// A string that has not been copied yet.
pub type Text<'cx> = Handle<'cx, JsString>;

/// Lends a string's UTF-16 units. Neon's own way asks for the length first, and then allocates.
pub fn with_utf16<'cx, T>(
    cx: &mut FunctionContext<'cx>,
    string: Text<'_>,
    using: impl FnOnce(&mut FunctionContext<'cx>, &[u16]) -> T,
) -> T {
    let mut room = [MaybeUninit::<u16>::uninit(); STACK_UNITS];
    let (start, mut length) = (room.as_mut_ptr().cast::<u16>(), 0);
    // SAFETY: Node writes at most `STACK_UNITS` units, of which the last is a zero, and says how many came before
    // that. If it fails, the length stays 0.
    let copied = unsafe {
        let _ = get_value_string_utf16(cx.to_raw(), string.to_raw(), start, STACK_UNITS, &mut length);
        std::slice::from_raw_parts(start, length)
    };
    if length < STACK_UNITS - 1 {
        return using(cx, copied);
    }
    let whole = string.to_utf16(cx);
    using(cx, &whole)
}

/// A string as UTF-8, with U+FFFD for each lone surrogate. V8 copies UTF-16 several times faster than it encodes.
pub fn to_utf8(cx: &mut FunctionContext<'_>, string: Text<'_>) -> String {
    with_utf16(cx, string, |_, units| encode(units))
}

fn encode(units: &[u16]) -> String {
    if units.iter().fold(0, |bits, unit| bits | unit) < 0x80 {
        return String::from_utf8(units.iter().map(|&unit| unit as u8).collect()).expect("ASCII is UTF-8");
    }
    let mut text = "\0".repeat(3 * units.len());
    let length = encoding_rs::mem::convert_utf16_to_str(units, &mut text);
    text.truncate(length);
    text.shrink_to_fit();
    text
}
