//! Random tasks that are the same at every run. Any change here changes every snapshot.

use fastrand::Rng;
use tooltime_detectors::tester::{
    Setting, Step, bash, compaction, edit, failed_turn, pause, read, tool, turn, write,
};

pub const TASK_COUNT: u64 = 250;

const PROMPTS: &[&str] = &["Fix it", "Fix it", "Look online", "Ask the database", "Read the codebase"];

/// A task draws on two of these groups, so that its calls often meet their like.
const COMMANDS: &[&[&str]] = &[
    &["npm test", "npm test 2>&1 | tail -5", "cd /project && timeout 60 npm test | grep FAIL"],
    &["pytest", "cd api && pytest", "pytest tests/test_a.py", "npx jest -u"],
    &["cargo build | tail", "cargo build | grep error", "npm install"],
    &["rg total", "rg total src | head", "find / -name x", "grep -r x /etc"],
    &["curl https://example.com", "psql -c 'select 1'", "rg users"],
    &["sleep 29", "sleep 30", "sleep 60 && tail log", "until curl localhost; do sleep 30; done"],
    &["git status", "git commit -m fix", "git fetch"],
];

/// Both sides of every threshold.
const SECONDS: &[f64] = &[0.1, 0.999, 1.0, 1.999, 2.0, 4.999, 5.0, 29.999, 30.0, 59.999, 60.0, 120.0];

const ERRORS: &[&str] = &[
    "boom\n\nCommand exited with code 2",
    "boom\n\nCommand exited with code 2",
    "(no output)\n\nCommand exited with code 1",
    "Command timed out after 30 seconds",
    "Command aborted",
];

pub fn task(seed: u64) -> (Setting, Vec<Step>) {
    let rng = &mut Rng::with_seed(seed);
    let setting =
        Setting { prompt: pick(rng, PROMPTS), slow_call_ms: pick(rng, &[None, None, None, Some(1_000)]) };
    let commands = [pick(rng, COMMANDS), pick(rng, COMMANDS)].concat();
    let failures_in_four = pick(rng, &[0, 1, 3]);
    (setting, (0..rng.u32(2..=10)).map(|_| step(rng, &commands, failures_in_four)).collect())
}

fn step(rng: &mut Rng, commands: &[&str], failures_in_four: u32) -> Step {
    let step = match rng.u32(..12) {
        0 => edit("a.ts"),
        1 => read("a.ts"),
        2 => tool("grep", r#"{"pattern": "total"}"#),
        _ => bash(pick(rng, commands)),
    };
    let step = step.secs(pick(rng, SECONDS));
    if rng.u32(..4) < failures_in_four {
        step.fails(pick(rng, ERRORS))
    } else {
        step.gives(pick(rng, &["ok", "ok", "other", ""]))
    }
}

/// Both sides of a round trip's bounds, and a stall.
const TURN_SECONDS: &[f64] =
    &[0.4, 1.0, 2.0, 2.5, 2.5, 3.0, 3.0, 4.0, 4.0, 4.0, 6.0, 6.0, 9.0, 9.0, 9.0, 60.0];

const FILE_ERRORS: &[&str] = &[
    "Could not find the exact text in it.",
    "Found 2 occurrences of the text in it.",
    "No changes made to it.",
    "Validation failed for tool \"it\":",
    "ENOENT: no such file",
];

/// As [`task`], with turns, batches and file tools, and with what goes wrong at the provider.
pub fn task_in_turns(seed: u64) -> (Setting, Vec<Step>) {
    let (setting, _) = task(seed);
    let rng = &mut Rng::with_seed(!seed);
    let commands = pick(rng, COMMANDS);
    let (files_in_four, failures_in_four) = (pick(rng, &[0, 1, 4, 4]), pick(rng, &[0, 0, 1, 3]));
    let file_tools = pick(rng, &[&[edit as fn(&str) -> Step, write][..], &[read], &[edit, edit, read]]);
    let (mut steps, mut context) = (Vec::new(), 8_000);
    for _ in 0..rng.u32(3..=12) {
        match rng.u32(..40) {
            0 => steps.push(compaction()),
            1 => steps.extend([failed_turn(), pause()]),
            _ => {}
        }
        let cached = if rng.u32(..25) == 0 { 0 } else { context };
        context += 1_000;
        let seconds = pick(rng, TURN_SECONDS);
        let tokens = ((seconds - 2.0).clamp(0.2, 7.0) * 50.0) as u64;
        steps.push(turn().secs(seconds).tokens(tokens).context(context - cached, cached));
        let (call_count, is_batch) =
            pick(rng, &[(1, false), (1, false), (1, false), (1, false), (2, false), (2, true)]);
        for _ in 0..call_count {
            let call = if rng.u32(..4) < files_in_four {
                let call = pick(rng, file_tools)(pick(rng, &["a.ts", "b.ts"]));
                let call = if rng.u32(..30) == 0 { call.secs(1) } else { call };
                if rng.u32(..6) < failures_in_four { call.fails(pick(rng, FILE_ERRORS)) } else { call }
            } else {
                step(rng, commands, failures_in_four)
            };
            steps.push(match rng.u32(..40) {
                _ if is_batch => call.batched(),
                0 => call.refused(),
                1 => call.estimated(),
                2 => call.fails("Command exited with code 127"),
                3 => call.fails("Command exited with code 124"),
                _ => call,
            });
        }
    }
    (setting, steps)
}

/// Draws a `u32`, since a `usize` would differ between platforms.
fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.u32(..items.len() as u32) as usize]
}
