//! JavaScript's runtimes and test runners.

use super::{PLAIN, Runner, is_test_task, test_task};
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::programs::arguments::{Arguments, Words, has_flag, words};
use crate::classify::shell::programs::{run, scripts};
use crate::classify::shell::state::Shell;
use crate::model::Program;

/// Jest and Vitest, and so also a package's `test` script, which most often runs one of them or Mocha.
pub const JEST_LIKE: Runner = Runner {
    values: words!["-c" "--config" "--reporter" "--reporters" "-R" "--maxWorkers" "--max-workers"
        "--minWorkers" "--workers" "--testTimeout" "--test-timeout" "--timeout" "--env" "--environment"
        "--testEnvironment" "--pool" "--mode" "--retry" "--retries" "--coverageReporters"
        "--coverageDirectory" "--coverage.reporter" "--coverage.provider" "--coverage.include"
        "--collectCoverageFrom" "--browser.name" "--exclude" "--setupFiles" "--require" "--import"
        "--preload" "--browsers" "--seed" "--loglevel" "--configuration" "--concurrency"
        "--test-reporter"],
    variadic: words!["--testPathIgnorePatterns" "--modulePathIgnorePatterns" "--coveragePathIgnorePatterns"],
    filters: words!["-t" "--testNamePattern" "--test-name-pattern" "--testPathPattern"
        "--testPathPatterns" "--testMatch" "--testRegex" "--testFile" "-g" "--grep" "--fgrep" "--filter"
        "--spec" "--include" "--shard" "--changedSince" "--dir"],
    subsets: words!["-o" "--onlyChanged" "--onlyFailures" "--changed" "--lastCommit" "--findRelatedTests"
        "--last-failed"],
    packages: words!["--project" "--projects" "--selectProjects"],
    roots: words!["--root" "--rootDir"],
    outputs: words!["--outputFile" "--reporter-outfile"],
    updates: words!["-u" "--update" "--updateSnapshot" "--update-snapshot" "--update-snapshots"
        "--fix" "--write"],
    listings: words!["-h" "--listTests" "--showConfig" "--list"],
    ..PLAIN
};

const MOCHA: Runner = Runner {
    values: words!["-R" "--reporter" "-O" "--reporter-option" "--reporter-options" "-r" "--require" "-t"
        "--timeout" "-s" "--slow" "-u" "--ui" "--config" "--extension" "--ignore" "--exclude" "--file"
        "--loader" "--import" "-n"],
    filters: words!["-g" "--grep" "-f" "--fgrep" "--spec"],
    listings: words!["-h" "-V" "--list-reporters"],
    ..PLAIN
};

const NODE_TEST: Runner = Runner {
    values: |flag| NODE_VALUES(flag) && flag != "--test-name-pattern",
    filters: words!["--test-name-pattern" "--test-shard"],
    subsets: words!["--test-only"],
    updates: words!["--test-update-snapshots"],
    ..PLAIN
};

const DENO_TEST: Runner = Runner {
    values: words!["-c" "--config" "--import-map" "--reporter"],
    filters: words!["--filter"],
    outputs: words!["--junit-path"],
    updates: words!["-u" "--update"],
    ..PLAIN
};

const PLAYWRIGHT: Runner = Runner {
    values: words!["-c" "--config" "--reporter" "-j" "--workers" "--timeout" "--retries" "--trace"
        "--browser" "--output" "--grep-invert"],
    filters: words!["-g" "--grep" "--shard"],
    subsets: words!["--last-failed" "--only-changed"],
    packages: words!["--project"],
    updates: words!["-u" "--update-snapshots"],
    listings: words!["-h" "--list"],
    ..PLAIN
};

const CYPRESS: Runner = Runner {
    values: words!["-b" "--browser" "-c" "--config" "-C" "--config-file" "-e" "--env" "-r" "--reporter"
        "--key"],
    filters: words!["-s" "--spec"],
    roots: words!["-P" "--project"],
    ..PLAIN
};

const AVA: Runner = Runner { filters: words!["-m" "--match" "-g" "--grep" "--filter"], ..JEST_LIKE };

const NODE_VALUES: Words = words!["-r" "--require" "--import" "--loader" "--experimental-loader"
    "--env-file" "-C" "--conditions" "--tsconfig" "--project" "--test-reporter"
    "--test-reporter-destination" "--test-name-pattern" "--test-skip-pattern" "--test-concurrency"
    "--test-timeout"];

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match (name, args) {
        ("node" | "nodejs" | "tsx" | "ts-node" | "vite-node", _) => node(args, shell),
        ("jest", _) | ("react-scripts" | "craco", ["test", ..]) => {
            JEST_LIKE.run(Program::Jest, &args[usize::from(name != "jest")..], shell)
        }
        ("vitest", _) => vitest(args, shell),
        ("mocha" | "_mocha", _) => MOCHA.run(Program::Mocha, args, shell),
        ("ava" | "tap" | "tape" | "uvu" | "jasmine" | "bats", _) => AVA.run(Program::TestRunner, args, shell),
        ("karma", ["start", ..]) => shell.test(Program::TestRunner, Narrowing::None),
        ("ng" | "ember" | "hardhat", ["test", args @ ..]) => JEST_LIKE.run(Program::TestRunner, args, shell),
        ("playwright", ["test", args @ ..]) => PLAYWRIGHT.run(Program::PlaywrightTest, args, shell),
        ("cypress", ["run", args @ ..]) => CYPRESS.run(Program::Cypress, args, shell),
        ("deno", ["test", args @ ..]) => DENO_TEST.run(Program::DenoTest, args, shell),
        ("deno", ["task", task, args @ ..]) if is_test_task(task) => {
            test_task(task, &DENO_TEST, Program::DenoTest, args, shell)
        }
        ("c8" | "nyc", _) => {
            let takes_value =
                words!["-r" "--reporter" "-x" "--exclude" "-n" "--include" "--lines" "--require"];
            run(Arguments::whole(args, takes_value).after_flags(|_, _| {}), shell)
        }
        _ => return None,
    })
}

fn node(args: &[&str], shell: &mut Shell) -> Effect {
    let (mut runs_tests, mut evaluates, mut runs_task) = (false, false, false);
    let operands = Arguments::whole(args, NODE_VALUES).after_flags(|flag, _| {
        runs_tests |= flag == "--test";
        runs_task |= flag == "--run";
        evaluates |= words![flag in "-e" "--eval" "-p" "--print" "-c" "--check"];
    });
    match operands {
        _ if runs_tests => NODE_TEST.run(Program::NodeTest, args, shell),
        [task, args @ ..] if runs_task && is_test_task(task) => {
            test_task(task, &JEST_LIKE, Program::TestScript, args, shell)
        }
        [path, args @ ..] if !evaluates => scripts::file(path, Program::Node, args, shell),
        _ => Effect::command(Program::Node),
    }
}

fn vitest(args: &[&str], shell: &Shell) -> Effect {
    const VITEST: Runner = Runner {
        roots: words!["-r" "--root"],
        operand: |operand| {
            if words![operand in "run" "watch" "dev"] { Narrowing::None } else { Narrowing::Filter }
        },
        ..JEST_LIKE
    };
    match args {
        ["list", args @ ..] => Effect::read_if(!has_flag(args, words!["--json"]), Program::Vitest),
        ["bench" | "init", ..] => Effect::command(Program::Vitest),
        _ => VITEST.run(Program::Vitest, args, shell),
    }
}
