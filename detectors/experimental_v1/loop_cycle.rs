use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "loop.cycle",
    title: "The same steps round and round",
    confidences: &[Medium],
    rule: &rules::BREAK_THE_CYCLE,
    finds: "A cycle of 2 to 5 calls with unchanged results, from its third round on, once that round is \
            complete. One finding per task.",
    why: "Two rounds have shown that these steps change nothing.",
    example: "The same edit and the same failing test, three times over.",
    quiet_on: "Edit, test, edit, test with changing results; two rounds; and one call repeated, with or \
               without sleeps, which is no cycle.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_same = |a: &CallFacts, b: &CallFacts| a.same_input(b) && a.same_result(b);
    let mut late_rounds = Vec::new();
    for period in 2..=5 {
        // For each call, whether the one a period later is the same. Two periods of that make three rounds.
        let recurs: Vec<_> =
            task.calls.windows(period + 1).map(|calls| is_same(&calls[0], &calls[period])).collect();
        let mut start = 0;
        for stretch in recurs.chunk_by(|a, b| a == b) {
            let cycle = &task.calls[start..start + stretch.len() + period];
            let mut steps = cycle[..period].iter().filter(|call| !call.only_sleeps);
            let has_two_steps = steps.next().is_some_and(|first| steps.any(|call| !is_same(call, first)));
            if stretch[0] && stretch.len() >= 2 * period && has_two_steps {
                late_rounds.extend(&cycle[2 * period..]);
            }
            start += stretch.len();
        }
    }
    Flag::together(Medium, late_rounds)
}

#[test]
fn cases() {
    let (fix, look) = (|| edit("a.ts"), || read("a.ts"));
    let test = |error| bash("npm test").fails(error);
    let rounds = |round: &[_], count| vec![round; count].concat();
    Tester::new(&DETECTOR)
        .fires("a cycle of two", &rounds(&[fix(), test("a")], 3), &[5, 6])
        .fires("a cycle of three", &rounds(&[look(), fix(), test("a")], 4), &[7, 8, 9, 10, 11, 12])
        .quiet("two rounds", &rounds(&[fix(), test("a")], 2))
        .quiet("changing results", &[fix(), test("a"), fix(), test("b"), fix(), test("c")])
        .quiet("a poll", &rounds(&[look(), bash("sleep 1")], 4))
        .quiet("one call repeated", &rounds(&[look()], 8));
}
