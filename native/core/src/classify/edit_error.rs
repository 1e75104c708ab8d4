//! Reads the error of an edit or a write in words that no agent's table has. Extensions bring edit tools of their
//! own, and guards reword the agent's errors, but all of them have only a few things to say.

use crate::classify::input::split_at_utf16;
use crate::model::vocabulary::Failure::{self, *};

/// The cause comes first. What follows may quote the file, and so hold any words.
const OPENING_CHARS: usize = 300;

/// The names of what an edit looks for. A guard speaks of tests, rules and code, and seldom of these.
#[rustfmt::skip]
const SOUGHT: &[&str] = &[
    "oldtext", "old text", "old string", "oldstring", "old str", "exact text", "the text", "text to replace",
    "string to replace", "search text", "search string", "search block", "target text", "edit target",
    "expected lines", "context lines", "close enough match", "exact match", "anchor", "hunk", "hash", "edits[",
];
#[rustfmt::skip]
const MISSED: &[&str] = &[
    "not found", "not be found", "not find", "n't find", "n't found", "failed to find", "unable to find", "no match",
    "not match", "n't match", "mismatch", "no longer", "not appear", "not present", "not locate", "must match",
    "stale", "not apply", "not from this session",
];
#[rustfmt::skip]
const AMBIGUOUS: &[&str] = &[
    "occurrences", "not unique", "be unique", "ambiguous", "more than once", "multiple matches", "multiple times",
    "multiple locations", "matches of",
];
const PARTS_OF_AN_EDIT: &[&str] = &[
    "patch",
    "hunk",
    "anchor",
    "line reference",
    "line range",
    "argument",
    "oldtext",
    "newtext",
    "edits",
    " op",
];
#[rustfmt::skip]
const MALFORMED: &[&str] = &[
    "invalid ", "malformed", "failed to parse", "could not parse", "unrecognized", "unknown op", "is required",
    "missing required", "overlap", "out of range",
];
const ANY: &[&str] = &[""];

/// A sentence has the cause if it holds a phrase of both lists. The first row that fits any sentence holds.
#[rustfmt::skip]
const CAUSES: &[(&[&str], &[&str], Failure)] = &[
    // The change was made, and a check that ran afterwards has turned its result into an error.
    (ANY, &["successfully replaced", "successfully wrote", "updated successfully", "edit was applied"], Other),
    (ANY, &["no changes made", "no changes being made", "no changes to make", "identical content"], NoChange),
    (&["read"], &["changed since", "modified since", "changed between"], FileChanged),
    (&["file", "edit"], &["not been read", "not yet read", "not read yet", "without read", "must read the file"], FileNotRead),
    (SOUGHT, AMBIGUOUS, TextNotUnique),
    (&["found "], &["occurrences", "multiple matches"], TextNotUnique),
    (SOUGHT, MISSED, TextNotFound),
    (&["line "], &["does not exist"], TextNotFound),
    (PARTS_OF_AN_EDIT, MALFORMED, InvalidInput),
    (ANY, &["enoent", "no such file", "file not found"], PathMissing),
    (ANY, &[
        "eacces", "eperm", "eisdir", "enotdir", "erofs", "enospc", "ebusy", "eexist", "emfile", "enametoolong",
        "os error", "[errno", "is a directory", "read-only file system", "no space left", "cannot read propert",
        "is not a function", "is not iterable", "undefined is not", "internal error",
    ], Other),
];

/// The cause, if the words are those of a tool that could not make the change, or of the system.
pub(super) fn cause(text: &str) -> Option<Failure> {
    let opening = split_at_utf16(text, OPENING_CHARS).0.to_lowercase().replace('_', " ");
    let sentences: Vec<_> = opening.lines().flat_map(|line| line.split(". ")).collect();
    let has = |sentence: &str, phrases: &[&str]| phrases.iter().any(|phrase| sentence.contains(phrase));
    let fits = |these, those| sentences.iter().any(|it| has(it, these) && has(it, those));
    CAUSES.iter().find(|(these, those, _)| fits(these, those)).map(|row| row.2)
}

#[test]
fn wordings() {
    for (text, expected) in [
        ("Edit rejected: 1 anchor does not match the current file.", Some(TextNotFound)),
        ("[E_STALE_ANCHOR] Use the lines below.", Some(TextNotFound)),
        ("BLOCKED: oldText was not found in a.ts. Did you mean line 4?", Some(TextNotFound)),
        ("Sorry, I couldn't find the text that you want replaced", Some(TextNotFound)),
        ("Line 90 does not exist (the file has 20 lines)", Some(TextNotFound)),
        ("2 lines have changed since the last read. The edit was NOT applied.", Some(FileChanged)),
        ("BLOCKED: edit without read", Some(FileNotRead)),
        ("old_string appears more than once", Some(TextNotUnique)),
        ("Invalid line reference \"12\"", Some(InvalidInput)),
        ("Edits to a.ts resulted in no changes being made.", Some(NoChange)),
        ("EACCES: permission denied, open 'a.ts'", Some(Other)),
        ("Successfully replaced 1 block(s) in a.ts.\n\nLint: 2 problems", Some(Other)),
        ("No test was found for this change. Write one that fails first.", None),
        ("This implementation does not match the failing test.", None),
        ("Invalid commit scope: this folder is frozen.", None),
        ("Permission denied by the project's policy", None),
        ("Read CONTRIBUTING.md before you change the API.", None),
    ] {
        assert_eq!(cause(text), expected, "{text}");
    }
}
