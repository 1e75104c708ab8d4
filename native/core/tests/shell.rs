//! The shell classifier's tables of cases, in `tests/shell/`.
//!
//! A line that starts with `= ` gives the answer for the commands below it. `⏎` is a line break.

use tooltime_core::classify::Project;
use tooltime_core::classify::shell::{ShellCall, classify, classify_powershell};
use tooltime_core::model::vocabulary::{Family, Operation};

fn project() -> Project {
    Project::new("/home/ada/shop", Some("/home/ada"))
}

fn check(table: &str, project: &Project, answer: fn(&ShellCall) -> String) {
    check_with(classify, table, project, answer);
}

fn check_with(
    classify: fn(&str, &Project) -> ShellCall,
    table: &str,
    project: &Project,
    answer: fn(&ShellCall) -> String,
) {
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
fn purposes() {
    check(include_str!("shell/purposes.txt"), &project(), |call| {
        let facts = [
            (call.changes_sources, "changes"),
            (call.watches, "watches"),
            (call.serves, "serves"),
            (call.is_probe, "probe"),
            (call.is_gate, "gate"),
        ];
        let words: Vec<_> = facts.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word).collect();
        if words.is_empty() { "none".into() } else { words.join(" ") }
    });
}

#[test]
fn a_project_in_a_temporary_directory_still_has_sources() {
    let project = Project::new("/tmp/shop", None);
    assert!(classify("echo a > /tmp/shop/a.js", &project).changes_sources);
    assert!(!classify("echo a > /tmp/a.js", &project).changes_sources);
}

#[test]
fn bare_work() {
    check(include_str!("shell/bare_work.txt"), &project(), |call| {
        call.bare_work.clone().unwrap_or("no log".into())
    });
}

#[test]
fn rtk_is_what_it_runs() {
    for (wrapped, plain) in [
        ("rtk proxy cargo test", "cargo test"),
        ("rtk -u test cargo test", "cargo test"),
        ("rtk err npm run build", "npm run build"),
        ("rtk read src/a.rs", "cat src/a.rs"),
        ("rtk test -f a", "test -f a"),
        ("rtk cd /home/ada/shop && rtk git status", "git status"),
        ("CI=1 timeout 60 rtk cargo test | rtk grep ok", "CI=1 timeout 60 cargo test | grep ok"),
        ("rtk timeout 60 cargo test", "timeout 60 cargo test"),
    ] {
        assert_eq!(classify(wrapped, &project()), classify(plain, &project()), "{wrapped}");
    }
    let table = "= test-full\nrtk test 'cargo test'\n~/.cargo/bin/rtk cargo test\n= read\nrtk gain\nrtk --version\n\
        = command mutates\nrtk lint\nrtk init -g\nrtk\nrtk proxy";
    check(table, &project(), verdict);
    check("= echo rtk ls\necho rtk ls", &project(), |call| call.work.clone().unwrap());
}

#[test]
fn powershell() {
    check_with(
        classify_powershell,
        include_str!("shell/powershell.txt"),
        &Project::new(r"C:\code\shop", Some(r"C:\Users\ada")),
        |call| {
            if call.mutates { verdict(call) } else { format!("{}: {}", verdict(call), call.program) }
        },
    );
}

#[test]
fn powershell_has_work_and_filters() {
    let judge = |command| classify_powershell(command, &Project::new(r"C:\code\shop", None));
    let last = judge(r"Set-Location C:\code\shop; cargo test 2>&1 | Select-Object -Last 5");
    let first = judge("cargo test | Select-Object -First 5");
    assert_eq!((last.work.as_deref(), first.work.as_deref()), (Some("cargo test"), Some("cargo test")));
    assert_ne!(last.filters, first.filters);
    for (one, other) in [("sls a src", "sls b src"), ("iwr a.test", "iwr b.test"), ("Do-It (1)", "Do-It (2)")]
    {
        assert_ne!(judge(one).work, judge(other).work, "{one}");
    }
    assert_eq!(judge("Start-Sleep -Seconds 30; Start-Sleep -Milliseconds 500; sleep 1").slept_ms, 31_500);
    assert!(judge("Get-Content a.log -Wait").watches && judge("Get-Command rg").is_probe);
    let logged = judge(r"cargo test *> $env:TEMP\run.txt; Get-Content $env:TEMP\run.txt -Tail 9");
    assert_eq!((logged.changes_sources, logged.bare_work.as_deref()), (false, Some("cargo test")));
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
