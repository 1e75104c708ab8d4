//! Searches, and which of their arguments are paths.

use super::arguments::{Argument, Arguments, Words, words};
use super::utilities::is_file;
use super::wrappers::run_on_files;
use crate::classify::shell::effect::{Breadth, Effect, Rank};
use crate::classify::shell::state::{Input, Shell};
use crate::model::Program;

/// A program of the form `name [flags] pattern [paths]`.
struct Searcher {
    program: Program,
    values: Words,
    /// Flags whose value is the pattern, which makes every operand a path.
    patterns: Words,
    /// Flags with which there is no pattern.
    listings: Words,
    /// Flags that write or run something.
    actions: Words,
    without_path: WithoutPath,
}

enum WithoutPath {
    ReadsInputUnlessRecursive,
    ReadsInputIfPiped,
    SearchesHere,
}

const GREP: Searcher = Searcher {
    program: Program::Grep,
    values: words!["-A" "-B" "-C" "-m" "-d" "-D" "--after-context" "--before-context" "--context"
        "--max-count" "--include" "--exclude" "--exclude-dir" "--exclude-from" "--label" "--directories"
        "--devices" "--binary-files" "--group-separator"],
    patterns: words!["-e" "--regexp" "-f" "--file"],
    listings: words![],
    actions: words![],
    without_path: WithoutPath::ReadsInputUnlessRecursive,
};

const RG: Searcher = Searcher {
    program: Program::Rg,
    values: words!["-A" "-B" "-C" "-m" "-g" "-t" "-T" "-r" "-j" "-M" "-E" "-d" "--after-context"
        "--before-context" "--context" "--max-count" "--glob" "--iglob" "--type" "--type-not" "--type-add"
        "--replace" "--threads" "--max-columns" "--encoding" "--max-depth" "--maxdepth" "--max-filesize"
        "--sort" "--sortr" "--color" "--colors" "--ignore-file" "--engine" "--pre" "--pre-glob"
        "--context-separator" "--path-separator"],
    patterns: GREP.patterns,
    listings: words!["--files"],
    actions: words!["--pre"],
    without_path: WithoutPath::ReadsInputIfPiped,
};

const AG: Searcher = Searcher {
    program: Program::Ag,
    values: words!["-A" "-B" "-C" "-m" "-G" "-p" "--ignore" "--ignore-dir" "--depth" "--max-count"
        "--file-search-regex" "--type"],
    patterns: words!["-g" "--match"],
    listings: words![],
    actions: words!["--pager"],
    without_path: WithoutPath::ReadsInputIfPiped,
};

const AST_GREP: Searcher = Searcher {
    program: Program::AstGrep,
    values: words!["-l" "--lang" "-r" "--rewrite" "-A" "-B" "-C" "--globs" "--selector"],
    patterns: words!["-p" "--pattern"],
    listings: words![],
    actions: words!["-U" "--update-all" "-i" "--interactive"],
    without_path: WithoutPath::SearchesHere,
};

const FD: Searcher = Searcher {
    program: Program::Fd,
    values: words!["-e" "-t" "-d" "-E" "-S" "-c" "-j" "-o" "--extension" "--type" "--max-depth"
        "--min-depth" "--exact-depth" "--exclude" "--size" "--color" "--threads" "--owner"
        "--changed-within" "--changed-before" "--max-results" "--ignore-file" "--and" "--format"
        "--search-path" "--base-directory"],
    patterns: words![],
    listings: words![],
    actions: words![],
    without_path: WithoutPath::SearchesHere,
};

const GIT_GREP: Searcher = Searcher {
    program: Program::GitGrep,
    values: words!["-A" "-B" "-C" "-m" "--max-depth" "--max-count" "--threads" "--context"],
    actions: words!["-O" "--open-files-in-pager"],
    without_path: WithoutPath::SearchesHere,
    ..GREP
};

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match name {
        "grep" | "egrep" | "fgrep" | "zgrep" | "ggrep" => GREP.run(args, shell),
        "rg" => RG.run(args, shell),
        "ag" | "ack" => AG.run(args, shell),
        "fd" | "fdfind" => fd(args, shell),
        "find" | "gfind" => find(args, shell),
        "locate" | "plocate" | "mdfind" => Effect::new(Rank::Search(Breadth::Root), Program::Find),
        "ast-grep" => match args {
            ["run", args @ ..] => AST_GREP.run(args, shell),
            [first, ..] if first.starts_with('-') => AST_GREP.run(args, shell),
            _ => Effect::command(Program::AstGrep),
        },
        _ => return None,
    })
}

