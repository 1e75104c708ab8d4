//! The shell classifier's tables of cases, in `tests/shell/`.
//!
//! A line that starts with `= ` gives the answer for the commands below it. `⏎` is a line break.

use tooltime_core::classify::Project;
use tooltime_core::classify::shell::{ShellCall, classify};
use tooltime_core::model::vocabulary::{Family, Operation};

fn project() -> Project {
    Project::new("/home/ada/shop", Some("/home/ada"))
}

fn check(table: &str, project: &Project, answer: fn(&ShellCall) -> String) {
    let mut expected = "";
    let mut misses = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if let Some(heading) = line.strip_prefix("= ") {
            expected = heading;
            continue;
        }
        let actual = answer(&classify(&line.replace('⏎', "\n"), project));
        if actual != expected {
            misses.push(format!("{line}\n    expected {expected}, got {actual}"));
        }
    }
    assert!(misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}

/// `unreadable`, or the operation, a search's scope, `package` for a narrowed whole suite, and `mutates`.
fn verdict(call: &ShellCall) -> String {
    if *call == ShellCall::opaque() {
        return "unreadable".into();
    }
    let mut words = vec![call.operation.as_str()];
    words.extend(call.scope.filter(|_| call.family != Family::Test).map(|scope| scope.as_str()));
    words.extend((call.operation == Operation::TestTargeted && call.whole_suite).then_some("package"));
    words.extend(call.mutates.then_some("mutates"));
    words.join(" ")
}

#[test]
fn syntax() {
    check(include_str!("shell/syntax.txt"), &project(), verdict);
}

#[test]
fn test_runners() {
    check(include_str!("shell/runners.txt"), &project(), verdict);
}

#[test]
fn searches() {
    check(include_str!("shell/searches.txt"), &project(), verdict);
}

#[test]
fn tools() {
    check(include_str!("shell/tools.txt"), &project(), verdict);
}

#[test]
fn requests_and_queries() {
    check(include_str!("shell/clients.txt"), &project(), verdict);
}

#[test]
fn team_commands() {
    let test = ["./scripts/ci.sh", "make ci", "uv run suite", "  "].map(String::from);
    let read_only = ["acme status", "make", "tsc --noEmit"].map(String::from);
    check(include_str!("shell/team.txt"), &project().with_commands(&test, &read_only), verdict);
}

#[test]
fn programs() {
    check(include_str!("shell/programs.txt"), &project(), |call| call.program.to_string());
}

#[test]
fn sleeps() {
    check(include_str!("shell/sleeps.txt"), &project(), |call| {
        format!("{} ms{}", call.slept_ms, if call.only_sleeps { ", nothing else" } else { "" })
    });
}

#[test]
fn work_and_filters() {
    check(include_str!("shell/work.txt"), &project(), |call| {
        let work = call.work.as_deref().unwrap_or("unreadable");
        format!("{work} [{}]", call.filters).replace('\n', "⏎")
    });
}

#[test]
fn each_operation_has_its_family_and_scope() {
    for (command, expected) in [
        ("pytest", "test full"),
        ("pytest -k cart", "test targeted"),
        ("curl example.com", "web -"),
        ("psql -c 'select 1'", "database -"),
        ("cargo build", "shell -"),
        ("rg cart", "repository project"),
        ("ls", "shell -"),
    ] {
        let call = classify(command, &project());
        let scope = call.scope.map_or("-", |scope| scope.as_str());
        assert_eq!(format!("{} {scope}", call.family), expected, "{command}");
    }
}

#[test]
fn unusual_working_directories() {
    for (cwd, command, expected) in [
        ("/home/ada", "rg cart", "search project"),
        ("/home/ada", "cd /home/ada && find . -name a", "search project"),
        ("/home/ada", "rg cart ~", "search root"),
        ("/home/ada", "rg cart ~/notes", "search targeted"),
        ("/", "rg cart", "search project"),
        ("/", "find / -name a", "search root"),
        ("/", "rg cart /etc", "search targeted"),
        ("/", "rg cart ~", "search root"),
        ("/srv/shop/", "cd /srv/shop && npm test", "test-full"),
        (r"C:\code\shop", "cd /c/code/shop && npm test", "test-full"),
        (r"C:\code\shop", "cd C:/Code/Shop/web && npm test", "test-targeted package"),
        (r"C:\code\shop", r"rg cart 'C:\code'", "search outside"),
        (r"C:\code\shop", ".venv/Scripts/python.exe -m pytest", "test-full"),
    ] {
        let call = classify(command, &Project::new(cwd, Some("/home/ada")));
        assert_eq!(verdict(&call), expected, "{command} in {cwd}");
    }
}

#[test]
fn commands_as_agents_write_them() {
    check(include_str!("shell/everyday.txt"), &project(), verdict);
}
