//! Python, its environment managers and its test runners.

use super::{ANY, PLAIN, Runner, is_test_task, test_task};
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::programs::arguments::{Argument, Arguments, Words, subcommands, words};
use crate::classify::shell::programs::{as_the_team_says, purpose, run, run_named, scripts};
use crate::classify::shell::state::Shell;
use crate::model::Program;

const PYTEST: Runner = Runner {
    has_clusters: true,
    values: words!["-c" "-p" "-n" "-o" "-r" "-W" "--tb" "--maxfail" "--durations" "--durations-min"
        "--timeout" "--timeout-method" "--color" "--capture" "--cov" "--cov-report" "--cov-config"
        "--cov-fail-under" "--ignore" "--ignore-glob" "--deselect" "--rootdir" "--confcutdir" "--basetemp"
        "--numprocesses" "--dist" "--reruns" "--log-level" "--log-cli-level" "--import-mode"
        "--override-ini" "--asyncio-mode" "--ds" "--show-capture" "--hypothesis-profile" "--config-file"
        "--browser" "--assert"],
    filters: words!["-k" "-m"],
    subsets: words!["--lf" "--last-failed" "--testmon" "--picked"],
    outputs: words!["--junitxml" "--junit-xml" "--html" "--report-log" "--log-file" "--json-report-file"],
    updates: words!["--snapshot-update" "--update-snapshots" "--force-regen" "--regen-all"
        "--inline-snapshot" "--record-mode" "--update-goldens" "--update-data" "--accept"],
    listings: words!["-h" "-V" "--co" "--collect-only" "--collectonly" "--fixtures" "--markers"
        "--setup-plan"],
    ..PLAIN
};

const UNITTEST: Runner = Runner {
    has_clusters: true,
    values: words!["-t" "--top-level-directory"],
    filters: words!["-k" "-p" "--pattern"],
    roots: words!["-s" "--start-directory"],
    listings: words!["-h"],
    operand: |operand| if operand == "discover" { Narrowing::None } else { Narrowing::Filter },
    ..PLAIN
};

const DJANGO: Runner = Runner {
    values: words!["--settings" "-v" "--verbosity" "--parallel" "--testrunner" "--pythonpath"
        "--exclude-tag"],
    filters: words!["-k" "--tag" "-p" "--pattern"],
    listings: words!["-h"],
    ..PLAIN
};

const ENVIRONMENT_VALUES: Words = words!["-p" "--python" "--with" "-w" "--with-requirements"
    "--with-editable" "--extra" "--group" "--only-group" "--no-group" "--package" "--project"
    "--directory" "-C" "--env-file" "--from" "--spec" "--index" "--index-url" "-n" "--name" "--prefix"
    "-e" "--environment" "--cwd"];

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match name {
        "python" | "python3" | "py" | "pypy" => python(args, shell),
        "pytest" | "py.test" => pytest(args, shell),
        "nose2" | "nosetests" | "trial" | "behave" => ANY.run(Program::TestRunner, args, shell),
        "django-admin" => django(args, shell),
        "tox" => sessions(Program::Tox, args, shell),
        "nox" => sessions(Program::Nox, args, shell),
        "coverage" => match args {
            ["run", args @ ..] => python(args, shell),
            ["report", ..] => Effect::read(Program::Python),
            _ => Effect::command(Program::Python),
        },
        "pip" | "pip3" => pip(args, Program::Pip, Program::PipInstall),
        "uv" => manager(Program::Uv, Program::UvInstall, args, shell),
        "uvx" => in_environment(args, shell, run).or_named(Program::Uv),
        "poetry" => manager(Program::Poetry, Program::PoetryInstall, args, shell),
        "conda" | "mamba" | "micromamba" => manager(Program::Conda, Program::Conda, args, shell),
        "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "pipx" => {
            manager(Program::Other, Program::Other, args, shell)
        }
        _ => return None,
    })
}

pub fn django(args: &[&str], shell: &Shell) -> Effect {
    match args {
        ["test", args @ ..] => DJANGO.run(Program::DjangoTest, args, shell),
        ["showmigrations" | "sqlmigrate" | "diffsettings" | "help", ..] => Effect::read(Program::Django),
        [task, args @ ..] => purpose::of_task(Program::Django, task, args),
        [] => Effect::command(Program::Django),
    }
}

fn pytest(args: &[&str], shell: &Shell) -> Effect {
    PYTEST.run(Program::Pytest, args, shell)
}

