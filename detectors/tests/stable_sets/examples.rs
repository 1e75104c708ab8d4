//! Readable tasks for each stable set's snapshot. Every detector of the set must fire in one.

use tooltime_detectors::tester::{Step, bash, edit, read};

/// Each task is a prompt and its calls.
pub fn of(set_id: &str) -> Vec<(&'static str, Vec<Step>)> {
    match set_id {
        "core@1" => core_v1(),
        "shell@1" => shell_v1(),
        _ => Vec::new(),
    }
}

fn core_v1() -> Vec<(&'static str, Vec<Step>)> {
    let (suite, search) = (|| bash("npm test").secs(20), || bash("rg parseConfig").secs(3));
    let query = || bash("psql -c 'select count(*) from users'").secs(1);
    vec![
        ("Fix the parser", vec![suite(), search(), read("a.ts"), search(), edit("a.ts"), suite()]),
        (
            "Find the compiler's settings",
            vec![bash("find / -name tsconfig.json").secs(40), bash("rg strict /opt").secs(6).gives("")],
        ),
        ("Look online for the fix", vec![search(), bash("curl https://example.com"), bash("rg fix")]),
        ("Count the users in the database", vec![search(), query()]),
        ("Find the handler in this repo", vec![query(), search()]),
    ]
}

fn shell_v1() -> Vec<(&'static str, Vec<Step>)> {
    let install = || bash("npm install").secs(4).fails("404\n\nCommand exited with code 1");
    vec![
        (
            "Fix the build",
            vec![
                bash("cargo build 2>&1 | tail -5").secs(30),
                bash("cargo build 2>&1 | grep error").secs(30),
                edit("a.rs"),
                bash("cargo build 2>&1 | tail -5").secs(30),
            ],
        ),
        (
            "Set the project up",
            vec![install(), install(), bash("git fetch").secs(75).fails("Command aborted")],
        ),
        (
            "Start the server",
            vec![
                bash("npm run dev").secs(120).fails("Command timed out after 120 seconds"),
                bash("npm run dev > log & sleep 45; tail log").secs(45),
                bash("until curl -sf localhost; do sleep 30; done").secs(60),
            ],
        ),
    ]
}
