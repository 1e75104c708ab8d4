//! Tells "the same failure" although no two runs print quite the same.

use smallvec::SmallVec;

use crate::model::fingerprint::Digest;

/// What stands before a name or a number that is new on every run.
#[rustfmt::skip]
const BEFORE_AN_ID: &[&str] = &[
    "/tmp/", "/T/", r"\Temp\", "pid ", "pid=", "pid: ", "PID ", "(node:", "0x", "seed ", "seed=", "seed: ",
    // Rust gives a thread's id after its name.
    "' (",
];

/// A digest of a failure's text without its durations, timestamps, random ids and temporary files. Counts stay in.
pub(super) fn digest(text: &str, saved_output_prefix: &str) -> Digest {
    let is_in_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    let (bytes, mut kept) = (text.as_bytes(), SmallVec::<[&[u8]; 32]>::new());
    let marks = BEFORE_AN_ID.iter().chain([&saved_output_prefix]).filter(|&&mark| text.contains(mark));
    let marks: SmallVec<[_; 4]> = marks.map(|mark| mark.as_bytes()).collect();
    let (mut from, mut at) = (0, 0);
    while let Some(start) = bytes[at..].iter().position(is_in_a_word).map(|offset| at + offset) {
        at = bytes[start..].iter().position(|byte| !is_in_a_word(byte)).map_or(bytes.len(), |it| start + it);
        let (before, word) = (&bytes[..start], &bytes[start..at]);
        if is_random(word) || marks.iter().any(|mark| before.ends_with(mark) || word.starts_with(mark)) {
            keep_without_times(&bytes[from..start], &mut kept);
            from = at;
        }
    }
    keep_without_times(&bytes[from..], &mut kept);
    Digest::of(kept)
}

/// A name has a digit or two, as in `sha256sum` or `TS2307`. An id is hexadecimal, a long number, or a jumble.
fn is_random(word: &[u8]) -> bool {
    let is_jumble = |part: &[u8]| {
        let changes =
            |test: fn(&u8) -> bool| part.windows(2).filter(|it| test(&it[0]) != test(&it[1])).count();
        let has_digit = part.iter().any(u8::is_ascii_digit);
        (has_digit && part.iter().all(u8::is_ascii_hexdigit))
            || changes(u8::is_ascii_digit) >= 3
            || (has_digit && 5 * changes(u8::is_ascii_uppercase) >= 2 * part.len())
            || part.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).any(|run| run.len() >= 6)
    };
    word.len() >= 6 && word.split(|byte| b"-_".contains(byte)).any(|part| part.len() >= 6 && is_jumble(part))
}

fn keep_without_times<'a>(bytes: &'a [u8], kept: &mut SmallVec<[&'a [u8]; 32]>) {
    let (mut from, mut at) = (0, 0);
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

/// Of `8`, `8.91` or `2026-03-01T10_00_00`.
fn number_length(bytes: &[u8]) -> usize {
    let joins =
        |at: usize| b".:-_T".contains(&bytes[at]) && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
    (0..bytes.len()).find(|&at| !bytes[at].is_ascii_digit() && !joins(at)).unwrap_or(bytes.len())
}

fn starts_with_unit(bytes: &[u8]) -> bool {
    let word = bytes.strip_prefix(b" ").unwrap_or(bytes).split(|byte| !byte.is_ascii_alphabetic()).next();
    matches!(word, Some(b"s" | b"ms" | b"sec" | b"secs" | b"seconds"))
}

#[test]
fn what_differs() {
    let is_same = |text: &str, a, b| {
        let [a, b] = [a, b].map(|part| digest(&text.replace('*', part), "pi-bash-"));
        a == b
    };
    for (text, a, b) in [
        ("403 (request *)", "9b2f1c7e-4a1d-4c3b-8e2a-7f6d5c4b3a21", "0d4e6a11-77b0-42f9-a3c5-19e8b2d0c6f4"),
        ("request_id: req_*", "011CTx8kPq2ZmW", "4hGt9LqBn37xYe"),
        ("cannot open /tmp/*/out", "tmpwqzkfr", "tmpbhxnac"),
        ("(node:*) Error", "2630", "2712"),
        ("at 0x*", "7ffd", "5a1c"),
        ("Randomized with seed *", "40123", "5187"),
        ("thread 'a' (*) panicked", "40123", "40188"),
        ("Finished in * seconds", "3", "4"),
        ("trace *", "48211907", "5530128"),
        ("Full output: /var/pi-bash-*.log", "abcdef", "fedcba"),
        ("failed in *s", "1.52", "12.007"),
        ("failed after * ms", "980", "1003"),
    ] {
        assert!(is_same(text, a, b), "{text}");
    }
    for (text, a, b) in [
        ("* failed", "3", "2"),
        ("error *", "TS2307", "TS2345"),
        ("FAIL *", "test_case_1", "test_case_2"),
        ("no such function *", "sha256sum", "sha512sum"),
        ("HTTP *", "403", "404"),
    ] {
        assert!(!is_same(text, a, b), "{text}");
    }
}
