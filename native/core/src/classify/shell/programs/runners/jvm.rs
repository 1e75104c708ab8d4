//! Maven, Gradle, sbt and Bazel, where one command line may mix tests with other goals.

use super::{PLAIN, Runner, narrowing_of_root};
use crate::classify::shell::effect::{Effect, Marks, Narrowing};
use crate::classify::shell::programs::arguments::{Argument, Arguments, words};
use crate::classify::shell::programs::purpose;
use crate::classify::shell::state::Shell;
use crate::model::Program;

const BAZEL: Runner = Runner {
    values: words!["-c" "--config" "--test_output" "-j" "--jobs" "--test_arg" "--test_env"],
    filters: words!["--test_filter" "--test_tag_filters"],
    operand: |target| match target {
        "//...:all" => Narrowing::None,
        _ if target.ends_with("...") || target.ends_with(":all") => Narrowing::Package,
        _ => Narrowing::Filter,
    },
    ..PLAIN
};

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match (name, args) {
        ("mvn" | "mvnw" | "mvnd", _) => maven(args, shell).effect(Program::MavenTest, Program::Maven, shell),
        ("gradle" | "gradlew", _) => gradle(args, shell).effect(Program::GradleTest, Program::Gradle, shell),
        ("sbt" | "sbtn", _) => sbt(args).effect(Program::SbtTest, Program::Sbt, shell),
        ("mill", _) => sbt(args).effect(Program::TestRunner, Program::Other, shell),
        ("bazel" | "bazelisk", ["test", args @ ..]) => BAZEL.run(Program::BazelTest, args, shell),
        ("bazel" | "bazelisk", ["query" | "cquery" | "info" | "version", ..]) => Effect::read(Program::Bazel),
        _ => return None,
    })
}

/// What the goals and flags of one command line come to.
#[derive(Default)]
struct Goals {
    /// The broadest test goal.
    tests: Option<Narrowing>,
    /// What the flags do to every test goal.
    narrowing: Option<Narrowing>,
    skips_tests: bool,
    lists: bool,
    does_more: bool,
    /// What the goals other than tests are for.
    purposes: Option<Effect>,
    is_gate: bool,
}

impl Goals {
    fn add_test(&mut self, narrowing: Narrowing) {
        self.tests = Some(self.tests.map_or(narrowing, |earlier| earlier.min(narrowing)));
    }

    fn add_other(&mut self, goal: &str) {
        self.does_more = true;
        let purpose = purpose::of_task(Program::Other, goal, &[]);
        self.purposes = Some(purpose.and(self.purposes.unwrap_or(Effect::NOTHING)));
    }

    fn narrow(&mut self, narrowing: Narrowing) {
        self.narrowing = self.narrowing.max(Some(narrowing));
    }

    fn effect(self, test: Program, other: Program, shell: &Shell) -> Effect {
        let purposes = self.purposes.unwrap_or(Effect::NOTHING);
        match self.tests {
            Some(narrowing) if !self.skips_tests => shell
                .test(test, self.narrowing.map_or(narrowing, |more| more.max(narrowing)))
                .leaving_output_if(self.does_more)
                .writing_as(purposes)
                .marked_if(self.is_gate, Marks::GATES),
            tests => Effect::read_if(self.lists && !self.does_more && tests.is_none(), other)
                .keeping_sources_if(true)
                .marked(purposes.marks),
        }
    }
}

