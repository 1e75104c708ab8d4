//! Tells "the same failure" although no two runs print quite the same.

use smallvec::SmallVec;

use crate::model::fingerprint::Digest;

/// A digest of a failure's text without its durations, timestamps and temporary file. Counts stay in.
pub(super) fn digest(text: &str, saved_output_prefix: &str) -> Digest {
    let (before, after) = text.split_once(saved_output_prefix).unwrap_or((text, ""));
    let mut kept = SmallVec::<[&[u8]; 32]>::new();
    for part in [before, after.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric())] {
        let (bytes, mut from, mut at) = (part.as_bytes(), 0, 0);
        while let Some(start) = bytes[at..].iter().position(u8::is_ascii_digit).map(|offset| at + offset) {
            at = start + number_length(&bytes[start..]);
            let is_compound = !bytes[start..at].iter().all(u8::is_ascii_digit);
            if is_compound || starts_with_unit(&bytes[at..]) {
                kept.push(&bytes[from..start]);
                from = at;
            }
        }
        kept.push(&bytes[from..]);
    }
    Digest::of(kept)
}

/// Of `8`, `8.91` or `2026-03-01T10_00_00`.
fn number_length(bytes: &[u8]) -> usize {
    let joins =
        |at: usize| b".:-_T".contains(&bytes[at]) && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
    (0..bytes.len()).find(|&at| !bytes[at].is_ascii_digit() && !joins(at)).unwrap_or(bytes.len())
}

fn starts_with_unit(bytes: &[u8]) -> bool {
    let word = bytes.strip_prefix(b" ").unwrap_or(bytes).split(|byte| !byte.is_ascii_alphabetic()).next();
    matches!(word, Some(b"s" | b"ms"))
}
