use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.timeout",
    title: "A call that timed out",
    confidences: &[High],
    rule: &rules::BOUND_LONG_COMMANDS,
    finds: "A call that ran into a time limit: the shell tool's, an MCP server's, a script's, or that of the \
            `timeout` program, with exit code 124. A command that was then moved to the background counts too.",
    why: "The agent waits out the whole limit, and the work is cut off unfinished.",
    example: "`npm run dev` in the foreground: `Command timed out after 120 seconds`.",
    quiet_on: "A loop that polls and a command that watches, which wait for something else; a server started \
               under `timeout`, or a program tried out under one of less than 30 s, which are meant to end that \
               way; and output that only mentions a timeout.",
    check,
};
register!(DETECTOR);

/// A program that is given less than this is being tried out, to see how it starts.
const TRIAL_MS: Ms = 30_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_unplanned = |call: &CallFacts| {
        // Tests, builds, searches and requests are known to end by themselves.
        let is_trial =
            call.operation == Operation::Command && call.changes_sources && call.duration_ms < TRIAL_MS;
        let was_planned = call.reached_time_limit && (call.serves || is_trial);
        (call.failure == Some(Failure::Timeout) || call.timed_out) && !call.watches && !was_planned
    };
    let timed_out = groups::as_measured(task).into_iter().filter(|calls| calls.any(is_unplanned));
    patterns::worthwhile(task, timed_out.map(|calls| calls.flag(High)))
}

#[test]
fn cases() {
    let cut_off = |command| bash(command).secs(120).fails("Command timed out after 120 seconds");
    let ended = |command| bash(command).secs(60).fails("Command exited with code 124");
    Tester::new(&DETECTOR)
        .fires("a server in the foreground", &[cut_off("npm run dev")], &[1])
        .fires(
            "a script",
            &[tool("codemode", "{}")
                .secs(6)
                .fails("Script failed\nScript error:\nScript timed out\n\nCalls: 1")],
            &[1],
        )
        .fires("the timeout program", &[ended("timeout 60 cargo test")], &[1])
        .fires("MCP", &[tool("mcp__docs__search", "{}").secs(60).fails("MCP request timed out")], &[1])
        .fires(
            "in a batch",
            &[cut_off("git fetch").secs(60).batched(), bash("ls").secs(60).batched()],
            &[1, 2],
        )
        .costing(120)
        .quiet("a polling loop", &[cut_off("until curl -sf localhost; do sleep 5; done")])
        .quiet("watchers", &[cut_off("gh run watch 1"), ended("timeout 60 tail -f log")])
        .quiet("a planned end", &[ended("timeout 60 npm start")])
        .quiet("a trial", &[ended("timeout 5 python app.py").secs(5)])
        .fires("a test with a short limit", &[ended("timeout 5 npm test").secs(5)], &[1])
        .fires("a script with a long limit", &[ended("timeout 30 python app.py").secs(30)], &[1])
        .quiet("124 before the limit", &[ended("timeout 300 make")])
        .quiet(
            "a log that quotes one",
            &[bash("cat log").secs(9).gives("Command timed out after 5 seconds")],
        );
}
