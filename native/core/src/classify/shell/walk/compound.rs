//! Groups, conditionals, loops and function definitions.

use super::{Walk, rounds};
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::syntax::{Operator, Token, Unreadable};
use crate::model::Program;

impl Walk<'_, '_> {
    /// The compound command that comes next with its redirects, or `None` before a simple command.
    pub(super) fn compound(&mut self) -> Result<Option<Effect>, Unreadable> {
        let effect = match (self.keyword(), self.tokens) {
            ("{", _) => self.enclosed("{", "}")?,
            ("if", _) => self.conditional()?,
            ("while" | "until", _) => self.open_loop()?,
            ("for", _) => self.counted_loop()?,
            ("case", _) => self.case()?,
            ("[[", _) => self.skip_to("]]")?.and(Effect::read(Program::Builtin)),
            ("function", _) | (_, [Token::Word(_), Token::Operator(Operator::Open), ..]) => {
                self.function()?
            }
            (_, [Token::Operator(Operator::Open), ..]) => self.subshell()?,
            (_, [Token::Arithmetic(_), ..]) => {
                self.copy_token();
                Effect::neutral()
            }
            _ => return Ok(None),
        };
        Ok(Some(effect.and(self.trailing_redirects()?)))
    }

    fn subshell(&mut self) -> Result<Effect, Unreadable> {
        let place = self.shell.place;
        self.copy_token();
        let effect = self.list()?;
        self.expect(Operator::Close)?;
        self.work.push(")");
        self.shell.place = place;
        Ok(effect)
    }

    fn conditional(&mut self) -> Result<Effect, Unreadable> {
        let (mut conditions, mut branches) = (Effect::NOTHING, Effect::NOTHING);
        while matches!(self.keyword(), "if" | "elif") {
            self.copy_token();
            conditions = conditions.and(self.list()?);
            self.expect_keyword("then")?;
            branches = branches.or(self.list()?);
        }
        if self.keyword() == "else" {
            self.copy_token();
            branches = branches.or(self.list()?);
        }
        self.expect_keyword("fi")?;
        Ok(conditions.and(branches))
    }

    fn open_loop(&mut self) -> Result<Effect, Unreadable> {
        self.copy_token();
        // A loop over lines sleeps to pace itself, and ends with its input.
        let reads_lines = self.keyword() == "read" || self.keyword().starts_with("IFS=");
        let round = self.list()?.and(self.enclosed("do", "done")?);
        Ok(round.repeated(None).marked_if(round.has(Marks::SLEEPS) && !reads_lines, Marks::WATCHES))
    }

    fn counted_loop(&mut self) -> Result<Effect, Unreadable> {
        self.copy_token();
        let mut header = self.substitutions()?;
        let mut count = None;
        if let [Token::Arithmetic(expression), ..] = self.tokens {
            count = rounds::of_arithmetic(expression);
            self.copy_token();
        } else {
            let name = self.keyword();
            self.copy_token();
            if self.keyword() == "in" {
                self.copy_token();
                (header, count) = self.loop_items(name)?;
            }
        }
        self.eat(Operator::Semicolon);
        self.skip_newlines();
        let body_start = self.tokens;
        let body = self.enclosed("do", "done")?;
        let may_stop_early = body_start[..body_start.len() - self.tokens.len()].iter().any(
            |token| matches!(token, Token::Word(word) if matches!(word.source, "break" | "exit" | "return")),
        );
        let only_looks = body.rank > Rank::Sleep && !body.is_test() && !body.has(Marks::CHANGES_SOURCES);
        let polls = body.has(Marks::SLEEPS) && (may_stop_early || only_looks);
        Ok(header.and(body.repeated(count.filter(|_| !may_stop_early))).marked_if(polls, Marks::WATCHES))
    }

    /// Counts the items, and lets the broadest stand for the variable.
    fn loop_items(&mut self, name: &str) -> Result<(Effect, Option<u64>), Unreadable> {
        let (mut effect, mut count) = (Effect::NOTHING, Some(0_u64));
        let mut items = Vec::new();
        loop {
            effect = effect.and(self.substitutions()?);
            let [Token::Word(word), ..] = self.tokens else { break };
            count = count.zip(rounds::of_item(word)).map(|(sum, more)| sum.saturating_add(more));
            items.push(self.text_of(word)?);
            self.copy_token();
        }
        let broadest = items.iter().max_by_key(|item| self.shell.breadth_of(item));
        self.shell.guess(name, broadest.map_or("", |item| item));
        Ok((effect, count))
    }

    fn case(&mut self) -> Result<Effect, Unreadable> {
        let mut subject = self.skip_to("in")?;
        let mut arms = Effect::NOTHING;
        loop {
            self.skip_newlines();
            if self.keyword() == "esac" {
                self.copy_token();
                return Ok(subject.and(arms));
            }
            subject = subject.and(self.skip_through(|token| *token == Token::Operator(Operator::Close))?);
            arms = arms.or(self.list()?);
            if self.eat(Operator::EndOfCase) {
                self.work.push(";;");
            }
        }
    }

    /// A definition does nothing; its body's effect is kept for each call.
    fn function(&mut self) -> Result<Effect, Unreadable> {
        if self.keyword() == "function" {
            self.advance();
        }
        let name = self.keyword();
        self.copy_token();
        if self.eat(Operator::Open) {
            self.expect(Operator::Close)?;
        }
        self.work.push("()");
        self.skip_newlines();
        let place = self.shell.place;
        let body = match self.operator() {
            Some(Operator::Open) => self.subshell()?,
            _ => self.enclosed("{", "}")?,
        };
        self.shell.place = place;
        self.shell.define(name, body)?;
        // It may be called in a way that we cannot follow, such as by a trap.
        Ok(Effect::neutral().writing_as(body))
    }

    fn enclosed(&mut self, open: &str, close: &str) -> Result<Effect, Unreadable> {
        self.expect_keyword(open)?;
        let effect = self.list()?;
        self.expect_keyword(close)?;
        Ok(effect)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<(), Unreadable> {
        if self.keyword() != keyword {
            return Err(Unreadable);
        }
        self.copy_token();
        Ok(())
    }

    fn skip_to(&mut self, keyword: &str) -> Result<Effect, Unreadable> {
        self.skip_through(|token| matches!(token, Token::Word(word) if word.source == keyword))
    }

    /// Passes over tokens that are not commands. Only their substitutions run.
    fn skip_through(&mut self, is_last: impl Fn(&Token) -> bool) -> Result<Effect, Unreadable> {
        let mut effect = Effect::NOTHING;
        loop {
            effect = effect.and(self.substitutions()?);
            let token = self.tokens.first().ok_or(Unreadable)?;
            self.copy_token();
            if is_last(token) {
                return Ok(effect);
            }
        }
    }
}
