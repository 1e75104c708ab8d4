use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "call.program-missing",
    title: "A program that isn't installed",
    confidences: &[High],
    rule: &rules::CHECK_PROGRAMS,
    finds: "A turn whose calls all ended with exit code 127, each in under slowCallMs. It costs that turn. One \
            finding a turn.",
    why: "The command is written again for another program, and the next session makes the same guess.",
    example: "`python script.py` where there is only `python3`.",
    quiet_on: "A probe such as `which rg` or `rg --version`, a turn in which another call ran, and a command \
               that did slow work or printed much before it came to the missing program.",
    check,
};
register!(DETECTOR);

/// A longer result holds more than the complaint of the shell, so the rest of the command has done its work.
const MAX_RESULT_CHARS: u64 = 500;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_missing = |call: &CallFacts| {
        call.failure == Some(Failure::ProgramMissing)
            && !call.is_probe
            && call.result_chars <= Some(MAX_RESULT_CHARS)
            && call.duration_ms < task.slow_call_ms
    };
    let turns = groups::by_turn(task);
    patterns::worthwhile(
        task,
        turns.iter().filter(|turn| turn.made_only(is_missing)).map(|turn| turn.lost(High)),
    )
}

#[test]
fn cases() {
    let missing = |command| bash(command).fails("not found\n\nCommand exited with code 127").after(4);
    Tester::new(&DETECTOR)
        .fires("a guess", &[missing("python a.py"), bash("python3 a.py").after(4)], &[1])
        .costing(4.1)
        .quiet("probes", &[missing("which rg"), missing("rg --version")])
        .quiet("another call ran", &[missing("rg x"), read("a")])
        .quiet("slow work first", &[missing("npm install && tsx a.ts").secs(20)])
        .quiet(
            "other output",
            &[missing("cat a; rg x").fails(&("line\n".repeat(100) + "Command exited with code 127"))],
        )
        .quiet("another failure", &[bash("python a.py").fails("Command exited with code 1").after(4)]);
}
