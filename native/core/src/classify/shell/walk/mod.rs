//! Follows a command's lists and pipelines, adding up their effects and writing down the work.

mod compound;
mod rounds;
mod simple;

use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::state::{Input, Shell};
use crate::classify::shell::syntax::{self, Operator, Token, Unreadable};
use crate::classify::shell::work::Work;
use crate::model::Program;

pub fn script(source: &str, shell: &mut Shell, work: &mut Work) -> Result<Effect, Unreadable> {
    let tokens = syntax::tokenize(source)?;
    let mut walk = Walk { tokens: &tokens, shell, work, is_piped: false };
    let effect = walk.list()?;
    if walk.tokens.is_empty() { Ok(effect) } else { Err(Unreadable) }
}

/// A script that a program is given to run, as by `bash -c`.
pub fn inner_script(source: &str, shell: &mut Shell) -> Effect {
    shell
        .grow(source.len())
        .and_then(|()| shell.within(None, |shell| script(source, shell, &mut Work::muted())))
        .unwrap_or_else(|Unreadable| Effect::unknown())
}

struct Walk<'w, 'p> {
    tokens: &'w [Token<'w>],
    shell: &'w mut Shell<'p>,
    work: &'w mut Work,
    /// Inside a compound command that reads from a pipe.
    is_piped: bool,
}

/// One command of a pipeline.
struct Stage {
    effect: Effect,
    /// It only picks from or reshapes what it is piped.
    is_filter: bool,
    /// What it prints, when that is known and another stage follows.
    output: Input,
}

