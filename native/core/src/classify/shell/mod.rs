//! Classifies a shell command.
//!
//! `syntax` cuts the text into tokens. `walk` follows their structure as a shell would, with the `state`
//! that a shell would keep, asks `programs` for the `effect` of each simple command and adds those up.
//! `powershell` rewrites a PowerShell command so that it can take the same way.

mod effect;
mod powershell;
mod programs;
mod state;
mod syntax;
mod walk;
mod work;

use self::effect::{Marks, Rank};
use self::state::Shell;
use self::work::Work;
use super::Project;
use crate::model::Program;
use crate::model::vocabulary::{Family, Operation, Scope};

/// What a shell command does, in fixed words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCall {
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub program: Program,
    /// The command without its output filters, `2>&1`, `timeout` or a `cd` to where it already is.
    /// Raw text: the caller hashes it and lets it go.
    pub work: Option<String>,
    /// A hash-ready form of the output filters that `work` leaves out; empty when there are none.
    pub filters: String,
    /// Time spent in `sleep` outside a polling loop.
    pub slept_ms: u64,
    /// The limit given to the `timeout` program.
    pub time_limit_ms: Option<u64>,
    /// Nothing but `sleep` and neutral parts.
    pub only_sleeps: bool,
    /// A test run with no file or name filter, even if a `cd` or a package selector narrows it.
    pub whole_suite: bool,
    /// As `mutates`, but not for a linter or type check that fixes nothing, a build, a test report, a sleep,
    /// a probe, or output sent to a log or a temporary file.
    pub changes_sources: bool,
    /// The call polls in a loop, or waits until it is stopped or something else ends.
    pub watches: bool,
    /// The call waits on a development server, which runs until it is stopped.
    pub serves: bool,
    /// It only asks whether programs are there.
    pub is_probe: bool,
    /// A test run by a `check` script or its like, or in one command with a commit or a push.
    pub is_gate: bool,
    /// For a command that sends a run's output to a log or a temporary file, `work` without that and without the
    /// looks at that file. `None` for any other command, whose `work` is already bare. It is raw text too.
    pub bare_work: Option<String>,
}

impl ShellCall {
    /// A command that could not be read or understood, and so may do anything.
    pub fn opaque() -> Self {
        Self {
            family: Family::Shell,
            operation: Operation::Command,
            scope: None,
            mutates: true,
            program: Program::Other,
            work: None,
            filters: String::new(),
            slept_ms: 0,
            time_limit_ms: None,
            only_sleeps: false,
            whole_suite: false,
            changes_sources: true,
            watches: false,
            serves: false,
            is_probe: false,
            is_gate: false,
            bare_work: None,
        }
    }
}

/// Classifies a PowerShell command. Only its everyday forms are understood, and the rest mutate.
pub fn classify_powershell(command: &str, project: &Project) -> ShellCall {
    powershell::as_bash(command).map_or_else(|_| ShellCall::opaque(), |bash| classify(&bash, project))
}

/// Classifies a command for bash or a shell like it.
pub fn classify(command: &str, project: &Project) -> ShellCall {
    let (mut work, mut shell) = (Work::for_command(command), Shell::new(project, walk::inner_script));
    let Ok(effect) = walk::script(command, &mut shell, &mut work) else {
        return ShellCall::opaque();
    };
    let (family, operation, scope) = match effect.rank {
        Rank::TestFull => (Family::Test, Operation::TestFull, Some(Scope::Full)),
        Rank::TestTargeted => (Family::Test, Operation::TestTargeted, Some(Scope::Targeted)),
        Rank::Request => (Family::Web, Operation::Request, None),
        Rank::Query => (Family::Database, Operation::Query, None),
        Rank::Command | Rank::Sleep => (Family::Shell, Operation::Command, None),
        Rank::Search(breadth) => (Family::Repository, Operation::Search, Some(breadth.into())),
        Rank::Read | Rank::Neutral => (Family::Shell, Operation::Read, None),
    };
    let (work, filters) = work.finish();
    ShellCall {
        family,
        operation,
        scope,
        mutates: effect.mutates || operation.always_mutates(),
        program: effect.slowest.program,
        work: Some(work),
        filters,
        slept_ms: effect.slept_ms,
        time_limit_ms: shell.time_limit_ms,
        only_sleeps: effect.rank == Rank::Sleep,
        whole_suite: effect.whole_suite,
        changes_sources: effect.has(Marks::CHANGES_SOURCES),
        watches: effect.has(Marks::WATCHES),
        serves: effect.has(Marks::SERVES),
        is_probe: effect.has(Marks::PROBES)
            && !effect.has(Marks::WORKS)
            && !effect.has(Marks::CHANGES_SOURCES),
        is_gate: effect.is_test() && effect.has(Marks::GATES),
        bare_work: if effect.has(Marks::LOGS) { bare_work(command, project) } else { None },
    }
}

/// Few commands write a log, so they are walked a second time and the rest pay nothing.
fn bare_work(command: &str, project: &Project) -> Option<String> {
    let mut work = Work::bare();
    walk::script(command, &mut Shell::new(project, walk::inner_script), &mut work).ok()?;
    Some(work.finish().0)
}
