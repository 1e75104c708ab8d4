//! Toolchains and their test runners, a file for each family.

pub mod compiled;
pub mod javascript;
pub mod jvm;
pub mod node_packages;
pub mod python;
pub mod scripting;
pub mod tasks;

use super::arguments::{Argument, Arguments, Words, words};
use super::purpose;
use super::utilities::is_file;
use crate::classify::shell::effect::{Breadth, Effect, Marks, Narrowing};
use crate::classify::shell::state::Shell;
use crate::model::Program;

/// What a test runner's arguments mean. A flag that is in no set takes no value and changes nothing.
pub struct Runner {
    /// Whether `-xvs` is three flags.
    has_clusters: bool,
    /// Flags whose value does not matter.
    values: Words,
    /// Flags that take every operand up to the next flag, and whose values do not matter.
    variadic: Words,
    /// Flags whose value picks tests by file or name.
    filters: Words,
    /// Flags without a value that pick some tests, such as those that last failed.
    subsets: Words,
    /// Flags whose value picks a package.
    packages: Words,
    /// Flags whose value is the directory or manifest to test.
    roots: Words,
    /// Flags whose value is a file to write.
    outputs: Words,
    /// Flags that rewrite snapshots or other files.
    updates: Words,
    /// Flags that print something and run no test.
    listings: Words,
    /// How much an operand narrows the run.
    operand: fn(&str) -> Narrowing,
}

const PLAIN: Runner = Runner {
    has_clusters: false,
    values: words![],
    variadic: words![],
    filters: words![],
    subsets: words![],
    packages: words![],
    roots: words![],
    outputs: words![],
    updates: words![],
    listings: words![],
    operand: |_| Narrowing::Filter,
};

/// For a script that hands its arguments to a runner that we cannot see.
pub const ANY: Runner = Runner {
    values: words!["-c" "--config" "-j" "--jobs" "-n" "--workers" "--parallel" "--timeout" "--reporter"
        "--format" "--env" "--settings" "--verbosity" "--tb" "--color" "--log-level" "--seed" "--profile"
        "--features"],
    filters: words!["-k" "-t" "-g" "--grep" "--filter" "-run" "--testNamePattern" "--testPathPattern"
        "--tests"],
    packages: words!["-p" "--package"],
    updates: words!["-u" "--update" "-update" "--updateSnapshot" "--update-snapshots" "--snapshot-update"
        "--bless" "--fix" "--write"],
    listings: words!["--list"],
    ..PLAIN
};

impl Runner {
    pub fn run(&self, program: Program, args: &[&str], shell: &Shell) -> Effect {
        let takes_value = |flag: &str| {
            [self.values, self.filters, self.packages, self.roots, self.outputs].iter().any(|set| set(flag))
                || is_named_for_a_value(flag)
        };
        let arguments = if self.has_clusters {
            Arguments::clustered(args, takes_value)
        } else {
            Arguments::whole(args, takes_value)
        };
        let (mut narrowing, mut reports, mut writes, mut is_in_list) = (Narrowing::None, false, false, false);
        for argument in arguments {
            if let Argument::Flag(flag, _) = argument {
                is_in_list = (self.variadic)(flag);
            }
            narrowing = narrowing.max(match argument {
                Argument::Flag(flag, _)
                    if flag == "--help" || flag == "--version" || (self.listings)(flag) =>
                {
                    return Effect::read(program);
                }
                Argument::Flag(flag, pattern) if (self.filters)(flag) && matches_every_test(pattern) => {
                    Narrowing::None
                }
                Argument::Flag(flag, _) if (self.filters)(flag) || (self.subsets)(flag) => Narrowing::Filter,
                Argument::Flag(flag, _) if (self.packages)(flag) => Narrowing::Package,
                Argument::Flag(flag, path) if (self.roots)(flag) => narrowing_of_root(path, shell),
                Argument::Flag(flag, value) => {
                    reports |= (self.outputs)(flag) && is_file(value);
                    writes |= (self.updates)(flag) && !words![value in "false" "none"];
                    Narrowing::None
                }
                Argument::Operand(operand)
                    if is_in_list || is_setting(operand) || is_everything(operand, shell) =>
                {
                    Narrowing::None
                }
                Argument::Operand(operand) => (self.operand)(operand),
                Argument::Separator => Narrowing::None,
            });
        }
        shell.test(program, narrowing).leaving_output_if(reports).writing_if(writes)
    }
}

