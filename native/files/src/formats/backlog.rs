//! A later row can change what an earlier task meant, so a reader holds its tasks back. This bounds how many.

/// A reader holds at most this many turns and calls, unless they are all one task's.
const MAX_STEPS: usize = 30_000;
/// A task takes about as much room as this many steps, whatever it holds.
const STEPS_FOR_A_TASK: usize = 10;

/// How many of the oldest tasks to let go of, given the steps of each. The last is never among them.
pub fn surplus(step_counts: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone) -> usize {
    let mut sizes = step_counts.map(|count| count + STEPS_FOR_A_TASK);
    if sizes.clone().sum::<usize>() <= MAX_STEPS {
        return 0;
    }
    let mut kept = 0;
    let newest_too_many = sizes.rposition(|size| {
        let is_last = kept == 0;
        kept += size;
        kept > MAX_STEPS / 2 && !is_last
    });
    newest_too_many.map_or(0, |index| index + 1)
}
