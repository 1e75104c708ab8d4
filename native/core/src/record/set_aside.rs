//! Cuts out of a task the time that cannot have been work: a sleeping machine, a prompt that no log shows, or the
//! pause behind a damaged line. It is for the front ends that see all that their agent does, which a harness may not.

use foldhash::HashMap;

use super::billing::working_ms;
use super::{Ending, Timeline, TimelineBuilder};
use crate::classify::ClassifiedCall;
use crate::classify::agents::ToolKind;
use crate::model::interval::{Interval, Union};
use crate::model::set_aside::SetAside;
use crate::model::time::Ms;
use crate::model::vocabulary::StopReason;

const MINUTE: Ms = 60_000;

/// A stretch in which nothing is known to run is work up to this length.
pub const LONGEST_SILENCE_MS: Ms = MINUTE;
/// After a failed response, an agent waits no longer than this to retry.
const LONGEST_BACK_OFF_MS: Ms = 5 * MINUTE;
/// A file tool takes no time itself, and this allows for a slow check that hangs on it.
const LONGEST_FILE_CALL_MS: Ms = 3 * MINUTE;
/// A search tool can be sent through a whole disk.
const LONGEST_SEARCH_MS: Ms = 20 * MINUTE;
const LONGEST_COMPACTION_MS: Ms = 30 * MINUTE;
const LONGEST_ESTIMATED_CALL_MS: Ms = 60 * MINUTE;
/// A response can stall for this long, and then write each token this slowly.
const LONGEST_STALL_MS: Ms = 15 * MINUTE;
const SLOWEST_TOKEN_MS: Ms = 100;
/// A length that the agent measured is doubted later, since a local model can be very slow.
const MEASURED_TURN_FACTOR: Ms = 10;
const USUAL_TOKEN_MS: Ms = 20;
/// A trace lists no more cuts than this. The last stands for any others.
const MAX_CUTS: usize = 1_000;

impl TimelineBuilder {
    /// As [`Self::finish`], less the time that cannot have been work. `other_work` is what is known to have run
    /// besides the turns, calls and compactions, such as hooks.
    pub fn finish_without_idle_time(mut self, ending: Ending, other_work: &[Interval]) -> Timeline {
        if ending.wall_ms <= LONGEST_SILENCE_MS {
            return self.finish(ending);
        }
        self.shorten_impossible_calls();
        self.shorten_impossible_turns();
        for compaction in self.compactions.iter_mut().filter(|it| it.length() > LONGEST_COMPACTION_MS) {
            compaction.start = compaction.end;
        }
        let cuts = Cuts::of(self.silences(ending.wall_ms, other_work));

        let in_spans = self
            .spans
            .iter_mut()
            .flat_map(|span| span.waits.iter_mut().chain(&mut span.holds).chain([&mut span.interval]));
        in_spans.chain(&mut self.waits).chain(&mut self.compactions).for_each(|it| *it = cuts.close(*it));
        self.turns.iter_mut().for_each(|turn| turn.place(cuts.close(turn.interval())));
        let ending = Ending { wall_ms: cuts.offset(ending.wall_ms), ..ending };
        Timeline { set_aside: cuts.into_stored(), ..self.finish(ending) }
    }

    /// Nothing tells how long such a call really ran, unless it ran into its timeout.
    fn shorten_impossible_calls(&mut self) {
        // Calls with equal shares of one length are judged together, since any of them may have taken it all.
        let mut batches = HashMap::<u64, (Ms, Ms)>::default();
        for (span, (call, _)) in self.spans.iter().zip(&self.calls) {
            if let Some(batch) = span.batch {
                let (length, longest) = batches.entry(batch).or_default();
                (*length, *longest) = (*length + working_ms(span), longest_ms(call, true).max(*longest));
            }
        }
        for (span, (call, result)) in self.spans.iter_mut().zip(&self.calls) {
            let (length, longest) = match span.batch {
                Some(batch) => batches[&batch],
                None if span.includes_response => (working_ms(span), LONGEST_ESTIMATED_CALL_MS),
                None => (working_ms(span), longest_ms(call, span.estimated)),
            };
            if length > longest && span.parent.is_none() && working_ms(span) > 0 {
                let kept_ms = call.timeout_ms.filter(|_| result.timed_out).unwrap_or(0);
                self.waits.extend(&span.waits);
                span.interval.end = span.interval.end.min(span.interval.start + kept_ms);
                span.estimated = true;
            }
        }
    }

    /// Such a turn keeps the time that its output usually takes.
    fn shorten_impossible_turns(&mut self) {
        for turn in &mut self.turns {
            let (tokens, end) = (turn.output_tokens().unwrap_or(0), turn.interval().end);
            let factor = if turn.is_estimated { 1 } else { MEASURED_TURN_FACTOR };
            if turn.duration_ms / factor > LONGEST_STALL_MS + tokens * SLOWEST_TOKEN_MS {
                turn.place(Interval::new(end - tokens * USUAL_TOKEN_MS, end));
            }
        }
    }

    fn silences(&self, wall_ms: Ms, other_work: &[Interval]) -> Vec<Interval> {
        let retries = self.turns.windows(2).filter(|pair| pair[0].stop_reason == StopReason::Error);
        let back_offs = retries.map(|pair| Interval::new(pair[0].interval().end, pair[1].start_offset_ms));
        let known: Union = (self.spans.iter().map(|span| span.interval))
            .chain(self.turns.iter().map(|turn| turn.interval()))
            .chain(back_offs.filter(|back_off| back_off.length() <= LONGEST_BACK_OFF_MS))
            .chain(self.waits.iter().chain(&self.compactions).chain(other_work).copied())
            .collect();
        known.gaps_in(Interval::new(0, wall_ms)).filter(|gap| gap.length() > LONGEST_SILENCE_MS).collect()
    }
}

fn longest_ms(call: &ClassifiedCall, is_estimated: bool) -> Ms {
    let limits = [
        call.timeout_ms.map(|ms| ms.saturating_mul(2).saturating_add(MINUTE)),
        call.kind.is_some_and(ToolKind::is_instant).then_some(LONGEST_FILE_CALL_MS),
        (call.kind == Some(ToolKind::Search)).then_some(LONGEST_SEARCH_MS),
        is_estimated.then_some(LONGEST_ESTIMATED_CALL_MS),
    ];
    limits.into_iter().flatten().min().unwrap_or(Ms::MAX)
}

/// The stretches to cut out, in order, each with the length of those before it.
struct Cuts(Vec<(Interval, Ms)>);

impl Cuts {
    fn of(stretches: Vec<Interval>) -> Self {
        let mut sum = 0;
        let with_sums = stretches.into_iter().map(|cut| {
            sum += cut.length();
            (cut, sum - cut.length())
        });
        Self(with_sums.collect())
    }

    fn offset(&self, ms: Ms) -> Ms {
        let last = self.0[..self.0.partition_point(|(cut, _)| cut.start < ms)].last();
        last.map_or(ms, |(cut, before)| ms - before - (ms.min(cut.end) - cut.start))
    }

    fn close(&self, interval: Interval) -> Interval {
        Interval::new(self.offset(interval.start), self.offset(interval.end))
    }

    fn into_stored(self) -> Vec<SetAside> {
        let stored =
            self.0.iter().map(|(cut, before)| SetAside { offset_ms: cut.start - before, ms: cut.length() });
        let mut stored: Vec<_> = stored.collect();
        if stored.len() > MAX_CUTS {
            let rest: Ms = stored.drain(MAX_CUTS..).map(|cut| cut.ms).sum();
            stored[MAX_CUTS - 1].ms += rest;
        }
        stored
    }
}