/// What a flag says of a test run whatever the runner, since plugins add more than a table can hold.
pub fn by_common_flags(test: Effect, words: &[&str]) -> Effect {
    let (mut reports, mut writes) = (false, false);
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
        let (flag, value) = word.split_once('=').unwrap_or((word, words.get(at + 1).unwrap_or(&"on")));
        if words![flag in "--init" "--clearCache" "--migrate-configuration" "--generate-configuration"] {
            return Effect::command(test.slowest.program);
        }
        reports |= flag == "--cov-report" && value.contains(':') && !value.starts_with("term");
        writes |= asks_to_rewrite(flag, value);
    }
    test.leaving_output_if(reports).writing_if(writes)
}

/// Whether a flag or a variable has tests rewrite what they expect.
pub fn asks_to_rewrite(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_off = words![value in "" "0" "no" "false" "none" "never" "disabled"]
        || name.contains("no-")
        || name.contains("no_");
    let is_rewrite = ["update", "bless", "regen", "record"].iter().any(|verb| name.contains(verb))
        || name.ends_with("snapshot")
        || name == "fix";
    !is_off && is_rewrite || words![value in "overwrite" "accept"] && !name.starts_with('-')
}

/// Plugins add more flags than a table can hold, but `--log-format` and its like say that a value follows.
fn is_named_for_a_value(flag: &str) -> bool {
    let is_noun = words!["format" "level" "mode" "context" "bucket" "dir" "timeout" "threshold" "seed"
        "type" "provider" "reporter" "size" "count" "limit" "url" "host" "port" "backend" "style"
        "strategy"];
    flag.starts_with("--")
        && !flag.starts_with("--no-")
        && flag.rsplit(['-', '.']).next().is_some_and(is_noun)
}

fn matches_every_test(pattern: &str) -> bool {
    words![pattern in "." ".*" "*" "*.py" "test*.py" "test_*.py" "*_test.py"]
}

/// The value of a flag that no table lists, rather than a test's name.
fn is_setting(operand: &str) -> bool {
    words![operand in "true" "false" "always" "never" "auto"]
        || operand.starts_with("{\"")
        || operand.trim_end_matches('%').bytes().all(|byte| byte.is_ascii_digit())
}

/// `.`, Go's `./...`, or the project's own path.
fn is_everything(operand: &str, shell: &Shell) -> bool {
    let path = operand.strip_suffix("...").unwrap_or(operand);
    words![path in "" "." "./" "//"] || shell.locate(path) == Some(shell.project.root())
}

/// A directory or manifest below the project's root stands for one package.
fn narrowing_of_root(path: &str, shell: &Shell) -> Narrowing {
    let is_manifest = [".toml", ".xml", ".json"].iter().any(|ending| path.ends_with(ending));
    let directory =
        if is_manifest { path.rsplit_once('/').map_or(".", |(directory, _)| directory) } else { path };
    if shell.breadth_of(directory) <= Breadth::Unknown { Narrowing::Package } else { Narrowing::None }
}

const NAME_SEPARATORS: [char; 3] = [':', '-', '_'];

/// Whether a script or target is the project's `test`, `verify` or `check`, or a variant such as `test:unit`.
fn is_test_task(name: &str) -> bool {
    let is_test = words!["test" "tests"];
    let is_kind = words!["unit" "integration" "e2e" "smoke" "acceptance" "run" "ci" "all" "quick" "fast"
        "backend" "frontend" "api" "web" "go" "py" "python" "js" "rust" "doc"];
    let is_chore = words!["build" "compile" "setup" "prepare" "init" "install" "deps" "clean" "reset"
        "gen" "generate" "lint" "format" "seed" "migrate" "db" "data" "fixtures" "env" "up" "down" "start"
        "stop" "deploy" "publish" "image"];
    let mut parts = name.split(NAME_SEPARATORS);
    match (parts.next(), parts.next()) {
        (_, None) => is_test(name) || words![name in "verify" "check" "e2e" "unittest" "unittests" "pytest"],
        (Some(kind), Some(second)) if is_test(kind) || is_kind(kind) && is_test(second) => {
            !name.split(NAME_SEPARATORS).any(is_chore)
        }
        _ => false,
    }
}

/// A task that `is_test_task`, with its arguments. Its name may say that it writes, as `test:update` does.
fn test_task(name: &str, runner: &Runner, program: Program, args: &[&str], shell: &Shell) -> Effect {
    let writes = name
        .split(NAME_SEPARATORS)
        .any(words!["update" "u" "fix" "bless" "record" "accept" "write" "regen" "regenerate"]);
    runner.run(program, args, shell).writing_if(writes).marked_if(purpose::names_a_gate(name), Marks::GATES)
}
