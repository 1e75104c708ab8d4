//! Everything inside a word: quotes, escapes, variables and substitutions.

use std::borrow::Cow;

use super::lexer::{Lexer, Until};
use super::{Operator, PROJECT_ROOT, Shape, Token, UNKNOWN, Unreadable, VARIABLE, Word, name_length};

/// The bytes that end a run of ordinary characters in a word.
const IS_SPECIAL: [bool; 256] = {
    let mut table = [false; 256];
    let mut special = b" \t\r\n;&|<>()'\"\\$`".as_slice();
    while let [byte, rest @ ..] = special {
        table[*byte as usize] = true;
        special = rest;
    }
    table
};

/// A word's text, borrowed for as long as it is one piece of the source.
#[derive(Default)]
struct Text<'a> {
    text: Cow<'a, str>,
    expands: bool,
}

impl<'a> Text<'a> {
    fn push(&mut self, piece: &'a str) {
        if self.text.is_empty() {
            self.text = piece.into();
        } else if !piece.is_empty() {
            self.text.to_mut().push_str(piece);
        }
    }

    fn push_unknown(&mut self) {
        self.text.to_mut().push(UNKNOWN);
        self.expands = true;
    }

    fn push_variable(&mut self, name: &str) {
        let text = self.text.to_mut();
        text.push(VARIABLE);
        text.push_str(name);
        text.push(VARIABLE);
        self.expands = true;
    }
}

