use std::collections::HashMap;
use std::collections::hash_map::Entry;

use tooltime_core::model::fingerprint::Digest;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "result.read-twice",
    title: "A file read again while still in the context",
    confidences: &[Medium],
    rule: &Rule {
        id: "use-what-you-read",
        text: "Don't read a file again if you have it above and nothing has changed it; read only the lines you lack.",
        baseline: None,
    },
    finds: "A read of 1,000 tokens or more that gave the same result as one that is still in the context, from \
            this task or an earlier one. It costs what carrying the second copy cost, and a round trip if its \
            turn did nothing else.",
    why: "Every later turn is sent both copies.",
    example: "Each new prompt has the agent read the same 600 lines again.",
    quiet_on: "A file that was edited in between, and a read after the context was compacted or cut.",
    check,
};
register!(DETECTOR);

const MIN_TOKENS: u64 = 1_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    // By file, the results that the context holds, each with its sequence if it is of this task.
    let mut held = HashMap::new();
    task.earlier_calls.iter().for_each(|call| _ = note(&mut held, call, None));
    let mut flags = Vec::new();
    for turn in groups::by_turn(task) {
        if turn.follows_compaction || has_shrunk(&turn) {
            held = HashMap::new();
        }
        for call in &turn.calls {
            let Some(first) = note(&mut held, call, Some(call.sequence)) else { continue };
            let alone = turn.only_call().map(|_| turn.sequence);
            let flag = Flag::new(Medium).results([call.sequence]).round_trips(alone).related(first);
            flags.extend((call.tokens >= Some(MIN_TOKENS)).then_some(flag));
        }
    }
    flags
}

/// Takes the session's next call. If it has read what is there already, this gives what was noted of the first read.
fn note(
    held: &mut HashMap<Digest, HashMap<Digest, Option<u64>>>,
    call: &TimedCall,
    sequence: Option<u64>,
) -> Option<Option<u64>> {
    let file = call.subject().filter(|_| !call.is_error)?;
    if call.mutates {
        // A digest covers only the ends and the length of a result, which an edit may leave as they were.
        held.remove(&file);
        return None;
    }
    match held.entry(file).or_default().entry(call.result.filter(|_| call.operation == Operation::Read)?) {
        Entry::Occupied(first) => Some(*first.get()),
        Entry::Vacant(place) => {
            place.insert(sequence);
            None
        }
    }
}

/// Some agents clear old results without a word in their logs.
fn has_shrunk(turn: &TurnFacts) -> bool {
    let size = turn.usage.map(|usage| usage.context_tokens());
    size.zip(turn.cache.previous_context_tokens)
        .is_some_and(|(now, before)| now.saturating_add(MIN_TOKENS) < before)
}

#[test]
fn cases() {
    let look = |path| read(path).adds(2_000).after(3);
    Tester::new(&DETECTOR)
        .fires("in one task", &[look("a"), look("b").gives("b"), look("a"), turn(), turn()], &[3])
        .relating(&[1])
        .fires(
            "in the next task",
            &[look("a"), turn(), next_task(), look("a"), turn(), next_task(), turn(), turn()],
            &[2],
        )
        // It is sent once new and twice cached, and its own turn read 3,010 cached tokens.
        .paying(0.02 + 0.004 + 0.00301)
        .fires("by a command", &vec![bash("cat a").adds(2_000).after(3); 2], &[2])
        .quiet("edited", &[look("a"), edit("a").after(3), next_task(), look("a"), turn()])
        .quiet("changed by someone else", &[look("a"), turn(), next_task(), look("a").gives("new"), turn()])
        .quiet("compacted", &[look("a"), turn(), compaction(), look("a"), turn()])
        .quiet("compacted between tasks", &[look("a"), turn(), compaction(), next_task(), look("a"), turn()])
        .quiet("small", &vec![read("a").adds(900).after(3); 2]);
}