pub fn git_grep(args: &[&str], shell: &Shell) -> Effect {
    GIT_GREP.run(args, shell)
}

impl Searcher {
    fn run(&self, args: &[&str], shell: &Shell) -> Effect {
        // The first operand is set aside until we know whether a flag gave the pattern.
        let (mut first, mut paths) = (None, Paths::default());
        let (mut first_is_path, mut is_recursive, mut acts) = (false, false, false);
        for argument in Arguments::clustered(args, |flag| (self.values)(flag) || (self.patterns)(flag)) {
            match argument {
                Argument::Operand(operand) if first.is_none() => first = Some(operand),
                Argument::Operand(path) | Argument::Flag("--search-path" | "--base-directory", path) => {
                    paths.add(path, self, shell);
                }
                Argument::Flag("--type-list", _) => return Effect::read(self.program),
                Argument::Flag(flag, value) => {
                    first_is_path |= (self.patterns)(flag) || (self.listings)(flag);
                    is_recursive |= words![flag in "-r" "-R" "--recursive"] || value == "recurse";
                    acts |= (self.actions)(flag);
                }
                // What `git grep` has between its pattern and `--` are revisions.
                Argument::Separator if self.program == Program::GitGrep => {
                    paths = Paths::default();
                    first = first.filter(|_| !first_is_path);
                }
                Argument::Separator => {}
            }
        }
        if let Some(path) = first.filter(|_| first_is_path) {
            paths.add(path, self, shell);
        }
        let reads_input = paths.has_stream
            || match self.without_path {
                WithoutPath::ReadsInputUnlessRecursive => !is_recursive,
                WithoutPath::ReadsInputIfPiped => shell.input != Input::Nothing,
                WithoutPath::SearchesHere => false,
            };
        match paths.broadest {
            _ if acts => Effect::command(self.program),
            None if reads_input => match shell.input {
                Input::File(breadth) => Effect::new(Rank::Search(breadth), self.program),
                _ => Effect::read(self.program),
            },
            broadest => {
                Effect::new(Rank::Search(broadest.unwrap_or_else(|| shell.breadth_of("."))), self.program)
            }
        }
    }
}

#[derive(Default)]
struct Paths {
    broadest: Option<Breadth>,
    has_stream: bool,
}

impl Paths {
    fn add(&mut self, path: &str, searcher: &Searcher, shell: &Shell) {
        if searcher.program == Program::GitGrep && is_revision_or_exclusion(path) {
            return;
        }
        if path == "-" || !is_file(path) {
            self.has_stream = true;
        } else {
            self.broadest = self.broadest.max(Some(shell.breadth_of(path)));
        }
    }
}

fn is_revision_or_exclusion(operand: &str) -> bool {
    words![operand in "main" "master"]
        || ["HEAD", "origin/", ":!", ":^", ":(exclude"].iter().any(|start| operand.starts_with(start))
}

fn fd(args: &[&str], shell: &mut Shell) -> Effect {
    match args.iter().position(|&word| words![word in "-x" "--exec" "-X" "--exec-batch"]) {
        Some(at) => FD.run(&args[..at], shell).and(run_on_files(&args[at + 1..], shell)),
        // In a cluster, as in `-Hx rm`, there is no telling where the command starts.
        None if Arguments::clustered(args, FD.values).has_flag(words!["-x" "-X" "--exec" "--exec-batch"]) => {
            Effect::command(Program::Fd)
        }
        None => FD.run(args, shell),
    }
}

fn find(args: &[&str], shell: &mut Shell) -> Effect {
    let args = &args
        [args.iter().take_while(|&&word| words![word in "-H" "-L" "-P" "-E" "-x" "-O2" "-O3"]).count()..];
    let (paths, mut expression) =
        args.split_at(args.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let breadth =
        paths.iter().map(|path| shell.breadth_of(path)).max().unwrap_or_else(|| shell.breadth_of("."));
    let mut effect = Effect::new(Rank::Search(breadth), Program::Find);
    while let Some(&primary) = expression.split_off_first() {
        match primary {
            "-delete" => effect = effect.and(Effect::command(Program::Find)),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => effect = effect.writing_if(true),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = expression.iter().take_while(|&&word| word != ";" && word != "+").count();
                effect = effect.and(run_on_files(&expression[..length], shell));
                expression = &expression[length..];
            }
            _ if words![primary in "-name" "-iname" "-path" "-ipath" "-regex" "-iregex" "-printf"] => {
                expression.split_off_first();
            }
            _ => {}
        }
    }
    effect
}
