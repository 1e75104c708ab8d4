//! Everything between words: operators, redirects, comments and heredocs.

use std::borrow::Cow;

use super::{Operator, Redirect, Shape, Token, Unreadable};

const MAX_DEPTH: usize = 16;

pub fn tokenize(source: &str) -> Result<Vec<Token<'_>>, Unreadable> {
    let mut lexer = Lexer { rest: source, tokens: Vec::with_capacity(20), heredocs: Vec::new(), depth: 0 };
    lexer.commands(Until::End)?;
    Ok(lexer.tokens)
}

pub(super) struct Lexer<'a> {
    pub rest: &'a str,
    pub tokens: Vec<Token<'a>>,
    heredocs: Vec<PendingHeredoc<'a>>,
    depth: usize,
}

/// A heredoc whose body starts on the next line.
struct PendingHeredoc<'a> {
    token: usize,
    delimiter: Cow<'a, str>,
    strips_tabs: bool,
    expands: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    End,
    ClosingParenthesis,
}

impl<'a> Lexer<'a> {
    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Every recursion passes through here, which is what bounds the stack.
    pub fn nested(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        if self.depth == MAX_DEPTH {
            return Err(Unreadable);
        }
        self.depth += 1;
        inner(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Reads `text` in place of the rest of the source.
    pub fn detour(
        &mut self,
        text: &'a str,
        inner: impl FnOnce(&mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        let rest = std::mem::replace(&mut self.rest, text);
        self.nested(inner)?;
        self.rest = rest;
        Ok(())
    }

    pub fn commands(&mut self, until: Until) -> Result<(), Unreadable> {
        let mut open_parentheses = 0_usize;
        // A pattern's `)` must not end the substitution that its `case` is in.
        let mut open_cases = 0_usize;
        loop {
            match self.rest.as_bytes() {
                [] if until == Until::End => return Ok(()),
                [] => return Err(Unreadable),
                [b' ' | b'\t' | b'\r', ..] => self.rest = &self.rest[1..],
                [b'\\', b'\n', ..] => self.rest = &self.rest[2..],
                [b'#', ..] => self.rest = &self.rest[self.line_length()..],
                [b'\n', ..] => {
                    self.operator(Operator::Newline, 1);
                    self.heredoc_bodies()?;
                }
                [b'&', b'&', ..] => self.operator(Operator::And, 2),
                [b'|', b'|', ..] => self.operator(Operator::Or, 2),
                [b'|', b'&', ..] => self.operator(Operator::Pipe, 2),
                [b'|', ..] => self.operator(Operator::Pipe, 1),
                [b';', b';', b'&', ..] => self.operator(Operator::EndOfCase, 3),
                [b';', b';' | b'&', ..] => self.operator(Operator::EndOfCase, 2),
                [b';', ..] => self.operator(Operator::Semicolon, 1),
                [b'&', b'>', ..] => self.redirect(1)?,
                [b'&', ..] => self.operator(Operator::Background, 1),
                [b'(', b'(', ..] => {
                    let expression = self.arithmetic()?;
                    self.tokens.push(Token::Arithmetic(expression));
                }
                [b'(', ..] => {
                    open_parentheses += 1;
                    self.operator(Operator::Open, 1);
                }
                [b')', ..] if until == Until::ClosingParenthesis && open_parentheses + open_cases == 0 => {
                    self.take(1);
                    return Ok(());
                }
                [b')', ..] => {
                    open_parentheses = open_parentheses.saturating_sub(1);
                    self.operator(Operator::Close, 1);
                }
                [b'<' | b'>', b'(', ..] => self.process_substitution()?,
                [b'<' | b'>', ..] => self.redirect(0)?,
                [b'0'..=b'9', b'<' | b'>', ..] => self.redirect(1)?,
                _ => {
                    let word = self.word()?;
                    match word.source {
                        "case" if self.is_at_command_start() => open_cases += 1,
                        "esac" => open_cases = open_cases.saturating_sub(1),
                        _ => {}
                    }
                    self.tokens.push(Token::Word(word));
                }
            }
        }
    }

    fn is_at_command_start(&self) -> bool {
        match self.tokens.last() {
            Some(Token::Word(word)) => matches!(word.source, "do" | "then" | "else" | "{"),
            _ => true,
        }
    }

    fn line_length(&self) -> usize {
        memchr::memchr(b'\n', self.rest.as_bytes()).unwrap_or(self.rest.len())
    }

    fn operator(&mut self, operator: Operator, length: usize) {
        self.take(length);
        self.tokens.push(Token::Operator(operator));
    }

    /// `prefix` is the length of the descriptor or `&` before the arrow.
    fn redirect(&mut self, prefix: usize) -> Result<(), Unreadable> {
        let (redirect, length) = match self.rest.as_bytes()[prefix..] {
            [b'<', b'<', b'<', ..] => (Redirect::HereString, 3),
            [b'<', b'<', b'-', ..] => return self.heredoc(prefix + 3, true),
            [b'<', b'<', ..] => return self.heredoc(prefix + 2, false),
            [b'<', b'&', ..] => (Redirect::Input, 2),
            [b'>', b'&', ..] => (Redirect::Duplicate, 2),
            [b'>', b'>' | b'|', ..] | [b'<', b'>', ..] => (Redirect::Output, 2),
            [b'<', ..] => (Redirect::Input, 1),
            _ => (Redirect::Output, 1),
        };
        let written = self.take(prefix + length);
        self.tokens.push(Token::Redirect(redirect, written));
        Ok(())
    }

    fn heredoc(&mut self, operator_length: usize, strips_tabs: bool) -> Result<(), Unreadable> {
        self.rest = self.rest[operator_length..].trim_start_matches([' ', '\t']);
        let word = self.word()?;
        if word.source.is_empty() || word.shape == Shape::Expanding {
            return Err(Unreadable);
        }
        let (token, expands) = (self.tokens.len(), word.shape == Shape::Plain);
        self.heredocs.push(PendingHeredoc { token, delimiter: word.text, strips_tabs, expands });
        self.tokens.push(Token::Heredoc(""));
        Ok(())
    }

    fn heredoc_bodies(&mut self) -> Result<(), Unreadable> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let body = self.lines_until(&heredoc);
            self.tokens[heredoc.token] = Token::Heredoc(body);
            if heredoc.expands {
                // The body's substitutions run too. They become a line of their own.
                self.detour(body, Self::substitutions_only)?;
                self.tokens.push(Token::Operator(Operator::Newline));
            }
        }
        Ok(())
    }

    /// As in bash, a body without its delimiter runs to the end.
    fn lines_until(&mut self, heredoc: &PendingHeredoc) -> &'a str {
        let start = self.rest;
        while !self.rest.is_empty() {
            let body_length = start.len() - self.rest.len();
            let line = self.take(self.line_length()).trim_end_matches('\r');
            self.rest = self.rest.get(1..).unwrap_or("");
            if heredoc.delimiter == if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line } {
                return &start[..body_length];
            }
        }
        start
    }
}
