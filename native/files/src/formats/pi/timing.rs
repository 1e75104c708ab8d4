//! Works out when each call of one assistant message ran, from the little that a session file tells.

use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Ms;

/// Results written this close together come from calls that ran in parallel.
const PARALLEL_WITHIN_MS: Ms = 20;

/// What the file says of one answered call. Times are offsets from the start of the task.
#[derive(Clone, Copy)]
pub struct Answered {
    pub at: Ms,
    pub duration_ms: Option<Ms>,
    /// A tool that takes no time to speak of, whatever it is given.
    pub is_instant: bool,
}

/// When a call ran.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placed {
    pub interval: Interval,
    /// If its length is only its share of a group's: the index of that group's first answer.
    pub shared: Option<usize>,
}

fn parallel_groups(answers: &[Answered]) -> impl Iterator<Item = &[Answered]> {
    answers.chunk_by(|earlier, later| later.at.abs_diff(earlier.at) <= PARALLEL_WITHIN_MS)
}

fn end_of(group: &[Answered]) -> Ms {
    group.iter().map(|answer| answer.at).max().unwrap_or(0)
}

/// Pi 1.1 and later: lengths are exact, and a call without one never ran.
pub fn place_timed(answers: &[Answered]) -> Vec<Placed> {
    let length = |answer: &Answered| answer.duration_ms.unwrap_or(0);
    // A quick serial call ends soon after the one before, but unlike a parallel one it fits in between.
    let is_serial = answers.windows(2).all(|pair| pair[0].at + length(&pair[1]) <= pair[1].at + 1);
    let groups: Vec<_> =
        if is_serial { answers.chunks(1).collect() } else { parallel_groups(answers).collect() };
    let placed = groups.into_iter().flat_map(|group| {
        let start = end_of(group).saturating_sub(group.iter().map(length).max().unwrap_or(0));
        group.iter().map(move |answer| Placed {
            interval: Interval::new(start, start + length(answer)),
            shared: None,
        })
    });
    placed.collect()
}

/// Older files tell only when each group of results was written. `opened_at` is when the model finished asking.
pub fn place_untimed(answers: &[Answered], opened_at: Ms) -> Vec<Placed> {
    let mut placed = Vec::with_capacity(answers.len());
    let mut start = opened_at;
    for group in parallel_groups(answers) {
        let whole = Interval::new(start, end_of(group));
        let all_instant = group.iter().all(|answer| answer.is_instant);
        let takes_time = |answer: &Answered| all_instant || !answer.is_instant;
        let sharers = group.iter().filter(|answer| takes_time(answer)).count() as Ms;
        let boundary = |shares: Ms| whole.start + whole.length() * shares / sharers;
        let (first, mut shares_given) = (placed.len(), 0);
        placed.extend(group.iter().map(|answer| {
            if !takes_time(answer) {
                return Placed { interval: Interval::new(whole.start, whole.start), shared: None };
            }
            shares_given += 1;
            Placed {
                interval: Interval::new(boundary(shares_given - 1), boundary(shares_given)),
                shared: (sharers > 1).then_some(first),
            }
        }));
        start = whole.end;
    }
    placed
}
