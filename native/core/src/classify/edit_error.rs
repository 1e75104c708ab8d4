//! Reads the error of an edit or a write in words that no agent's table has. Extensions bring edit tools of their
//! own, and guards reword the agent's errors, but all of them have only a few things to say.

use crate::json::utf16::split_at_utf16;
use crate::model::vocabulary::Failure::{self, *};

/// The cause comes first. What follows may quote the file, and so hold any words.
const OPENING_CHARS: usize = 300;

/// The names that only edit tools have for what an edit looks for.
#[rustfmt::skip]
const OLD_TEXT: &[&str] = &[
    "oldtext", "old text", "old string", "oldstring", "old str", "old content", "exact text", " to replace",
    "search text", "search string", "search block", "target text", "edit target", "expected lines", "context lines",
    "close enough match", "hunk", "edits[",
];
/// Its everyday names, which a guard may use of something else.
#[rustfmt::skip]
const SOUGHT: &[&str] = &[
    "text", "string", "snippet", "pattern", "target", "search", "content", "anchor", "hash", "a match", "exact match",
    "closest match", "no match",
];
#[rustfmt::skip]
const MISSED: &[&str] = &[
    "not found", "not be found", "not find", "n't find", "n't found", "failed to find", "unable to find", "no match",
    " 0 matches", "not match", "n't match", "mismatch", "no longer", "not appear", "not present", "not locate",
    "n't locate", "must match", "stale", "not apply", "not exist in", "n't exist in", "not from this session",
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
type Causes = &'static [(&'static [&'static str], &'static [&'static str], Failure)];

/// These hold whatever else the error speaks of.
#[rustfmt::skip]
const CERTAIN: Causes = &[
    // The change was made, and a check that ran afterwards has turned its result into an error.
    (ANY, &["successfully replaced", "successfully wrote", "updated successfully", "edit was applied"], Other),
    (&["read"], &["changed since", "modified since", "changed between"], FileChanged),
    (OLD_TEXT, AMBIGUOUS, TextNotUnique),
    (OLD_TEXT, MISSED, TextNotFound),
];

/// These hold only until the error turns to the project's rules.
#[rustfmt::skip]
const LIKELY: Causes = &[
    (ANY, &["no changes being made", "no changes to make", "identical content"], NoChange),
    (&["file", "edit"], &["not been read", "not yet read", "not read yet", "without read", "must read the file"], FileNotRead),
    (SOUGHT, AMBIGUOUS, TextNotUnique),
    (&["found "], &["occurrences", "multiple matches"], TextNotUnique),
    (ANY, &["enoent", "no such file", "file not found"], PathMissing),
    (SOUGHT, MISSED, TextNotFound),
    (&["line "], &["does not exist"], TextNotFound),
    (PARTS_OF_AN_EDIT, MALFORMED, InvalidInput),
    (ANY, &[
        "eacces", "eperm", "eisdir", "enotdir", "erofs", "enospc", "ebusy", "eexist", "emfile", "enametoolong",
        "os error", "[errno", "is a directory", "read-only file system", "no space left", "cannot read propert",
        "is not a function", "is not iterable", "undefined is not", "internal error",
    ], Other),
];

/// What a guard speaks of, and a tool that could not make a change does not.
#[rustfmt::skip]
const RULES: &[&str] = &[
    "test", "tests", "tdd", "style", "policy", "rule", "rules", "convention", "conventions", "lint", "linter",
    "comment", "comments", "docstring", "plan", "approval", "approved", "banned", "forbidden", "prohibited",
    "disallowed", "deprecated", "protected", "frozen", "violation", "violates", "secret",
    "secrets", "hardcoded",
];
/// A tool's report of a change begins with one of these, and goes on with a file or a count.
const REPORTS: &[&str] = &["edited", "applied", "updated", "wrote", "replaced", "created", "patched"];

/// The cause, if the words are those of a tool that could not make the change, or of the system.
pub(super) fn cause(text: &str) -> Option<Failure> {
    let opening = split_at_utf16(text, OPENING_CHARS).0.to_lowercase();
    if let Some((verb, rest)) = opening.split_once(' ')
        && REPORTS.contains(&verb)
        && rest.split_whitespace().next().is_some_and(|it| is_a_path(it) || it.parse::<u32>().is_ok())
    {
        return Some(Other);
    }
    let sentences = || opening.lines().flat_map(|line| line.split(". "));
    let before_rules = sentences().take_while(|it| !speaks_of_rules(it)).count();
    let sentences: Vec<_> = sentences().map(|it| it.replace('_', " ")).collect();
    // A guard often ends by saying that it made no changes, where a tool begins with that.
    let changed_nothing = before_rules > 0 && sentences[0].contains("no changes made");
    first_fit(CERTAIN, &sentences)
        .or(changed_nothing.then_some(NoChange))
        .or_else(|| first_fit(LIKELY, &sentences[..before_rules]))
}

/// Whether a change succeeded, but a check that an extension ran on it has added complaints to its result.
pub(super) fn has_complaints(text: &str) -> bool {
    let remarks = text.strip_prefix("Successfully ").and_then(|rest| rest.split_once('\n'));
    remarks.is_some_and(|(_, remarks)| {
        let opening = split_at_utf16(remarks, OPENING_CHARS).0.to_lowercase();
        let words: Vec<_> = ["", ""].into_iter().chain(opening.split_whitespace()).collect();
        words.windows(3).any(|words| {
            ["error", "warning", "problem", "issue"].iter().any(|it| words[2].starts_with(it))
                && !words[..2].iter().any(|word| matches!(*word, "no" | "0"))
        })
    })
}

fn first_fit(causes: Causes, sentences: &[String]) -> Option<Failure> {
    let has = |sentence: &str, phrases: &[&str]| phrases.iter().any(|phrase| sentence.contains(phrase));
    // One search of all the sentences rules out most rows, and is far quicker than a search of each.
    let all = sentences.join("\n");
    let fits = |(these, those, _): &&(&[&str], &[&str], _)| {
        has(&all, those) && sentences.iter().any(|it| has(it, these) && has(it, those))
    };
    causes.iter().find(fits).map(|row| row.2)
}

/// A file's name says nothing, though it may well hold `test` or `style`.
fn speaks_of_rules(sentence: &str) -> bool {
    let mut words =
        sentence.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
    sentence.contains("your change") || words.any(|word| RULES.contains(&word))
}

fn is_a_path(word: &str) -> bool {
    word.trim_end_matches('.').contains(['.', '/', '\\'])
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
        ("Edited a.ts (+3 -1)\n\nLSP: type mismatch", Some(Other)),
        ("Applied 1 edit to a.ts\nerror TS2304: Cannot find name x", Some(Other)),
        ("Edit failed: could not locate the snippet in a.ts", Some(TextNotFound)),
        ("Text not found in tests/style.test.ts", Some(TextNotFound)),
        ("No match found in a.ts. It now reads:\n// a comment on the test", Some(TextNotFound)),
        ("Failed to apply patch: context mismatch at line 3", Some(TextNotFound)),
        ("Style check passed, but oldText was not found", Some(TextNotFound)),
        ("No changes made: the two texts are the same", Some(NoChange)),
        ("Updated code needs a reviewer.", None),
        ("Test file not found for a.ts. Write it first.", None),
        ("The text of a comment must match the house style.", None),
        ("Found 3 occurrences of console.log in your change.", None),
        ("A docstring is required for every argument.", None),
        ("Lint errors, so nothing was written:\na.ts:3 'x' is not a function", None),
        ("Use the logger here. No changes made.", None),
        ("No test was found for this change. Write one that fails first.", None),
        ("This implementation does not match the failing test.", None),
        ("Invalid commit scope: this folder is frozen.", None),
        ("Permission denied by the project's policy", None),
        ("Read CONTRIBUTING.md before you change the API.", None),
    ] {
        assert_eq!(cause(text), expected, "{text}");
    }
}

#[test]
fn complaints() {
    let after = |remarks| has_complaints(&format!("Successfully replaced 1 block(s) in error.ts.{remarks}"));
    assert!(after("\n\na.ts:3:1 error TS2304: Cannot find name 'x'"));
    assert!(after("\nLint: 2 problems"));
    assert!(!after(""));
    assert!(!after("\nFormatted. No type errors."));
    assert!(!after("\n0 errors, 0 warnings"));
}