impl<'a> Lexer<'a> {
    pub fn word(&mut self) -> Result<Word<'a>, Unreadable> {
        let start = self.rest;
        let plain = self.ordinary_run();
        if !matches!(self.rest.as_bytes(), [b'\'' | b'"' | b'\\' | b'$' | b'`' | b'(', ..]) {
            return Ok(Word { source: plain, text: plain.into(), shape: Shape::Plain });
        }
        let mut text = Text { text: plain.into(), expands: false };
        loop {
            match self.rest.as_bytes() {
                [b'\'', ..] => text.push(self.enclosed(b'\'', false)?),
                [b'"', ..] => self.double_quoted(&mut text)?,
                [b'\\', ..] => text.push(self.escaped()),
                [b'$', b'\'', ..] => self.ansi_quoted(&mut text)?,
                [b'$' | b'`', ..] => self.expansion(&mut text)?,
                // An array's items or an extended glob.
                [b'(', ..] if text.text.ends_with(['=', '!', '@', '?', '+', '*']) => {
                    self.bracketed(b'(', b')')?;
                    text.push_unknown();
                }
                _ => break,
            }
            text.push(self.ordinary_run());
        }
        let source = self.since(start);
        let shape = match text.expands {
            true => Shape::Expanding,
            false if source == plain => Shape::Plain,
            false => Shape::Quoted,
        };
        Ok(Word { source, text: text.text, shape })
    }

    /// `<(…)` or `>(…)`, which the command sees as a descriptor's path.
    pub fn process_substitution(&mut self) -> Result<(), Unreadable> {
        let start = self.rest;
        self.substitution()?;
        let word = Word { source: self.since(start), text: "/dev/fd/63".into(), shape: Shape::Expanding };
        self.tokens.push(Token::Word(word));
        Ok(())
    }

    /// `((…))`, with its parentheses.
    pub fn arithmetic(&mut self) -> Result<&'a str, Unreadable> {
        let start = self.rest;
        self.take(1);
        self.bracketed(b'(', b')')?;
        self.rest = self.rest.strip_prefix(')').ok_or(Unreadable)?;
        Ok(self.since(start))
    }

    /// Reads a heredoc's body, where quotes mean nothing.
    pub fn substitutions_only(&mut self) -> Result<(), Unreadable> {
        while let Some(at) = memchr::memchr3(b'\\', b'$', b'`', self.rest.as_bytes()) {
            self.take(at);
            if self.rest.starts_with('\\') {
                self.escaped();
            } else {
                self.expansion(&mut Text::default())?;
            }
        }
        Ok(())
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    fn run_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stops).unwrap_or(self.rest.len()))
    }

    fn ordinary_run(&mut self) -> &'a str {
        self.run_until(|byte| IS_SPECIAL[usize::from(byte)])
    }

    fn escaped(&mut self) -> &'a str {
        self.take(1);
        let escaped = self.take(self.rest.chars().next().map_or(0, char::len_utf8));
        if escaped == "\n" { "" } else { escaped }
    }

    /// The text between the quote that comes next and its partner.
    fn enclosed(&mut self, quote: u8, has_escapes: bool) -> Result<&'a str, Unreadable> {
        let mut at = 1;
        loop {
            match *self.rest.as_bytes().get(at).ok_or(Unreadable)? {
                byte if byte == quote => return Ok(&self.take(at + 1)[1..at]),
                b'\\' if has_escapes => at += 2,
                _ => at += 1,
            }
        }
    }

    fn ansi_quoted(&mut self, text: &mut Text<'a>) -> Result<(), Unreadable> {
        self.take(1);
        let inner = self.enclosed(b'\'', true)?;
        text.text.to_mut().push_str(&inner.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"));
        Ok(())
    }

    fn double_quoted(&mut self, text: &mut Text<'a>) -> Result<(), Unreadable> {
        self.take(1);
        loop {
            let start = self.rest;
            self.skip_literal_text();
            text.push(self.since(start));
            match self.rest.as_bytes() {
                [] => return Err(Unreadable),
                [b'"', ..] => break,
                [b'\\', ..] => text.push(self.escaped()),
                _ => self.expansion(text)?,
            }
        }
        self.take(1);
        Ok(())
    }

    /// Inside double quotes most backslashes are literal, as in `"a\|b"`.
    fn skip_literal_text(&mut self) {
        loop {
            self.run_until(|byte| matches!(byte, b'"' | b'\\' | b'$' | b'`'));
            match self.rest.as_bytes() {
                [b'\\', next, ..] if !matches!(next, b'"' | b'\\' | b'$' | b'`' | b'\n') => self.take(1),
                _ => return,
            };
        }
    }

    /// What starts with `$` or a backtick.
    fn expansion(&mut self, text: &mut Text<'a>) -> Result<(), Unreadable> {
        let start = self.rest;
        match self.rest.as_bytes() {
            [b'`', ..] => {
                let inner = self.enclosed(b'`', true)?;
                if inner.contains("\\`") {
                    return Err(Unreadable);
                }
                self.tokens.push(Token::Operator(Operator::OpenSubstitution));
                self.detour(inner, |lexer| lexer.commands(Until::End))?;
                self.tokens.push(Token::Operator(Operator::CloseSubstitution));
            }
            [_, b'(', b'(', ..] => {
                self.take(1);
                self.arithmetic()?;
            }
            [_, b'(', ..] => self.substitution()?,
            [_, b'{', ..] => {
                self.take(1);
                self.bracketed(b'{', b'}')?;
            }
            [_, b'?' | b'!' | b'$' | b'#' | b'@' | b'*' | b'-', ..] => self.rest = &self.rest[2..],
            _ => self.rest = &self.rest[1 + name_length(&self.rest[1..])..],
        }
        match self.since(start) {
            "$" => text.push("$"),
            "$(pwd)" | "`pwd`" => text.push_variable("PWD"),
            "$(git rev-parse --show-toplevel)" => text.push_variable(PROJECT_ROOT),
            // How Go projects say "every package but a few".
            source if source.starts_with("$(go list ./...") => text.push("./..."),
            source => match source[1..].trim_matches(['{', '}']) {
                name if name_length(name) == name.len() => text.push_variable(name),
                _ => text.push_unknown(),
            },
        }
        Ok(())
    }

    /// The commands after a two-byte opener, up to their `)`.
    fn substitution(&mut self) -> Result<(), Unreadable> {
        self.take(2);
        self.tokens.push(Token::Operator(Operator::OpenSubstitution));
        self.nested(|lexer| lexer.commands(Until::ClosingParenthesis))?;
        self.tokens.push(Token::Operator(Operator::CloseSubstitution));
        Ok(())
    }

    /// Skips from a bracket to its partner, keeping only the substitutions between them.
    fn bracketed(&mut self, open: u8, close: u8) -> Result<(), Unreadable> {
        self.nested(|lexer| {
            let mut depth = 0_usize;
            loop {
                lexer.run_until(|byte| byte == open || byte == close || b"'\"\\$`".contains(&byte));
                match *lexer.rest.as_bytes().first().ok_or(Unreadable)? {
                    b'\'' => _ = lexer.enclosed(b'\'', false)?,
                    b'"' => lexer.double_quoted(&mut Text::default())?,
                    b'\\' => _ = lexer.escaped(),
                    b'$' | b'`' => lexer.expansion(&mut Text::default())?,
                    bracket => {
                        lexer.take(1);
                        depth = if bracket == open { depth + 1 } else { depth - 1 };
                        if depth == 0 {
                            return Ok(());
                        }
                    }
                }
            }
        })
    }
}
