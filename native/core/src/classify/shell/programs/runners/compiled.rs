//! Rust, Go, .NET, Swift, Dart, C and Zig.

use super::{ANY, PLAIN, Runner};
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::programs::arguments::{Arguments, has_flag, skip_flags, words};
use crate::classify::shell::programs::run;
use crate::classify::shell::state::Shell;
use crate::model::Program;

/// Both `cargo test` with the harness's flags after `--`, and nextest.
const CARGO: Runner = Runner {
    values: words!["-F" "--features" "-j" "--jobs" "--target" "--target-dir" "--profile" "-P"
        "--cargo-profile" "--color" "--exclude" "--message-format" "--config" "-Z" "--test-threads"
        "--skip" "--format" "--retries" "--status-level" "--failure-output" "--success-output"
        "--run-ignored" "--out" "--test-runner" "--unreferenced"],
    filters: words!["--test" "--example" "--bench" "-E" "--filterset" "--filter-expr" "--partition"],
    subsets: words!["--ignored"],
    packages: words!["-p" "--package" "--bin"],
    roots: words!["--manifest-path"],
    outputs: words!["--logfile" "--output-path"],
    updates: words!["--accept" "--review" "--bless" "--force-update-snapshots"],
    listings: words!["-h" "--list"],
    ..PLAIN
};

const GO: Runner = Runner {
    values: words!["-count" "-timeout" "-tags" "-p" "-parallel" "-cpu" "-covermode" "-coverpkg" "-ldflags"
        "-gcflags" "-mod" "-vet" "-shuffle" "-benchtime" "-fuzztime" "-skip" "-exec" "--timeout" "--tags"
        "--format" "-f"],
    filters: words!["-run" "--run" "-test.run" "-bench" "-fuzz" "-testify.m" "-ginkgo.focus" "--focus"],
    roots: words!["-C"],
    outputs: words!["-o" "-coverprofile" "-cpuprofile" "-memprofile" "-trace" "--junitfile" "--jsonfile"],
    updates: words!["-update" "--update" "-u" "-update-golden" "-golden"],
    listings: words!["-h" "-list"],
    ..PLAIN
};

const DOTNET: Runner = Runner {
    values: words!["-c" "--configuration" "-f" "--framework" "-r" "--runtime" "-v" "--verbosity" "-l"
        "--logger" "-s" "--settings" "--collect" "-a" "--arch" "--os" "-e" "--blame-hang-timeout"
        "--solution"],
    filters: words!["--filter" "--filter-class" "--filter-method"],
    packages: words!["--project"],
    outputs: words!["--results-directory" "-o" "--output" "--diag"],
    listings: words!["-h" "-t" "--list-tests"],
    operand: |operand| {
        let is_setting = operand.contains('=') || operand.starts_with("/p:");
        if is_setting || operand.ends_with(".sln") || operand.ends_with(".slnx") {
            Narrowing::None
        } else {
            Narrowing::Package
        }
    },
    ..PLAIN
};

const SWIFT: Runner = Runner {
    values: words!["-c" "--configuration" "-Xswiftc" "-Xcc" "-Xlinker" "--skip" "--num-workers"
        "--scratch-path" "--sanitize"],
    filters: words!["--filter" "-s" "--specifier"],
    roots: words!["--package-path"],
    outputs: words!["--xunit-output"],
    listings: words!["-h" "-l" "--list-tests"],
    ..PLAIN
};

const DART: Runner = Runner {
    values: words!["-r" "--reporter" "-j" "--concurrency" "-p" "--platform" "--timeout" "-x"
        "--exclude-tags" "-d" "--dart-define" "--flavor"],
    filters: words!["-n" "--name" "-N" "--plain-name" "-t" "--tags"],
    outputs: words!["--file-reporter"],
    updates: words!["--update-goldens"],
    listings: words!["-h"],
    ..PLAIN
};

const CTEST: Runner = Runner {
    filters: words!["-R" "--tests-regex" "-L" "--label-regex" "-I"],
    subsets: words!["--rerun-failed"],
    outputs: words!["-O" "--output-log" "--output-junit"],
    listings: words!["-h" "-N" "--show-only" "--print-labels"],
    // ctest takes no operands, so any that we see is a flag's value.
    operand: |_| Narrowing::None,
    ..PLAIN
};