fn python(args: &[&str], shell: &mut Shell) -> Effect {
    let mut arguments =
        Arguments::clustered(args, words!["-m" "-c" "-W" "-X" "--source" "--rcfile" "--include" "--omit"]);
    while let Some(argument) = arguments.next() {
        let args = arguments.rest;
        return match argument {
            Argument::Flag("-m", "unittest") => UNITTEST.run(Program::Unittest, args, shell),
            Argument::Flag("-m", "doctest") => shell.test(Program::TestRunner, Narrowing::Filter),
            Argument::Flag("-m", "django") => django(args, shell),
            Argument::Flag("-m", "json.tool") => Effect::read_if(
                Arguments::whole(args, words!["--indent"]).operands().count() < 2,
                Program::Python,
            )
            .quick(),
            Argument::Flag("-m", module)
                if words![module in "pytest" "pip" "coverage" "tox" "nox" "nose2" "mypy" "ruff" "black"
                    "flake8" "pylint" "pyright" "uv" "poetry" "uvicorn" "jupyter" "alembic"] =>
            {
                run_named(module, args, shell).unwrap_or(Effect::command(Program::Python))
            }
            Argument::Flag("-m", module) => {
                let effect = purpose::of_program(Effect::command(Program::Python), module, args);
                as_the_team_says(&[&[module], args].concat(), effect, shell)
            }
            Argument::Flag("-c", _) => break,
            Argument::Operand("setup.py") if args == ["test"] => {
                shell.test(Program::TestRunner, Narrowing::None)
            }
            Argument::Operand(path) => scripts::file(path, Program::Python, args, shell),
            _ => continue,
        };
    }
    Effect::command(Program::Python)
}

fn pip(args: &[&str], itself: Program, install: Program) -> Effect {
    match subcommands(args, words![]) {
        ("install" | "uninstall" | "sync" | "download" | "wheel", _) => Effect::command(install),
        ("list" | "show" | "freeze" | "check" | "tree" | "index" | "inspect" | "help", _)
        | ("config" | "cache", "list" | "dir") => Effect::read(itself),
        _ => Effect::command(itself),
    }
}

/// uv, Poetry, conda and their kin.
fn manager(itself: Program, install: Program, args: &[&str], shell: &mut Shell) -> Effect {
    in_environment(args, shell, |command, shell| match command {
        ["run", rest @ ..] | ["tool", "run", rest @ ..] => {
            in_environment(rest, shell, |command, shell| match command {
                _ if rest.first() == Some(&"-m") => python(rest, shell),
                [task, args @ ..] if *task != "pytest" && is_test_task(task) => {
                    test_task(task, &PYTEST, Program::TestScript, args, shell)
                }
                [path, args @ ..] if path.ends_with(".py") => {
                    scripts::file(path, Program::Python, args, shell)
                }
                [] => Effect::command(itself),
                _ => run(command, shell).or_named(itself),
            })
        }
        ["test", args @ ..] => pytest(args, shell),
        ["pip", args @ ..] => pip(args, itself, install),
        ["activate" | "deactivate", ..] => Effect::neutral(),
        ["install" | "sync" | "add" | "remove" | "update" | "lock", ..] => Effect::command(install),
        ["list" | "show" | "info" | "tree" | "search" | "graph" | "help", ..]
        | ["env" | "python" | "tool", "list" | "info" | "find", ..] => Effect::read(itself),
        _ => Effect::command(itself),
    })
}

/// Applies the leading flags, which may pick a package or a directory, to what follows them.
fn in_environment(
    args: &[&str],
    shell: &mut Shell,
    inner: impl FnOnce(&[&str], &mut Shell) -> Effect,
) -> Effect {
    let (mut directory, mut narrowing) = (None, Narrowing::None);
    let command = Arguments::whole(args, ENVIRONMENT_VALUES).after_flags(|flag, value| match flag {
        "--directory" | "-C" | "--cwd" => directory = Some(value),
        "--package" => narrowing = Narrowing::Package,
        _ => {}
    });
    shell.within(directory, |shell| inner(command, shell)).narrowed(narrowing)
}

/// tox and nox run tests unless their environments are named for something else.
/// pytest gets what follows `--`.
fn sessions(program: Program, args: &[&str], shell: &Shell) -> Effect {
    let (own, passed) = args.split_at(args.iter().position(|&word| word == "--").unwrap_or(args.len()));
    let is_test = |name: &str| {
        name.starts_with("py") && !words![name in "pylint" "pyright"]
            || name.contains("test")
            || name.starts_with(|first: char| first.is_ascii_digit())
            || words![name in "unit" "integration" "cov" "coverage" "ALL"]
    };
    let (mut has_tests, mut has_others) = (false, false);
    for argument in Arguments::whole(own, words!["-e" "-s" "--session" "--sessions"]) {
        match argument {
            Argument::Flag("-l" | "-a" | "--list" | "--listenvs" | "-h" | "--help", _)
            | Argument::Operand("list" | "config") => {
                return Effect::read(program);
            }
            Argument::Flag("-e" | "-s" | "--session" | "--sessions", names) => {
                has_tests |= names.split(',').any(is_test);
                has_others |= !names.split(',').all(is_test);
            }
            _ => {}
        }
    }
    if has_others && !has_tests {
        return Effect::command(program);
    }
    PYTEST.run(program, passed.get(1..).unwrap_or(&[]), shell).writing_if(has_others)
}
