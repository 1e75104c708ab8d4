//! How many times a `for` loop runs, when its header says so.

use crate::classify::shell::syntax::{Shape, Word};

/// The number of words that one item of `for x in …` becomes.
pub fn of_item(word: &Word) -> Option<u64> {
    let between = |open, close| word.source.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    if let Some(arguments) = between("$(seq ", ')').or_else(|| between("`seq ", '`')) {
        match numbers(arguments.split_whitespace())?[..] {
            [last] => steps(1, last, 1),
            [first, last] => steps(first, last, 1),
            [first, step, last] => steps(first, last, step),
            _ => None,
        }
    } else if let Some(range) = between("{", '}') {
        match numbers(range.split(".."))?[..] {
            [from, to] => steps(from.min(to), from.max(to), 1),
            [from, to, step] => steps(from.min(to), from.max(to), step),
            _ => None,
        }
    } else {
        (word.shape != Shape::Expanding && !word.source.contains(['*', '?', '{'])).then_some(1)
    }
}

/// The rounds of `((i = 0; i < 5; i++))`.
pub fn of_arithmetic(header: &str) -> Option<u64> {
    let mut clauses = header.trim_matches(['(', ')']).split(';');
    let first = clauses.next()?.split_once('=')?.1.trim().parse().ok()?;
    let limit = clauses.next()?.split_once('<')?.1;
    let last = match limit.strip_prefix('=') {
        Some(last) => last.trim().parse().ok()?,
        None => limit.trim().parse::<u64>().ok()?.checked_sub(1)?,
    };
    steps(first, last, 1).filter(|_| clauses.next().is_some_and(|step| step.contains("++")))
}

fn numbers<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Vec<u64>> {
    texts.map(|text| text.parse().ok()).collect()
}

fn steps(first: u64, last: u64, step: u64) -> Option<u64> {
    last.checked_sub(first)?.checked_div(step)?.checked_add(1)
}
