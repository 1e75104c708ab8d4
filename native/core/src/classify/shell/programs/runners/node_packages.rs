//! npm, pnpm, Yarn and Bun, and the monorepo tools that run their scripts.

use smallvec::SmallVec;

use super::javascript::JEST_LIKE;
use super::{is_test_task, narrowing_of_root, test_task};
use crate::classify::shell::effect::{Effect, Narrowing, Rank};
use crate::classify::shell::programs::arguments::{Argument, Arguments, Words, has_flag, words, words_after};
use crate::classify::shell::programs::{purpose, run, run_named, scripts};
use crate::classify::shell::state::Shell;
use crate::model::Program;

/// A package manager: its flags, and the names under which its time is reported.
struct Manager {
    /// Flags whose value picks workspace packages.
    selectors: Words,
    itself: Program,
    install: Program,
    test: Program,
    check: Program,
    build: Program,
    lint: Program,
    other_script: Program,
}

const NPM: Manager = Manager {
    selectors: words!["-w" "--workspace"],
    itself: Program::Npm,
    install: Program::NpmInstall,
    test: Program::NpmTest,
    check: Program::NpmCheck,
    build: Program::NpmBuild,
    lint: Program::NpmLint,
    other_script: Program::NpmRun,
};

const PNPM: Manager = Manager {
    selectors: words!["-F" "--filter"],
    itself: Program::Pnpm,
    install: Program::PnpmInstall,
    test: Program::PnpmTest,
    check: Program::PnpmCheck,
    build: Program::PnpmBuild,
    lint: Program::PnpmLint,
    other_script: Program::PnpmRun,
};

const YARN: Manager = Manager {
    selectors: words![],
    itself: Program::Yarn,
    install: Program::YarnInstall,
    test: Program::YarnTest,
    check: Program::YarnCheck,
    build: Program::YarnBuild,
    lint: Program::YarnLint,
    other_script: Program::YarnRun,
};

const BUN: Manager = Manager {
    itself: Program::Bun,
    install: Program::BunInstall,
    test: Program::BunTest,
    check: Program::BunRun,
    build: Program::BunBuild,
    lint: Program::BunRun,
    other_script: Program::BunRun,
    ..PNPM
};

const READING_ACTIONS: Words = words!["ls" "list" "ll" "view" "info" "show" "outdated" "why" "explain"
    "search" "root" "prefix" "bin" "whoami" "ping" "help" ];
const WRITING_ACTIONS: Words = words!["publish" "pack" "link" "unlink" "init" "create" "version" "config"
    "cache" "store" "dedupe" "prune" "login" "patch" "pm"];
const DIRECTORIES: Words = words!["--prefix" "-C" "--dir" "--cwd"];

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match name {
        "npm" => NPM.run(args, shell),
        "pnpm" => PNPM.run(args, shell),
        "yarn" => YARN.run(args, shell),
        "bun" => BUN.run(args, shell),
        "npx" | "bunx" | "pnpx" => execute(args, shell).or_named(Program::Npx),
        "turbo" | "lerna" => turbo(args, shell),
        "nx" => nx(args, shell),
        _ => return None,
    })
}

impl Manager {
    fn run(&self, args: &[&str], shell: &mut Shell) -> Effect {
        self.with_own_flags(args, shell, |command, shell| match command {
            [] if self.itself == Program::Yarn => Effect::command(self.install),
            [] | ["run" | "run-script"] => Effect::read(self.itself),
            ["run" | "run-script", rest @ ..] => {
                self.with_own_flags(rest, shell, |script, shell| self.script(script, shell))
            }
            ["exec" | "dlx" | "x", rest @ ..] => execute(rest, shell).or_named(self.itself),
            ["workspace", _, rest @ ..] => self.nested(rest, shell).narrowed(Narrowing::Package),
            ["workspaces", "foreach", rest @ ..] | ["workspaces" | "recursive", rest @ ..] => {
                self.nested(rest, shell)
            }
            ["t" | "tst", args @ ..] => self.test_script("test", args, shell),
            [
                "install" | "i" | "ci" | "add" | "update" | "up" | "upgrade" | "remove" | "rm" | "uninstall"
                | "rebuild",
                ..,
            ] => Effect::command(self.install),
            ["audit", args @ ..] => {
                Effect::read_if(!args.iter().any(|word| word.ends_with("fix")), self.itself)
            }
            ["config" | "pkg" | "pm" | "cache", "get" | "list" | "ls", ..] | ["version"] => {
                Effect::read(self.itself)
            }
            [action, ..] if READING_ACTIONS(action) => Effect::read(self.itself),
            [action, ..] if WRITING_ACTIONS(action) => Effect::command(self.itself),
            ["test" | "start", ..] => self.script(command, shell),
            _ if self.itself == Program::Npm => Effect::command(self.itself),
            _ => self.script(command, shell),
        })
    }