const MESON: Runner = Runner {
    values: words!["-C" "-t" "--setup" "--wrapper"],
    filters: words!["--suite"],
    listings: words!["--list"],
    ..PLAIN
};

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match (name, args) {
        ("cargo" | "cross", _) => cargo(args, shell),
        ("rustup", ["run", _, command @ ..]) => run(command, shell),
        ("rustup", ["show" | "which", ..] | [_, "list", ..]) => Effect::read(Program::Rustup).quick(),
        ("go", ["-C", directory, args @ ..]) => shell.within(Some(directory), |shell| go(args, shell)),
        ("go", _) => go(args, shell),
        ("gotestsum" | "ginkgo", _) => GO.run(Program::GoTest, args, shell),
        ("dotnet", ["test", args @ ..]) => DOTNET.run(Program::DotnetTest, args, shell),
        ("dotnet", ["build" | "publish", ..]) => Effect::command(Program::DotnetBuild),
        ("dotnet", ["list" | "--info" | "--list-sdks" | "--list-runtimes", ..]) => {
            Effect::read(Program::Dotnet)
        }
        ("swift", ["test", "list", ..]) => Effect::read(Program::SwiftTest),
        ("swift", ["test", args @ ..]) => SWIFT.run(Program::SwiftTest, args, shell),
        ("xcodebuild", _) => xcodebuild(args, shell),
        ("dart", ["test", args @ ..] | ["run", "test", args @ ..]) => {
            DART.run(Program::DartTest, args, shell)
        }
        ("flutter", ["test", args @ ..]) => DART.run(Program::FlutterTest, args, shell),
        ("fvm", ["flutter" | "dart", ..]) => run(args, shell),
        ("ctest", _) => CTEST.run(Program::Ctest, args, shell),
        ("meson", ["test", args @ ..]) => MESON.run(Program::Meson, args, shell),
        ("cmake", ["--build", ..])
            if args.windows(2).any(|pair| matches!(pair, ["--target" | "-t", "test" | "check"])) =>
        {
            shell.test(Program::Cmake, Narrowing::None)
        }
        ("zig", ["build", "test", args @ ..]) => {
            let is_filtered = args.iter().any(|word| word.contains("test-filter"));
            shell.test(Program::Zig, if is_filtered { Narrowing::Filter } else { Narrowing::None })
        }
        ("zig", ["test", ..]) => shell.test(Program::Zig, Narrowing::Filter),
        (
            "stack" | "cabal" | "dune" | "gleam" | "forge" | "lein" | "wasm-pack",
            ["test" | "runtest", args @ ..],
        ) => ANY.run(Program::TestRunner, args, shell),
        _ => return None,
    })
}

fn cargo(args: &[&str], shell: &mut Shell) -> Effect {
    let args =
        if args.first().is_some_and(|toolchain| toolchain.starts_with('+')) { &args[1..] } else { args };
    let test = |program, args: &[&str]| {
        if has_flag(args, words!["--no-run"]) {
            return Effect::command(program);
        }
        let picks_targets = has_flag(args, words!["--lib" "--bins" "--doc" "--examples"]);
        CARGO.run(program, args, shell).narrowed(if picks_targets {
            Narrowing::Package
        } else {
            Narrowing::None
        })
    };
    Effect::command(match skip_flags(args, words!["--color" "--config" "-Z"]) {
        ["llvm-cov", "report" | "clean", ..] => Program::Cargo,
        ["nextest", "run" | "r", args @ ..] | ["llvm-cov", "nextest", args @ ..] => {
            return test(Program::CargoNextest, args);
        }
        ["miri" | "insta" | "llvm-cov" | "hack" | "xtask" | "make", "test", args @ ..]
        | ["test" | "t" | "tarpaulin" | "llvm-cov", args @ ..] => {
            return test(Program::CargoTest, args);
        }
        [] | [_, "--help" | "-h"] | ["nextest", "list", ..] => return Effect::read(Program::Cargo),
        ["tree" | "metadata" | "search" | "info" | "version" | "help" | "pkgid" | "locate-project", ..] => {
            return Effect::read(Program::Cargo);
        }
        ["build" | "b", ..] => Program::CargoBuild,
        ["check" | "c", ..] => Program::CargoCheck,
        ["clippy", ..] => Program::CargoClippy,
        ["run" | "r", ..] => Program::CargoRun,
        ["fmt", ..] => Program::CargoFmt,
        ["bench", ..] => Program::CargoBench,
        ["install", ..] => Program::CargoInstall,
        _ => Program::Cargo,
    })
}

fn go(args: &[&str], shell: &Shell) -> Effect {
    Effect::command(match args {
        ["test", args @ ..] if args.contains(&"-c") => Program::GoBuild,
        ["test", args @ ..] => return GO.run(Program::GoTest, args, shell),
        ["env", args @ ..] => return Effect::read_if(!has_flag(args, words!["-w" "-u"]), Program::Go),
        ["list", args @ ..] if args.contains(&"-mod=mod") => Program::Go,
        ["version" | "list" | "doc" | "help", ..] | ["mod", "graph" | "why", ..] => {
            return Effect::read(Program::Go);
        }
        ["build" | "install", ..] => Program::GoBuild,
        ["run", ..] => Program::GoRun,
        ["vet", ..] => Program::GoVet,
        ["fmt", ..] => Program::Gofmt,
        ["mod" | "get", ..] => Program::GoMod,
        _ => Program::Go,
    })
}

fn xcodebuild(args: &[&str], shell: &Shell) -> Effect {
    let actions =
        || Arguments::whole(args, words!["-scheme" "-target" "-configuration" "-testPlan"]).operands();
    if !actions().any(words!["test" "test-without-building"]) {
        let only_looks = has_flag(args, words!["-list" "-showsdks" "-showBuildSettings" "-showdestinations"]);
        return Effect::read_if(only_looks, Program::Xcodebuild);
    }
    let is_filtered = args.iter().any(|word| word.starts_with("-only-testing"));
    shell
        .test(Program::XcodebuildTest, if is_filtered { Narrowing::Filter } else { Narrowing::None })
        .writing_if(actions().any(words!["clean" "archive"]) || has_flag(args, words!["-resultBundlePath"]))
}
