//! Cuts PowerShell into words and operators, in one pass. What stands in brackets stays inside its word.

use crate::classify::shell::syntax::Unreadable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// As written, with its quotes and brackets.
    Word(&'a str),
    /// `;`, a line break, `&&`, `||` or `|`.
    Separator(&'a str),
    /// `&`, which calls a program when it comes first and starts a job when it comes last.
    Ampersand,
    /// An arrow with its stream, such as `>`, `*>>` or `2>&1`.
    Redirect(&'a str),
}

type MakeToken = fn(&str) -> Token<'_>;

pub fn tokenize(mut rest: &str) -> Result<Vec<Token<'_>>, Unreadable> {
    let mut tokens = Vec::new();
    loop {
        let (length, token): (usize, Option<MakeToken>) = match rest.as_bytes() {
            [] => return Ok(tokens),
            [b' ' | b'\t' | b'\r', ..] => (1, None),
            [b'`', b'\n', ..] => (2, None),
            [b'`', b'\r', b'\n', ..] => (3, None),
            [b'#', ..] => (rest.find('\n').unwrap_or(rest.len()), None),
            [b'<', ..] | [b'@', b'"' | b'\'', ..] => return Err(Unreadable),
            [b'&', b'&', ..] | [b'|', b'|', ..] => (2, Some(|text| Token::Separator(text))),
            [b';' | b'\n' | b'|', ..] => (1, Some(|text| Token::Separator(text))),
            [b'&', ..] => (1, Some(|_| Token::Ampersand)),
            [b'1'..=b'6' | b'*', b'>', b'&', b'1', ..] => (4, Some(|text| Token::Redirect(text))),
            [b'1'..=b'6' | b'*', b'>', b'>', ..] => (3, Some(|text| Token::Redirect(text))),
            [b'1'..=b'6' | b'*', b'>', ..] | [b'>', b'>', ..] => (2, Some(|text| Token::Redirect(text))),
            [b'>', ..] => (1, Some(|text| Token::Redirect(text))),
            _ => (word_length(rest.as_bytes())?, Some(|text| Token::Word(text))),
        };
        let (text, after) = rest.split_at(length);
        tokens.extend(token.map(|token| token(text)));
        rest = after;
    }
}

fn word_length(text: &[u8]) -> Result<usize, Unreadable> {
    let (mut at, mut depth, mut quote) = (0, 0_usize, None);
    while let Some(&byte) = text.get(at) {
        match (quote, byte) {
            (None | Some(b'"'), b'`') => at += 1,
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(' | b'{') => depth += 1,
            (None, b')' | b'}') => depth = depth.checked_sub(1).ok_or(Unreadable)?,
            (None, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'>') if depth == 0 => break,
            (None, _) => {}
        }
        at += 1;
    }
    if depth == 0 && quote.is_none() && at <= text.len() { Ok(at) } else { Err(Unreadable) }
}

/// A word as bash would have it written, or `None` if it may run code.
pub fn bash_word(word: &str) -> Option<String> {
    let mut bash = String::from("'");
    let (mut letters, mut quote) = (word.chars().peekable(), None);
    while let Some(letter) = letters.next() {
        let literal = match (quote, letter) {
            // A quote is escaped by doubling it.
            (Some(open), _) if letter == open && letters.next_if_eq(&open).is_none() => {
                quote = None;
                continue;
            }
            (Some('\''), _) => letter,
            (None, '"' | '\'') => {
                quote = Some(letter);
                continue;
            }
            (_, '`') => letters.next()?,
            (None, '(' | '{') => return None,
            (_, '$') if letters.peek() == Some(&'(') => return None,
            (_, '$') if letters.peek().is_some_and(|next| next.is_ascii_alphabetic() || *next == '_') => {
                let is_in_name = |next: &char| next.is_ascii_alphanumeric() || matches!(next, '_' | ':');
                let name: String = std::iter::from_fn(|| letters.next_if(is_in_name)).collect();
                bash.push_str(&bash_variable(&name));
                letters.next_if_eq(&'\\').inspect(|_| bash.push('/'));
                continue;
            }
            // Outside quotes a backslash is part of a path. Inside them it may belong to a pattern.
            (None, '\\') => '/',
            _ => letter,
        };
        match literal {
            '\'' => bash.push_str(r"'\''"),
            _ => bash.push(literal),
        }
    }
    bash.push('\'');
    Some(bash)
}

/// The name under which bash would keep a variable. PowerShell's names ignore case.
pub fn variable_name(name: &str) -> String {
    let name = name.to_ascii_uppercase();
    name.strip_prefix("ENV:").unwrap_or(&name).replace(':', "_")
}

/// What stands for a variable inside single quotes.
fn bash_variable(name: &str) -> String {
    match &*variable_name(name) {
        "NULL" => "/dev/null".into(),
        "TEMP" | "TMP" => "/tmp".into(),
        "USERPROFILE" => "~".into(),
        name => format!("'\"${{{name}}}\"'"),
    }
}

/// Whether an expression only reads values: it calls no command or method, and assigns nothing.
pub fn is_plain_expression(text: &str) -> bool {
    let text = text.trim();
    let mut quote = None;
    text.starts_with(|first: char| matches!(first, '$' | '"' | '\'' | '!') || first.is_ascii_digit())
        && !text.contains("$(")
        && text.chars().all(|letter| {
            match (quote, letter) {
                (None | Some('"'), '`') => return false,
                (Some(open), _) if letter == open => quote = None,
                (None, '"' | '\'') => quote = Some(letter),
                (None, '(' | '{' | '=' | ';' | '|' | '&' | '>' | '\n' | '\r') => return false,
                _ => {}
            }
            true
        })
}
