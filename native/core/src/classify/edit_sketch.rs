//! Tells whether an edit replaces what an earlier one wrote, without keeping the text of either.

use super::input::Value;

const WORDS: usize = 32;
const OLD_KEYS: &[&str] = &["oldText", "old_text", "oldString", "old_string", "old_str"];
const NEW_KEYS: &[&str] = &["newText", "new_text", "newString", "new_string", "new_str"];

/// The words, and the runs of three words, that an edit takes out and puts in. A collision can only make two edits seem related.
#[derive(Clone, Debug)]
pub struct EditSketch {
    removed: Bits,
    added: Bits,
}

type Bits = [u64; WORDS];

/// The text before or after an edit.
#[derive(Default)]
struct Side {
    bits: Bits,
    last_words: [u64; 2],
}

impl EditSketch {
    /// There is none if the input has no old text, as when it names lines by number.
    pub(super) fn of(input: &Value<'_>) -> Option<Box<Self>> {
        let (mut old, mut new) = (Side::default(), Side::default());
        let edits = match input.field("edits") {
            Some(Value::List(edits)) => &edits[..],
            _ => std::slice::from_ref(input),
        };
        for edit in edits {
            (old.last_words, new.last_words) = Default::default();
            old.add(text_of(edit, OLD_KEYS));
            new.add(text_of(edit, NEW_KEYS));
        }
        for line in text_of(input, &["patch"]).lines() {
            old.add(line.strip_prefix(['-', ' ']).unwrap_or_default());
            new.add(line.strip_prefix(['+', ' ']).unwrap_or_default());
        }
        let only_in = |a: &Side, b: &Side| std::array::from_fn(|at| a.bits[at] & !b.bits[at]);
        (old.bits != [0; WORDS])
            .then(|| Box::new(Self { removed: only_in(&old, &new), added: only_in(&new, &old) }))
    }

    /// Whether half or more of what it takes out is what `earlier` put in.
    pub fn revises(&self, earlier: &Self) -> bool {
        let all: u32 = self.removed.iter().map(|bits| bits.count_ones()).sum();
        let shared: u32 = self.removed.iter().zip(earlier.added).map(|(a, b)| (a & b).count_ones()).sum();
        shared > 0 && 2 * shared >= all
    }
}

impl Side {
    /// The hash has no key, so that a task gets the same findings in every process.
    fn add(&mut self, text: &str) {
        let mix = |hash: u64, value: u64| (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let join = |word: u64, byte: u8| word.rotate_left(7) ^ u64::from(byte);
        for word in text.split_ascii_whitespace() {
            let ([first, second], third) = (self.last_words, mix(1, word.bytes().fold(0, join)));
            // The word counts by itself too, since an edit may quote no more than one.
            let run = if first == 0 { third } else { mix(mix(first, second), third) };
            for hash in [third, run] {
                let bit = (hash >> 40) as usize % (WORDS * 64);
                self.bits[bit / 64] |= 1 << (bit % 64);
            }
            self.last_words = [second, third];
        }
    }
}

fn text_of<'a>(edit: &'a Value<'_>, keys: &[&str]) -> &'a str {
    match keys.iter().find_map(|key| edit.field(key)) {
        Some(Value::Text(text) | Value::CutText(text)) => text,
        _ => "",
    }
}
