//! Measures text as JavaScript does, so that a string in Pi and the same string in a log have one length.

/// Splits text after at most `units` UTF-16 code units, which is how JavaScript measures a string.
pub fn split_at_utf16(text: &str, units: usize) -> (&str, &str) {
    let limit = units.min(text.len());
    if text.as_bytes()[..limit].is_ascii() {
        return text.split_at(limit);
    }
    // No character has more units than bytes, so as many bytes as there are units left can be passed at once.
    let (mut end, mut left) = (0, units);
    while end < text.len() {
        let next = text.floor_char_boundary(end.saturating_add(left)).max(text.ceil_char_boundary(end + 1));
        let Some(less) = left.checked_sub(utf16_length(&text[end..next])) else { break };
        (end, left) = (next, less);
    }
    text.split_at(end)
}

/// The length of a text as JavaScript measures it.
pub fn utf16_length(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // Each character has one byte that is no continuation, and those of four bytes take two units. A block's
    // sum fits in a byte, which lets the compiler add up many bytes at once.
    let units = |&byte: &u8| u8::from(byte & 0xc0 != 0x80) + u8::from(byte >= 0xf0);
    text.as_bytes().chunks(96).map(|block| usize::from(block.iter().map(units).sum::<u8>())).sum()
}