impl<'w> Walk<'w, '_> {
    /// Commands up to the end, or up to the token that closes the enclosing construct.
    fn list(&mut self) -> Result<Effect, Unreadable> {
        let start = self.work.mark();
        let mut total = Effect::NOTHING;
        loop {
            self.skip_newlines();
            if self.is_at_end_of_list() {
                return Ok(total);
            }
            let place = self.shell.place;
            let mut effect = self.and_or(start)?;
            if self.eat(Operator::Background) {
                self.work.push("&");
                self.shell.place = place;
                self.shell.background = self.shell.background.max(effect.slowest);
                effect = effect.in_background();
            } else if !self.eat(Operator::Semicolon)
                && !self.eat(Operator::Newline)
                && !self.is_at_end_of_list()
            {
                return Err(Unreadable);
            }
            total = total.and(effect);
        }
    }

    fn and_or(&mut self, list_start: usize) -> Result<Effect, Unreadable> {
        let mut total = Effect::NOTHING;
        let mut separator = ";";
        loop {
            let before = self.work.mark();
            if before > list_start {
                self.work.push(separator);
            }
            let after_separator = self.work.mark();
            total = total.and(self.pipeline()?);
            if self.work.mark() == after_separator {
                self.work.rewind(before);
            }
            separator = match self.operator() {
                Some(Operator::And) => "&&",
                Some(Operator::Or) => "||",
                _ => return Ok(total),
            };
            self.advance();
            self.skip_newlines();
        }
    }

    fn pipeline(&mut self) -> Result<Effect, Unreadable> {
        let (start, place) = (self.work.mark(), self.shell.place);
        let mut stage = self.stage(if self.is_piped { Input::Unknown } else { Input::Nothing })?;
        let mut total = stage.effect;
        let mut filters_start = self.work.mark();
        while self.eat(Operator::Pipe) {
            self.skip_newlines();
            self.work.push("|");
            // Each stage is a subshell.
            self.shell.place = place;
            stage = self.stage(stage.output)?;
            self.shell.place = place;
            if stage.is_filter {
                total = total.and(stage.effect.quick().unmarked(Marks::WORKS));
            } else {
                total = total.and(stage.effect);
                filters_start = self.work.mark();
            }
        }
        if self.work.mark() > start {
            self.work.end_pipeline(filters_start);
            if total.rank < Rank::Command && total.rank != Rank::Sleep && !total.mutates {
                self.work.drop_look_at_log(start);
            }
        }
        self.shell.listed = None;
        // `cat` and `echo` write a scratch file, which is no run's log.
        if total.has(Marks::LOGS) && matches!(total.slowest.program, Program::Cat | Program::Builtin) {
            total = total.unmarked(Marks::LOGS);
        }
        Ok(total.settled())
    }

    fn stage(&mut self, input: Input) -> Result<Stage, Unreadable> {
        while self.is_at_pipeline_prefix() {
            self.copy_token();
        }
        self.shell.descend()?;
        let was_piped = std::mem::replace(&mut self.is_piped, input != Input::Nothing);
        let stage = match self.compound() {
            Ok(Some(effect)) => Ok(Stage { effect, is_filter: false, output: Input::Unknown }),
            Ok(None) => self.simple(input),
            Err(unreadable) => Err(unreadable),
        };
        self.is_piped = was_piped;
        self.shell.ascend();
        stage
    }

    /// The substitutions that come next, whose text the word after them holds.
    fn substitutions(&mut self) -> Result<Effect, Unreadable> {
        let mut total = Effect::NOTHING;
        while self.eat(Operator::OpenSubstitution) {
            let (place, was_muted) = (self.shell.place, self.work.set_muted(true));
            let was_piped = std::mem::replace(&mut self.is_piped, false);
            total = total.and(self.list()?);
            self.expect(Operator::CloseSubstitution)?;
            (self.shell.place, self.is_piped) = (place, was_piped);
            self.work.set_muted(was_muted);
        }
        Ok(total)
    }

    /// `!`, or `time` before a compound command. Before a simple one, `time` is a wrapper like any other.
    fn is_at_pipeline_prefix(&self) -> bool {
        match self.tokens {
            [Token::Word(word), ..] if word.source == "!" => true,
            [Token::Word(word), next, ..] if word.source == "time" => match next {
                Token::Word(next) => matches!(next.source, "{" | "for" | "while" | "until" | "if"),
                next => *next == Token::Operator(Operator::Open),
            },
            _ => false,
        }
    }

    fn is_at_end_of_list(&self) -> bool {
        self.tokens.is_empty()
            || matches!(
                self.operator(),
                Some(Operator::Close | Operator::CloseSubstitution | Operator::EndOfCase)
            )
            || matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
    }

    fn advance(&mut self) -> Option<&'w Token<'w>> {
        self.tokens.split_off_first()
    }

    /// Moves the next token into the work.
    fn copy_token(&mut self) {
        match self.advance() {
            Some(Token::Word(word)) => self.work.push_word(word),
            Some(Token::Redirect(_, text) | Token::Arithmetic(text) | Token::Heredoc(text)) => {
                self.work.push(text)
            }
            Some(Token::Operator(Operator::Open)) => self.work.push("("),
            Some(Token::Operator(Operator::Close)) => self.work.push(")"),
            Some(Token::Operator(Operator::And)) => self.work.push("&&"),
            Some(Token::Operator(Operator::Or)) => self.work.push("||"),
            Some(Token::Operator(Operator::Pipe)) => self.work.push("|"),
            Some(Token::Operator(_)) => self.work.push(";"),
            None => {}
        }
    }

    /// The next word as written, or nothing. A quoted word thus never equals a keyword.
    fn keyword(&self) -> &'w str {
        if let [Token::Word(word), ..] = self.tokens { word.source } else { "" }
    }

    fn operator(&self) -> Option<Operator> {
        if let [Token::Operator(operator), ..] = self.tokens { Some(*operator) } else { None }
    }

    fn eat(&mut self, operator: Operator) -> bool {
        self.operator() == Some(operator) && self.advance().is_some()
    }

    fn expect(&mut self, operator: Operator) -> Result<(), Unreadable> {
        if self.eat(operator) { Ok(()) } else { Err(Unreadable) }
    }

    fn skip_newlines(&mut self) {
        while self.eat(Operator::Newline) {}
    }
}
