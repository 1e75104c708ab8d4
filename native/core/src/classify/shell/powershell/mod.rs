//! Rewrites PowerShell's everyday forms as bash that does the same, so that one set of tables serves both.
//!
//! The bash is only ever classified. A statement that is not understood becomes an unknown program, which
//! mutates, and keeps its text so that two such statements are different work.

mod cmdlets;
mod syntax;

use self::syntax::{Token, bash_word, is_plain_expression, tokenize, variable_name};
use super::syntax::Unreadable;

const MAX_DEPTH: usize = 8;

pub fn as_bash(source: &str) -> Result<String, Unreadable> {
    script(source, 0)
}

fn script(source: &str, depth: usize) -> Result<String, Unreadable> {
    if depth == MAX_DEPTH {
        return Err(Unreadable);
    }
    let mut bash = String::new();
    let mut is_piped = false;
    for part in tokenize(source)?.split_inclusive(|token| matches!(token, Token::Separator(_))) {
        let (tokens, separator) = match part {
            [tokens @ .., Token::Separator(separator)] => (tokens, *separator),
            tokens => (tokens, ";"),
        };
        if tokens.is_empty() && matches!(separator, ";" | "\n") {
            continue;
        }
        bash.push_str(&stage(tokens, is_piped, depth)?);
        bash.push_str(separator);
        bash.push(' ');
        is_piped = separator == "|";
    }
    Ok(bash)
}

/// One command of a pipeline, with its redirects.
fn stage(tokens: &[Token], is_piped: bool, depth: usize) -> Result<String, Unreadable> {
    let is_called = tokens.first() == Some(&Token::Ampersand);
    let (mut words, mut redirects) = (Vec::new(), String::new());
    let mut tokens = tokens[usize::from(is_called)..].iter();
    while let Some(token) = tokens.next() {
        match *token {
            Token::Word(word) => words.push(word),
            Token::Redirect(arrow) if arrow.ends_with("&1") => redirects.push_str(" 2>&1"),
            Token::Redirect(arrow) => {
                let Some(Token::Word(target)) = tokens.next() else { return Err(Unreadable) };
                let target = bash_word(target).ok_or(Unreadable)?;
                redirects.extend([" ", arrow.trim_start_matches('*'), " ", &target]);
            }
            Token::Ampersand | Token::Separator(_) => return Err(Unreadable),
        }
    }
    let [first, args @ ..] = &words[..] else { return Err(Unreadable) };
    let command = if is_called {
        native(first, args)
    } else if first.eq_ignore_ascii_case("if") {
        conditional(args, depth)
    } else if first.starts_with('(') && args.is_empty() {
        group(first, depth)
    } else if first.starts_with(['$', '"', '\'']) {
        expression(&words.join(" "), depth)
    } else {
        cmdlets::as_bash(&first.to_ascii_lowercase(), args, is_piped).unwrap_or_else(|| native(first, args))
    };
    Ok(command.unwrap_or_else(|| format!("'?' {}", quoted(&words.join(" ")))) + &redirects)
}

/// A program that is no cmdlet. Windows finds it in any case, and wherever it is installed.
fn native(path: &str, args: &[&str]) -> Option<String> {
    let path = bash_word(path)?.replace('\\', "/");
    // A quote in the path would have lost its escape.
    if path.contains("'/''") {
        return None;
    }
    let program = match path.rsplit_once('/') {
        Some((directory, name)) if directory.contains(":/") && name.ends_with(".exe'") => format!("'{name}"),
        Some(_) => path,
        None if path.contains('$') => path,
        None => path.to_ascii_lowercase(),
    };
    // In bash this would be an assignment.
    if program.contains('=') { None } else { with_arguments(&program, args) }
}

fn with_arguments(program: &str, args: &[&str]) -> Option<String> {
    args.iter().try_fold(program.to_owned(), |command, word| Some(command + " " + &bash_word(word)?))
}

/// `if ($?) { … }`, which stands for `&&` before PowerShell 7, with or without an `else`.
fn conditional(args: &[&str], depth: usize) -> Option<String> {
    let block = |word: &str| script(word.strip_prefix('{')?.strip_suffix('}')?, depth + 1).ok();
    let (condition, then, otherwise) = match args {
        [condition, then] => (condition, then, String::new()),
        [condition, then, keyword, otherwise] if keyword.eq_ignore_ascii_case("else") => {
            (condition, then, format!("else {}", block(otherwise)?))
        }
        _ => return None,
    };
    let condition = script(condition.strip_prefix('(')?.strip_suffix(')')?, depth + 1).ok()?;
    Some(format!("if {condition} then {} {otherwise} fi", block(then)?))
}

/// `(command)`, of whose result a property or a range may be taken.
fn group(word: &str, depth: usize) -> Option<String> {
    let (inner, selection) = word[1..].rsplit_once(')')?;
    let only_selects =
        selection.chars().all(|letter| letter.is_ascii_alphanumeric() || ".[],-".contains(letter));
    let inner = script(inner, depth + 1).ok().filter(|_| only_selects)?;
    Some(format!("( {inner} ) | cut {}", quoted(selection)))
}

/// A value that is printed, or an assignment.
fn expression(text: &str, depth: usize) -> Option<String> {
    if is_plain_expression(text) {
        return Some(format!("echo {}", quoted(text)));
    }
    let (name, value) = text.strip_prefix('$')?.split_once('=')?;
    let (name, value) = (variable_name(name.trim_end()), value.trim_start());
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        None
    } else if is_plain_expression(value) {
        Some(format!("export {name}={}", bash_word(value)?))
    } else {
        Some(format!("{{ unset {name}; {} }}", script(value, depth + 1).ok()?))
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