    fn nested(&self, args: &[&str], shell: &mut Shell) -> Effect {
        shell.nested(|shell| self.run(args, shell)).unwrap_or_else(|_| Effect::unknown())
    }

    /// Applies the leading flags, which may pick a package or a directory, to what follows them.
    fn with_own_flags(
        &self,
        args: &[&str],
        shell: &mut Shell,
        inner: impl FnOnce(&[&str], &mut Shell) -> Effect,
    ) -> Effect {
        let (mut directory, mut narrowing) = (None, Narrowing::None);
        let rest = Arguments::whole(args, |flag| self.takes_value(flag)).after_flags(|flag, value| {
            if DIRECTORIES(flag) {
                directory = Some(value);
            } else if (self.selectors)(flag) && value != "*" {
                narrowing = Narrowing::Package;
            }
        });
        shell.within(directory, |shell| inner(rest, shell)).narrowed(narrowing)
    }

    fn takes_value(&self, flag: &str) -> bool {
        (self.selectors)(flag)
            || DIRECTORIES(flag)
            || words![flag in "--loglevel" "--registry" "--reporter" "--workspace-concurrency"]
    }

    /// A package's script or, for all but npm, an installed program or a file.
    fn script(&self, command: &[&str], shell: &mut Shell) -> Effect {
        let [name, args @ ..] = command else { return Effect::read(self.itself) };
        let is_file = [".ts", ".tsx", ".js", ".mjs", ".cjs"].iter().any(|ending| name.ends_with(ending));
        let task = |program| purpose::of_task(program, name, args);
        match name.split(':').next().unwrap_or(name) {
            _ if is_file => scripts::file(name, self.itself, args, shell),
            _ if is_test_task(name) => self.test_script(name, args, shell),
            "build" => task(self.build),
            "lint" => task(self.lint),
            // A script may have any name, so only names that stand for their tool are looked up.
            tool if tool == *name
                && words![tool in "jest" "vitest" "mocha" "ava" "playwright" "cypress" "tsc" "tsx" "node"
                    "eslint" "biome" "prettier" "turbo" "nx" "lerna" "vite" "next" "prisma" "ng"] =>
            {
                run_named(tool, args, shell).unwrap_or(Effect::command(self.other_script))
            }
            _ => task(self.other_script),
        }
    }

    fn test_script(&self, name: &str, args: &[&str], shell: &Shell) -> Effect {
        let program = match name {
            "check" => self.check,
            "verify" => self.other_script,
            _ => self.test,
        };
        // Before `--`, the manager takes its own flags from among the script's.
        let mut narrowing = Narrowing::None;
        let mut passed: SmallVec<[&str; 16]> = SmallVec::new();
        let mut words = args.iter().copied();
        while let Some(word) = words.next().filter(|&word| word != "--") {
            let (flag, attached) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            if DIRECTORIES(flag) {
                narrowing =
                    narrowing.max(narrowing_of_root(attached.or_else(|| words.next()).unwrap_or("."), shell));
            } else if (self.selectors)(flag) {
                attached.or_else(|| words.next());
                narrowing = Narrowing::Package;
            } else {
                passed.push(word);
            }
        }
        passed.extend(words);
        // `pnpm test run` hands Vitest its subcommand.
        let passed = passed.strip_prefix(&["run"]).unwrap_or(&passed);
        test_task(name, &JEST_LIKE, program, passed, shell).narrowed(narrowing)
    }
}

