use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.timeout",
    title: "A call that timed out",
    confidences: &[High],
    rule: &rules::BOUND_LONG_COMMANDS,
    finds: "A call that the tool's own timeout ended. One finding per call.",
    why: "The agent waits out the whole limit, and the work is cut off unfinished.",
    example: "`npm run dev` in the foreground: `Command timed out after 120 seconds`.",
    quiet_on: "A long call that finished, output that only mentions a timeout, and the `timeout` program, \
               which is often how a server or a watcher is meant to end.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::each(High, task.calls.iter().filter(|call| call.timed_out))
}

#[test]
fn cases() {
    let server = || bash("npm run dev").secs(120);
    Tester::new(&DETECTOR)
        .fires("Pi's status line", &[server().fails("ready\n\nCommand timed out after 120 seconds")], &[1])
        .quiet("a long call that finished", &[bash("cargo build").secs(900)])
        .quiet("a planned end", &[bash("timeout 9 npm start").secs(9).fails("Command exited with code 124")])
        .quiet("a log that quotes one", &[server().gives("Command timed out after 5 seconds")])
        .quiet(
            "another failure",
            &[server().fails("Command timed out after 5 seconds\n\nCommand exited with code 1")],
        );
}
