//! Readable tasks for each stable set's snapshot. Every detector of the set must fire in one.

use tooltime_detectors::tester::{Step, bash, compaction, edit, failed_turn, pause, read, tool, turn, write};

/// Each task is a prompt and its steps.
pub fn of(set_id: &str) -> Vec<(&'static str, Vec<Step>)> {
    match set_id {
        "core@1" => core_v1(),
        "core@2" => core_v2(),
        "shell@2" => shell_v2(),
        "turns@1" => turns_v1(),
        "setup@1" => setup_v1(),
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

fn shell_steps() -> Vec<(&'static str, Vec<Step>)> {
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

fn core_v2() -> Vec<(&'static str, Vec<Step>)> {
    let suite = || bash("mypy src && pytest").secs(20).fails("1 failed\n\nCommand exited with code 1");
    let fix = || edit("a.py");
    let failing =
        ("Fix the tests", vec![suite(), fix(), suite(), fix(), suite(), fix(), bash("pytest").secs(20)]);
    let fruitless = ("Find the old name", vec![bash("grep -r oldName .").secs(12).gives("")]);
    core_v1().into_iter().chain([failing, fruitless]).collect()
}

fn shell_v2() -> Vec<(&'static str, Vec<Step>)> {
    let in_turns = |steps: Vec<Step>| steps.into_iter().map(|step| step.after(4)).collect();
    let more = vec![
        bash("grep -r parseConfig .").secs(40).after(4),
        bash("timeout 60 cargo test").secs(60).fails("Command exited with code 124").after(4),
        bash("gh run watch 1").secs(600).fails("Command timed out after 600 seconds").after(4),
        bash("git fetch").secs(20).fails("Command aborted").batched().after(4),
        bash("cat README.md").secs(20).batched(),
    ];
    let everyday = shell_steps().into_iter().map(|(prompt, steps)| (prompt, in_turns(steps)));
    everyday.chain([("Ship it", more)]).collect()
}

fn turns_v1() -> Vec<(&'static str, Vec<Step>)> {
    vec![
        (
            "Rename the function",
            vec![
                read("a.ts").after(3),
                read("b.ts").after(3),
                read("c.ts").after(3),
                edit("a.ts").fails("Could not find the exact text in a.ts.").after(12),
                read("a.ts").after(3),
                edit("a.ts").after(9),
                edit("b.ts").after(6),
                write("c.ts").after(20),
            ],
        ),
        (
            "Write a script",
            vec![
                tool("write", "{}").fails("Validation failed for tool \"write\":").after(15),
                write("a.py").after(15),
                bash("python a.py").fails("Command exited with code 127").after(3),
                bash("python3 a.py").after(3),
            ],
        ),
        (
            "Change the limit",
            vec![
                edit("a.ts").fails("File has not been read yet.").after(6),
                read("a.ts").after(3),
                edit("a.ts").fails("Found 2 occurrences of the text in a.ts.").after(6),
                edit("a.ts").fails("No changes made to a.ts.").after(6),
                edit("a.ts").after(7),
            ],
        ),
        ("Rename it everywhere", ["a.ts", "b.ts", "c.ts"].map(|path| edit(path).after(6)).into()),
        ("Look at it", vec![read("a.ts").after(3); 4]),
    ]
}

fn setup_v1() -> Vec<(&'static str, Vec<Step>)> {
    let usual = (1..=8u32).map(|size| turn().tokens(100 * u64::from(size)).secs(2 + size));
    vec![
        (
            "Go on",
            vec![
                turn().context(1_000, 49_000),
                bash("rm -r build").refused(),
                failed_turn(),
                pause(),
                turn().context(51_000, 0),
                edit("a.ts").secs(4),
                edit("b.ts").secs(4),
                compaction(),
                turn().context(12_000, 0),
            ],
        ),
        ("Explain it", usual.chain([turn().tokens(100).secs(70)]).collect()),
        ("Read it all", vec![turn().context(1_000, 199_000), turn().context(1_000, 209_000).dearer(2.0)]),
    ]
}