/// `npx` and its kin.
fn execute(args: &[&str], shell: &mut Shell) -> Effect {
    let (mut script, mut narrowing) = (None, Narrowing::None);
    let takes_value = words!["-p" "--package" "-c" "--call" "-w" "--workspace" "--prefix"];
    let command = Arguments::whole(args, takes_value).after_flags(|flag, value| match flag {
        "-c" | "--call" => script = Some(value),
        "-w" | "--workspace" => narrowing = Narrowing::Package,
        _ => {}
    });
    let effect = match script {
        Some(script) => shell.run_script(script),
        None if command.first().is_some_and(|name| name.starts_with('@')) => {
            let tool = command[0][1..].split('@').next().and_then(tool_of_scoped_package);
            tool.and_then(|tool| run_named(tool, &command[1..], shell)).unwrap_or_else(Effect::unknown)
        }
        None => run(command, shell),
    };
    effect.narrowed(narrowing)
}

fn tool_of_scoped_package(package: &str) -> Option<&'static str> {
    match package {
        "playwright/test" => Some("playwright"),
        "biomejs/biome" => Some("biome"),
        "angular/cli" => Some("ng"),
        "ast-grep/cli" => Some("ast-grep"),
        _ => None,
    }
}

/// `turbo [run] tasks… [-- arguments]`, and Lerna, which reads the same.
fn turbo(args: &[&str], shell: &Shell) -> Effect {
    let selectors = words!["-F" "--filter" "--scope"];
    let arguments =
        Arguments::whole(args, |flag| selectors(flag) || words![flag in "--concurrency" "--output-logs"]);
    let (mut effect, mut narrowing) = (Effect::NOTHING, Narrowing::None);
    let passed = words_after(args, words!["--"]).unwrap_or_default();
    for argument in arguments.take_while(|&argument| argument != Argument::Separator) {
        match argument {
            Argument::Flag(flag, _) if selectors(flag) || words![flag in "--affected" "--since"] => {
                narrowing = Narrowing::Package
            }
            Argument::Flag("--dry" | "--dry-run", _) => return Effect::read(Program::Turbo),
            Argument::Operand(task) if is_test_task(task) && !effect.is_test() => {
                effect = effect.and(test_task(task, &JEST_LIKE, Program::Turbo, passed, shell));
            }
            Argument::Operand(task) if task != "run" => {
                effect = effect.and(purpose::of_task(Program::Turbo, task, passed));
            }
            _ => {}
        }
    }
    if effect.rank == Rank::Neutral { Effect::command(Program::Turbo) } else { effect.narrowed(narrowing) }
}

fn nx(args: &[&str], shell: &Shell) -> Effect {
    let test = |args, narrowing| JEST_LIKE.run(Program::Nx, args, shell).narrowed(narrowing);
    match args {
        ["test", project, args @ ..] if !project.starts_with('-') => test(args, Narrowing::Package),
        ["test", args @ ..] => test(args, Narrowing::None),
        ["run", target, args @ ..] if target.split(':').nth(1) == Some("test") => {
            test(args, Narrowing::Package)
        }
        [mode @ ("run-many" | "affected"), args @ ..]
            if args.iter().any(|word| word.split(['=', ',']).any(|task| task == "test")) =>
        {
            let is_partial = *mode == "affected" || has_flag(args, words!["-p" "--projects"]);
            let does_more =
                args.iter().any(|word| word.split(['=', ',']).any(words!["build" "lint" "typecheck" "-u"]));
            test(&[], if is_partial { Narrowing::Package } else { Narrowing::None })
                .leaving_output_if(does_more)
                .writing_if(args.contains(&"-u"))
        }
        ["show" | "list" | "report", ..] => Effect::read(Program::Nx),
        [task, args @ ..] => purpose::of_task(Program::Nx, task, args),
        [] => Effect::command(Program::Nx),
    }
}