fn maven(args: &[&str], shell: &Shell) -> Goals {
    let mut goals = Goals { is_gate: args.contains(&"verify"), ..Goals::default() };
    let has_test_phase = args.contains(&"test");
    let takes_value =
        words!["-pl" "--projects" "-f" "--file" "-P" "-s" "--settings" "-T" "--threads" "-rf" "-l" "-D"];
    for argument in Arguments::whole(args, takes_value) {
        match argument {
            Argument::Operand(
                "test" | "verify" | "integration-test" | "surefire:test" | "failsafe:integration-test",
            ) => {
                goals.add_test(Narrowing::None);
            }
            // Testing does these anyway.
            Argument::Operand("compile" | "test-compile") if has_test_phase => {}
            Argument::Operand(
                "dependency:tree" | "dependency:list" | "help:effective-pom" | "help:evaluate",
            ) => goals.lists = true,
            Argument::Operand(goal) => goals.add_other(goal),
            Argument::Flag("-l" | "-DoutputFile", _) => goals.does_more = true,
            Argument::Flag("-D", property) if property.starts_with("test=") => {
                goals.narrow(Narrowing::Filter)
            }
            Argument::Flag("-D", property) if property.starts_with("skipTests") => goals.skips_tests = true,
            Argument::Flag("-Dtest" | "-Dit.test" | "-Dgroups" | "-Dsuites", _) => {
                goals.narrow(Narrowing::Filter)
            }
            Argument::Flag("-pl" | "--projects", _) => goals.narrow(Narrowing::Package),
            Argument::Flag("-f" | "--file", path) => goals.narrow(narrowing_of_root(path, shell)),
            Argument::Flag("-DskipTests" | "-Dmaven.test.skip", value) => {
                goals.skips_tests = value != "false"
            }
            _ => {}
        }
    }
    goals
}

fn gradle(args: &[&str], shell: &Shell) -> Goals {
    let mut goals = Goals::default();
    let takes_value = words!["--tests" "-x" "--exclude-task" "-p" "--project-dir" "--console"
        "--max-workers" "--configuration" "--warning-mode" "--dependency" "-I" "--init-script"];
    for argument in Arguments::whole(args, takes_value) {
        match argument {
            Argument::Operand(path) => {
                let (project, task) = path.rsplit_once(':').unwrap_or(("", path));
                if is_gradle_test(task) {
                    goals.is_gate |= task == "check";
                    goals.add_test(if project.is_empty() { Narrowing::None } else { Narrowing::Package });
                } else if words![task in "tasks" "projects" "properties" "dependencies"
                    "dependencyInsight" "help"]
                {
                    goals.lists = true;
                } else {
                    goals.add_other(task);
                }
            }
            Argument::Flag("--tests", _) => goals.narrow(Narrowing::Filter),
            Argument::Flag("-p" | "--project-dir", path) => goals.narrow(narrowing_of_root(path, shell)),
            Argument::Flag("-x" | "--exclude-task", "test") | Argument::Flag("-m" | "--dry-run", _) => {
                goals.skips_tests = true
            }
            Argument::Flag(flag @ "--write-locks", _) => goals.add_other(flag),
            _ => {}
        }
    }
    goals
}

fn is_gradle_test(task: &str) -> bool {
    let prepares = ["compile", "assemble", "clean", "install", "lint", "record", "update"]
        .iter()
        .any(|verb| task.starts_with(verb));
    words![task in "test" "check" "connectedCheck"]
        || !prepares && (task.ends_with("Test") || task.ends_with("Tests"))
}

/// Each argument is one or more commands, such as `core/test` or `"testOnly *Spec"`.
fn sbt(args: &[&str]) -> Goals {
    let mut goals = Goals::default();
    let commands = args.iter().filter(|word| !word.starts_with('-')).flat_map(|word| word.split(';'));
    for path in commands.filter_map(|command| command.split_whitespace().next()) {
        let (project, task) = path.rsplit_once(['/', '.']).unwrap_or(("", path));
        match task.trim_start_matches('+') {
            "test" if words![project in "" "Test" "__"] => goals.add_test(Narrowing::None),
            "test" => goals.add_test(Narrowing::Package),
            "testOnly" | "testQuick" => goals.add_test(Narrowing::Filter),
            "project" => goals.narrow(Narrowing::Package),
            "compile" => {}
            _ => goals.add_other(task),
        }
    }
    goals
}
