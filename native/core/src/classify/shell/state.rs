//! What a shell remembers from one part of a command to the next.

use std::borrow::Cow;

use super::effect::{Breadth, Cost, Effect, Narrowing};
use super::syntax::{PROJECT_ROOT, UNKNOWN, Unreadable, VARIABLE};
use crate::classify::Project;
use crate::classify::project::Place;
use crate::model::Program;
use crate::model::vocabulary::Scope;

const MAX_DEPTH: usize = 24;
const MAX_NAMES: usize = 32;
/// Bytes that expansions and nested scripts may add, so that a short command cannot grow into a long one.
const MAX_GROWTH: usize = 1 << 17;

/// What the current command finds on its standard input.
#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    Nothing,
    Unknown,
    /// A file, with the breadth that searching it has.
    File(Breadth),
    Text(String),
}

pub struct Shell<'p> {
    pub project: &'p Project,
    /// The working directory; `None` after a `cd` to somewhere unknown.
    pub place: Option<Place>,
    pub previous_place: Option<Place>,
    pub input: Input,
    /// The slowest background job, which a `wait` would wait for.
    pub background: Cost,
    /// A variable such as `UPDATE_SNAPSHOTS` is set, so tests rewrite what they expect.
    pub updates_snapshots: bool,
    /// The longest limit given to `timeout`.
    pub time_limit_ms: Option<u64>,
    /// How broad the files are that this pipeline has listed, for `xargs` to search.
    pub listed: Option<Breadth>,
    variables: Vec<(String, String)>,
    functions: Vec<(String, Effect)>,
    depth: usize,
    growth: usize,
    walk_script: WalkScript,
}

/// Follows a script within a command, such as that of `bash -c`. The walk hands this to the shell, so that the
/// programs, which the walk asks, need not import it.
type WalkScript = fn(&str, &mut Shell) -> Effect;

impl<'p> Shell<'p> {
    pub fn run_script(&mut self, source: &str) -> Effect {
        (self.walk_script)(source, self)
    }

    pub fn new(project: &'p Project, walk_script: WalkScript) -> Self {
        Self {
            walk_script,
            project,
            place: Some(project.root()),
            previous_place: None,
            input: Input::Nothing,
            background: Cost::NONE,
            updates_snapshots: false,
            time_limit_ms: None,
            listed: None,
            variables: Vec::new(),
            functions: Vec::new(),
            depth: 0,
            growth: 0,
        }
    }

    /// Every recursion passes through here, which is what bounds the stack.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> Result<T, Unreadable> {
        self.descend()?;
        let result = inner(self);
        self.ascend();
        Ok(result)
    }

    pub fn descend(&mut self) -> Result<(), Unreadable> {
        if self.depth == MAX_DEPTH {
            return Err(Unreadable);
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn grow(&mut self, bytes: usize) -> Result<(), Unreadable> {
        self.growth += bytes;
        if self.growth > MAX_GROWTH { Err(Unreadable) } else { Ok(()) }
    }

    pub fn locate(&self, path: &str) -> Option<Place> {
        if path.starts_with(UNKNOWN) { None } else { self.project.follow(self.place, path) }
    }

    pub fn is_at_root(&self) -> bool {
        self.place == Some(self.project.root())
    }

    /// Runs `inner` in another directory, as `git -C` and `make -C` do.
    pub fn within<T>(&mut self, directory: Option<&str>, inner: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.place;
        if let Some(directory) = directory {
            self.place = self.locate(directory);
        }
        let result = inner(self);
        self.place = before;
        result
    }

    pub fn breadth_of(&self, path: &str) -> Breadth {
        if path.starts_with(UNKNOWN) {
            return Breadth::Unknown;
        }
        self.project.scope_from(self.place, without_wildcards(path)).into()
    }

    /// A test run here, which a `cd` into a subdirectory narrows.
    pub fn test(&self, program: Program, narrowing: Narrowing) -> Effect {
        let by_directory = match self.project.scope_from(self.place, ".") {
            Scope::Targeted | Scope::Unknown => Narrowing::Package,
            _ => Narrowing::None,
        };
        Effect::test(program, narrowing.max(by_directory)).writing_if(self.updates_snapshots)
    }

    /// Standard input, if its text is known. It can be read once.
    pub fn take_input(&mut self) -> Option<String> {
        match std::mem::replace(&mut self.input, Input::Unknown) {
            Input::Text(text) => Some(text),
            Input::Nothing | Input::Unknown | Input::File(_) => None,
        }
    }

    /// A second assignment may sit in a branch that is not taken, so its value is only a guess.
    pub fn assign(&mut self, name: &str, value: &str) {
        if self.variables.iter().any(|(known, _)| known == name) {
            self.guess(name, value);
        } else if self.variables.len() < MAX_NAMES {
            self.variables.push((name.to_owned(), value.to_owned()));
        }
    }

    /// A guess still gives a path its scope and a program its flag, but never names a program or a number.
    pub fn guess(&mut self, name: &str, value: &str) {
        let value = if value.starts_with('-') { value.to_owned() } else { format!("{value}{UNKNOWN}") };
        self.variables.retain(|(known, _)| known != name);
        if self.variables.len() < MAX_NAMES {
            self.variables.push((name.to_owned(), value));
        }
    }

    /// Replaces the variables that the lexer marked in a word.
    pub fn expand(&mut self, text: &str) -> Result<String, Unreadable> {
        let mut expanded = String::with_capacity(text.len() + 32);
        for (index, piece) in text.split(VARIABLE).enumerate() {
            if index % 2 == 0 {
                expanded.push_str(piece);
            } else {
                let length = expanded.len();
                expanded.push_str(&self.value_of(piece));
                self.grow(expanded.len() - length)?;
            }
        }
        Ok(expanded)
    }

    fn value_of(&self, name: &str) -> Cow<'_, str> {
        match (self.variables.iter().find(|(known, _)| known == name), name) {
            (Some((_, value)), _) => value.into(),
            (None, "HOME") => "~".into(),
            (None, "TMPDIR") => "/tmp".into(),
            (None, "PWD") if !self.is_at_root() => ".".into(),
            (None, "PWD" | PROJECT_ROOT) => self.project.root_path().into(),
            (None, _) => UNKNOWN.to_string().into(),
        }
    }

    pub fn define(&mut self, name: &str, body: Effect) -> Result<(), Unreadable> {
        if self.functions.len() == MAX_NAMES {
            return Err(Unreadable);
        }
        self.functions.push((name.to_owned(), body));
        Ok(())
    }

    pub fn function(&self, name: &str) -> Option<Effect> {
        self.functions.iter().filter(|(known, _)| known == name).map(|&(_, body)| body).reduce(Effect::or)
    }
}

/// `dir/*` and `dir/**/x` are as broad as `dir`.
fn without_wildcards(path: &str) -> &str {
    let Some(star) = memchr::memchr(b'*', path.as_bytes()) else { return path };
    let (directory, pattern) = path.split_at(star);
    let covers_directory = matches!(pattern, "*" | "*/") || pattern.starts_with("**");
    if covers_directory && (directory.is_empty() || directory.ends_with('/')) { directory } else { path }
}
