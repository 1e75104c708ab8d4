//! What the classifier knows about the place where a task runs.

use std::ops::Range;

use smallvec::SmallVec;

use crate::model::vocabulary::Scope;

/// The folder that a task runs in, with the user's home and the team's own commands.
#[derive(Clone, Debug)]
pub struct Project {
    root: Landmark,
    home: Landmark,
    root_place: Place,
    /// Paths may use `\` and drive letters, and compare without case.
    is_windows: bool,
    team_commands: Vec<TeamCommand>,
}

/// A path, reduced to what its scope depends on, so that following one never allocates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    depth: usize,
    shared_with_root: usize,
    shared_with_home: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TeamKind {
    ReadOnly,
    Test,
}

#[derive(Clone, Debug)]
struct TeamCommand {
    prefix: Vec<String>,
    kind: TeamKind,
}

impl Project {
    pub fn new(cwd: &str, home: Option<&str>) -> Self {
        let is_windows = has_drive(cwd) || cwd.starts_with(r"\\");
        let mut project = Self {
            root: Landmark::new(cwd, is_windows),
            // An unknown home is still somewhere: `~` is `root`, and what lies under it `outside`.
            home: Landmark::new(home.filter(|home| !home.is_empty()).unwrap_or("/~"), is_windows),
            is_windows,
            team_commands: Vec::new(),
            root_place: Place::default(),
        };
        project.root_place = project.place_of(&project.root);
        project
    }

    /// Adds the team's own command prefixes.
    pub fn with_commands(mut self, test: &[String], read_only: &[String]) -> Self {
        for (commands, kind) in [(read_only, TeamKind::ReadOnly), (test, TeamKind::Test)] {
            for command in commands.iter().filter(|command| !command.trim().is_empty()) {
                let prefix = command.split_whitespace().map(|word| bare(word).to_owned()).collect();
                self.team_commands.push(TeamCommand { prefix, kind });
            }
        }
        self
    }

    /// The scope of a path as a file tool receives it: absolute, relative to the project, or under `~`.
    pub fn scope_of(&self, path: &str) -> Scope {
        self.scope_from(Some(self.root()), path)
    }

    /// The longest team prefix that `words` start with, and the words after it.
    pub(super) fn team_command<'w>(&self, words: &'w [&'w str]) -> Option<(TeamKind, &'w [&'w str])> {
        self.team_commands
            .iter()
            .filter(|command| command.prefix.len() <= words.len())
            .filter(|command| command.prefix.iter().zip(words).all(|(wanted, word)| wanted == bare(word)))
            .max_by_key(|command| command.prefix.len())
            .map(|command| (command.kind, &words[command.prefix.len()..]))
    }

    pub(super) fn root_path(&self) -> &str {
        &self.root.path
    }

    pub(super) fn root(&self) -> Place {
        self.root_place
    }

    /// Where `path` leads from `start`. `None` is a directory that is not known.
    pub(super) fn follow(&self, start: Option<Place>, path: &str) -> Option<Place> {
        let mut names = names(path, self.is_windows).map(|range| &path[range]);
        let start = if !self.is_absolute(path) {
            start?
        } else if path.starts_with('~') && names.next() == Some("~") {
            self.place_of(&self.home)
        } else if path.starts_with('~') {
            self.step(Place::default(), "~someone")
        } else {
            Place::default()
        };
        Some(names.fold(start, |place, name| self.step(place, name)))
    }

    pub(super) fn scope_from(&self, start: Option<Place>, path: &str) -> Scope {
        let Some(place) = self.follow(start, path) else { return Scope::Unknown };
        let is_top =
            place.depth <= usize::from(self.is_windows) || self.home.is_at(place, place.shared_with_home);
        if self.root.is_at(place, place.shared_with_root) {
            // A project that is itself `/` or the home directory is `root` only when it is named outright.
            if is_top && self.is_absolute(path) { Scope::Root } else { Scope::Project }
        } else if is_top {
            Scope::Root
        } else if place.shared_with_root == self.root.names.len() {
            Scope::Targeted
        } else {
            Scope::Outside
        }
    }

    /// The shortest spelling of a directory, as seen from the project's root.
    pub(super) fn shorten<'a>(&self, path: &'a str) -> &'a str {
        let inside =
            path.strip_prefix(self.root.path.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/'));
        let path = bare(inside.unwrap_or(path));
        path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path)
    }

    fn is_absolute(&self, path: &str) -> bool {
        path.starts_with(['/', '~']) || self.is_windows && (path.starts_with('\\') || has_drive(path))
    }

    fn place_of(&self, landmark: &Landmark) -> Place {
        landmark
            .names
            .iter()
            .fold(Place::default(), |place, name| self.step(place, &landmark.path[name.clone()]))
    }

    fn step(&self, place: Place, name: &str) -> Place {
        let depth = if name == ".." { place.depth.saturating_sub(1) } else { place.depth + 1 };
        let share = |landmark: &Landmark, shared: usize| {
            let follows = shared == place.depth
                && landmark.name(shared).is_some_and(|own| {
                    if self.is_windows { own.eq_ignore_ascii_case(name) } else { own == name }
                });
            (shared + usize::from(follows)).min(depth)
        };
        Place {
            depth,
            shared_with_root: share(&self.root, place.shared_with_root),
            shared_with_home: share(&self.home, place.shared_with_home),
        }
    }
}

/// A directory that scopes are measured against.
#[derive(Clone, Debug)]
struct Landmark {
    path: Box<str>,
    names: SmallVec<[Range<usize>; 6]>,
}

impl Landmark {
    fn new(path: &str, is_windows: bool) -> Self {
        let mut kept = SmallVec::new();
        for name in names(path, is_windows) {
            if &path[name.clone()] == ".." {
                kept.pop();
            } else {
                kept.push(name);
            }
        }
        Self { path: path.into(), names: kept }
    }

    fn name(&self, index: usize) -> Option<&str> {
        self.names.get(index).map(|name| &self.path[name.clone()])
    }

    fn is_at(&self, place: Place, shared: usize) -> bool {
        shared == self.names.len() && place.depth == shared
    }
}

/// The names in a path, without `.`. A drive loses its colon, so that `C:\a` equals Git Bash's `/c/a`.
fn names(path: &str, is_windows: bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    path.as_bytes().split(move |&byte| byte == b'/' || is_windows && byte == b'\\').filter_map(move |name| {
        let start = next;
        next += name.len() + 1;
        match name {
            [] | [b'.'] => None,
            [_, b':'] if is_windows && start == 0 => Some(0..1),
            _ => Some(start..start + name.len()),
        }
    })
}

fn has_drive(path: &str) -> bool {
    match path.as_bytes() {
        [letter, b':'] | [letter, b':', b'/' | b'\\', ..] => letter.is_ascii_alphabetic(),
        _ => false,
    }
}

fn bare(word: &str) -> &str {
    word.strip_prefix("./").unwrap_or(word)
}
