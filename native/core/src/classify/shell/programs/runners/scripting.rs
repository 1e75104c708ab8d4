//! Ruby, PHP, Elixir and Perl.

use super::{ANY, PLAIN, Runner, is_test_task, test_task};
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::programs::arguments::{Arguments, skip_flags, words};
use crate::classify::shell::programs::builtins::with_variable;
use crate::classify::shell::programs::{run, scripts};
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::assignment;
use crate::model::Program;

const RSPEC: Runner = Runner {
    has_clusters: true,
    values: words!["-f" "--format" "-r" "--require" "-I" "--seed" "--order" "-O" "--options"
        "--exclude-pattern"],
    filters: words!["-e" "--example" "-E" "--example-matches" "-t" "--tag" "-P" "--pattern"],
    subsets: words!["--only-failures" "-n" "--next-failure"],
    outputs: words!["-o" "--out"],
    listings: words!["-h" "-v" "--dry-run"],
    ..PLAIN
};

const MINITEST: Runner = Runner {
    values: words!["-s" "--seed" "-e" "--environment" "--exclude"],
    filters: words!["-n" "--name" "-i" "--include"],
    listings: words!["-h"],
    operand: |operand| if assignment(operand).is_some() { Narrowing::None } else { Narrowing::Filter },
    ..PLAIN
};

const PHPUNIT: Runner = Runner {
    values: words!["-c" "--configuration" "--bootstrap" "-d" "--exclude-group" "--order-by" "--processes"
        "--env"],
    filters: words!["--filter" "--group" "--covers"],
    subsets: words!["--dirty"],
    packages: words!["--testsuite"],
    outputs: words!["--log-junit" "--coverage-html" "--coverage-clover" "--coverage-xml"
        "--coverage-cobertura"],
    listings: words!["-h" "--list-tests" "--list-groups" "--list-suites"],
    ..PLAIN
};

const MIX: Runner = Runner {
    values: words!["--seed" "--max-failures" "--max-cases" "--timeout" "--include" "--exclude"
        "--formatter" "--slowest"],
    filters: words!["--only" "-n" "--name-pattern" "--partitions"],
    subsets: words!["--failed" "--stale"],
    ..PLAIN
};

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match (name, args) {
        ("bundle", ["exec", command @ ..]) => run(command, shell).or_named(Program::Bundle),
        ("bundle", [] | ["install" | "update" | "add", ..]) => Effect::command(Program::BundleInstall),
        ("bundle", ["list" | "show" | "info" | "outdated", ..]) => Effect::read(Program::Bundle),
        ("gem", ["list" | "info" | "which" | "env" | "search" | "contents", ..]) => {
            Effect::read(Program::Ruby)
        }
        ("rspec", _) => RSPEC.run(Program::Rspec, args, shell),
        ("cucumber" | "parallel_rspec" | "behat" | "prove" | "busted", _) => {
            ANY.run(Program::TestRunner, args, shell)
        }
        ("rails", _) => rake(Program::RailsTest, Program::Rails, args, shell),
        ("rake", _) => rake(Program::RakeTest, Program::Rake, args, shell),
        ("ruby", _) => match skip_flags(args, words!["-I" "-r" "-C"]) {
            [path, ..] if is_ruby_test(path) && !args.contains(&"-c") => {
                shell.test(Program::TestRunner, Narrowing::Filter)
            }
            [path, args @ ..] => scripts::file(path, Program::Ruby, args, shell),
            [] => Effect::command(Program::Ruby),
        },
        ("php", _) => match Arguments::whole(args, words!["-d" "-c" "-r"]).after_flags(|_, _| {}) {
            [path, args @ ..] => scripts::file(path, Program::Php, args, shell),
            [] => Effect::read_if(matches!(args, ["-m" | "-i" | "--ini"]), Program::Php),
        },
        ("phpunit" | "paratest" | "simple-phpunit", _) => PHPUNIT.run(Program::Phpunit, args, shell),
        ("pest", _) => PHPUNIT.run(Program::Pest, args, shell),
        ("artisan" | "sail", ["test", args @ ..]) => PHPUNIT.run(Program::Phpunit, args, shell),
        ("artisan", ["route:list" | "migrate:status" | "list" | "about", ..]) => {
            Effect::read(Program::Artisan)
        }
        ("sail", ["artisan" | "composer" | "php", ..]) => run(args, shell),
        ("composer", _) => composer(args, shell),
        ("mix", ["test" | "coveralls", args @ ..]) => MIX.run(Program::MixTest, args, shell),
        ("mix", ["help" | "deps" | "deps.tree" | "hex.outdated" | "phx.routes", ..]) => {
            Effect::read(Program::Mix)
        }
        ("rebar3", ["eunit" | "ct", args @ ..]) => ANY.run(Program::TestRunner, args, shell),
        _ => return None,
    })
}

fn is_ruby_test(path: &str) -> bool {
    let is_in_suite = path.contains("test/") && path.contains("/test_") && path.ends_with(".rb");
    is_in_suite || path.ends_with("_test.rb") || path.ends_with("_spec.rb")
}

fn rake(test: Program, other: Program, args: &[&str], shell: &Shell) -> Effect {
    let is_test = |task: &str| is_test_task(task) || words![task in "spec" "t"] || task.starts_with("spec:");
    let Some(at) = args.iter().position(|task| is_test(task)) else {
        return Effect::read_if(
            matches!(args, ["routes" | "-T" | "--tasks" | "db:migrate:status" | "about", ..]),
            other,
        );
    };
    let earlier = Arguments::whole(&args[..at], words![]).operands().find(|word| assignment(word).is_none());
    if earlier.is_some_and(words!["generate" "g" "destroy" "new" "runner" "console" "server"]) {
        return Effect::command(other);
    }
    // `test:models` is the tests of one directory.
    let narrowing =
        if args[at].contains(':') && args[at] != "test:all" { Narrowing::Package } else { Narrowing::None };
    let effect = test_task(args[at], &MINITEST, test, &args[at + 1..], shell).narrowed(narrowing);
    args.iter().filter_map(|word| assignment(word)).fold(effect, with_variable).writing_if(earlier.is_some())
}

fn composer(args: &[&str], shell: &mut Shell) -> Effect {
    match skip_flags(args, words!["-d" "--working-dir"]) {
        ["run" | "run-script", task, args @ ..] | [task, args @ ..] if is_test_task(task) => {
            test_task(task, &PHPUNIT, Program::TestScript, args, shell)
        }
        ["exec", command @ ..] => run(skip_flags(command, words![]), shell).or_named(Program::Composer),
        ["install" | "update" | "require" | "remove", ..] => Effect::command(Program::ComposerInstall),
        ["show" | "info" | "outdated" | "why" | "licenses" | "audit", ..] => Effect::read(Program::Composer),
        _ => Effect::command(Program::Composer),
    }
}
