//! A simple command: its words, its redirects, and what it adds to the work.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Stage, Walk};
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::programs::{self, rtk};
use crate::classify::shell::state::Input;
use crate::classify::shell::syntax::{Operator, Redirect, Shape, Token, Unreadable, Word};

/// What a command's redirects and substitutions add to its own effect.
struct Surroundings<'w> {
    effect: Effect,
    input: Input,
    /// The operators and targets that belong in the work.
    redirects: Vec<(&'w str, &'w str)>,
    /// A redirect into a log was left out of the bare work.
    left_out_log: bool,
}

impl Surroundings<'_> {
    fn new(input: Input) -> Self {
        Self { effect: Effect::NOTHING, input, redirects: Vec::new(), left_out_log: false }
    }
}

impl<'w> Walk<'w, '_> {
    pub(super) fn simple(&mut self, input: Input) -> Result<Stage, Unreadable> {
        let length_before = self.tokens.len();
        let mut around = Surroundings::new(input);
        let mut written: SmallVec<[&Word; 16]> = SmallVec::new();
        loop {
            if let [Token::Word(word), rest @ ..] = self.tokens {
                written.push(word);
                self.tokens = rest;
            } else if !self.redirect_or_substitution(&mut around)? {
                break;
            }
        }
        if self.tokens.len() == length_before {
            return Err(Unreadable);
        }

        rtk::remove_prefix(&mut written);

        let expanding = || written.iter().filter(|word| word.shape == Shape::Expanding);
        let expansions =
            expanding().map(|word| self.shell.expand(&word.text)).collect::<Result<Vec<_>, _>>()?;
        let words = fields(&written, &expansions);

        let (place, was_at_root) = (self.shell.place, self.shell.is_at_root());
        self.shell.input = std::mem::replace(&mut around.input, Input::Nothing);
        let output = if self.operator() == Some(Operator::Pipe) {
            programs::printed_text(&words, self.shell).map_or(Input::Unknown, Input::Text)
        } else {
            Input::Unknown
        };
        let effect = programs::run(&words, self.shell).and(around.effect);

        match words[..] {
            ["cd", "." | "./"] => {}
            ["cd", _] if was_at_root && self.shell.place == place => {}
            ["cd", directory] if was_at_root && self.shell.place.is_some() && expansions.is_empty() => {
                self.work.push("cd");
                self.work.push(self.shell.project.shorten(directory));
            }
            _ => {
                // Positions in `words` and `written` agree as long as no variable was split.
                let timeout =
                    if words.len() == written.len() { programs::timeout_words(&words) } else { 0..0 };
                for word in written[..timeout.start].iter().chain(&written[timeout.end..]) {
                    self.work.push_word(word);
                }
            }
        }
        self.write_redirects(&around);

        let is_filter = match (&words[..], written.last()) {
            (["tee", ..], Some(log)) if effect.has(Marks::LOGS) => {
                !effect.has(Marks::CHANGES_SOURCES) && self.work.leaves_out_log(log)
            }
            _ => {
                let writes =
                    if around.left_out_log { effect.has(Marks::CHANGES_SOURCES) } else { effect.mutates };
                effect.rank <= Rank::Read && !writes && programs::is_filter(&words)
            }
        };
        Ok(Stage { effect, is_filter, output })
    }

    /// The redirects after a compound command.
    pub(super) fn trailing_redirects(&mut self) -> Result<Effect, Unreadable> {
        let mut around = Surroundings::new(Input::Nothing);
        while self.redirect_or_substitution(&mut around)? {}
        self.write_redirects(&around);
        Ok(around.effect)
    }

    pub(super) fn text_of(&mut self, word: &'w Word) -> Result<Cow<'w, str>, Unreadable> {
        Ok(if word.shape == Shape::Expanding {
            self.shell.expand(&word.text)?.into()
        } else {
            (*word.text).into()
        })
    }

    /// Whether one came next.
    fn redirect_or_substitution(&mut self, around: &mut Surroundings<'w>) -> Result<bool, Unreadable> {
        match self.tokens.first() {
            Some(Token::Operator(Operator::OpenSubstitution)) => {
                around.effect = around.effect.and(self.substitutions()?);
            }
            Some(&Token::Heredoc(body)) => {
                self.advance();
                around.input = Input::Text(body.to_owned());
                around.redirects.push(("<<", body));
            }
            Some(&Token::Redirect(redirect, operator)) => {
                self.advance();
                around.effect = around.effect.and(self.substitutions()?);
                let Some(Token::Word(target)) = self.advance() else { return Err(Unreadable) };
                let text = self.text_of(target)?;
                match redirect {
                    Redirect::Input if text == "/dev/null" => around.input = Input::Nothing,
                    Redirect::Input if operator == "<" && programs::is_file(&text) => {
                        around.input = Input::File(self.shell.breadth_of(&text));
                    }
                    Redirect::Input => around.input = Input::Unknown,
                    Redirect::HereString => around.input = Input::Text(text.into_owned()),
                    Redirect::Duplicate if operator == "2>&" && text == "1" => return Ok(true),
                    Redirect::Duplicate if text == "-" || text.parse::<u8>().is_ok() => {}
                    Redirect::Duplicate | Redirect::Output => {
                        let write = programs::output_to(&text, self.shell);
                        around.effect = around.effect.and(write);
                        if write.has(Marks::LOGS) && self.work.leaves_out_log(target) {
                            around.left_out_log = true;
                            return Ok(true);
                        }
                    }
                }
                around.redirects.push((operator, target.source));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn write_redirects(&mut self, around: &Surroundings) {
        for (operator, target) in &around.redirects {
            self.work.push(operator);
            self.work.push(target);
        }
    }
}

/// The words that the program receives. An unquoted `$VARIABLE` splits at spaces.
fn fields<'a>(written: &[&'a Word], expansions: &'a [String]) -> SmallVec<[&'a str; 16]> {
    let mut expansions = expansions.iter();
    let mut fields = SmallVec::new();
    for word in written {
        match (word.shape == Shape::Expanding).then(|| expansions.next()).flatten() {
            Some(value) if word.source.starts_with('$') => fields.extend(value.split_ascii_whitespace()),
            Some(value) => fields.push(value.as_str()),
            None => fields.push(&*word.text),
        }
    }
    fields
}
