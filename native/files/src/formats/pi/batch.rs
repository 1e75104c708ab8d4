//! The tool calls of one assistant message, gathered until their results are in.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use tooltime_core::classify::ClassifiedResult;
use tooltime_core::classify::agents::ToolKind;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::record::Span;

use super::clock::{Clock, proven_ms};
use super::entry::{Entry, Message};
use super::nested::Nested;
use super::timing::{Answered, Placed, place_timed, place_untimed};
use crate::formats::calls::{CallLog, CallReader, Reply, Request};

/// A subagent call that was never answered has no known end, but its child would have begun this soon.
const LONGEST_LAUNCH_MS: Ms = 60_000;

struct Answer {
    at: Moment,
    duration_ms: Option<Ms>,
    result: ClassifiedResult,
    /// Pi answered in the tool's place, and said so.
    was_skipped: bool,
    nested: Vec<Nested>,
    /// It gives the usage of children, whatever its tool is called.
    has_children: bool,
}

/// Most responses ask for a call or two, and so need no allocation.
type Few<T> = SmallVec<[T; 2]>;

/// The calls that one response asked for.
pub struct Batch {
    /// The sequence of the turn that asked.
    turn: u64,
    /// When the model finished asking, by the wall clock and by the task's.
    opened_at: Moment,
    opened_ms: Ms,
    /// Written by a Pi that records how long things take.
    is_timed: bool,
    /// The log doesn't say when the model finished asking, so the calls' time includes the model's.
    includes_response: bool,
    calls: Vec<(Request, Option<Answer>)>,
    /// For each id, the unanswered calls that have it, the first of them last.
    unanswered: HashMap<Digest, Few<usize>>,
    answer_order: Few<usize>,
}

impl Batch {
    pub fn new(
        response: &Entry<'_>,
        turn: u64,
        opened_at: Moment,
        opened_ms: Ms,
        reader: CallReader<'_>,
    ) -> Self {
        let blocks =
            response.message.content.blocks().iter().filter(|block| block.kind.text() == Some("toolCall"));
        let blocks: Few<_> = blocks.collect();
        let mut unanswered = HashMap::<_, Few<_>>::default();
        for (index, block) in blocks.iter().enumerate().rev() {
            unanswered.entry(Digest::of(block.id.text().unwrap_or_default())).or_default().push(index);
        }
        let is_timed = response.message.duration_ms().is_some();
        Self {
            turn,
            opened_at,
            opened_ms,
            is_timed,
            includes_response: !is_timed && response.is_event(),
            calls: blocks
                .iter()
                .map(|block| (reader.request(block.id.text(), block.name.text(), block.arguments), None))
                .collect(),
            unanswered,
            answer_order: Few::new(),
        }
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Whether the calls were left unanswered, or the last was aborted.
    pub fn was_cut_off(&self) -> bool {
        let last_answer = self.answer_order.last().and_then(|&index| self.calls[index].1.as_ref());
        self.answer_order.len() < self.calls.len() || last_answer.is_some_and(|answer| answer.result.aborted)
    }

    /// Whether the model was to be sent the results. A tool can end the run instead, which only its name shows.
    pub fn awaits_model(&self) -> bool {
        let ends_the_run = |(request, answer): &(Request, Option<Answer>)| {
            request.hands_in_the_result() && answer.as_ref().is_some_and(|answer| !answer.result.is_error())
        };
        !self.calls.iter().all(ends_the_run)
    }

    /// Takes a result, unless it answers none of these calls.
    pub fn answer(&mut self, message: &Message<'_>, at: Moment, reader: CallReader<'_>) -> bool {
        let waiting = self.unanswered.get_mut(&Digest::of(message.tool_call_id.text().unwrap_or_default()));
        let Some(index) = waiting.and_then(Few::pop) else { return false };
        let (request, answer) = &mut self.calls[index];
        let (result, duration_ms) = (message.result(reader.classifier), message.duration_ms());
        if result.is_unknown_tool && duration_ms.is_none() {
            request.call = request.call.clone().into_unknown_tool();
        }
        request.keep_error(&result, || message.content.text());
        let result = if message.details.has_diff { result.of_applied_edit() } else { result };
        let nested = message.nested_calls.iter().map(|nested| reader.nested(nested)).collect();
        let was_skipped = result.is_error() && message.tells_of_skipped_call();
        *answer = Some(Answer {
            at,
            duration_ms,
            result,
            was_skipped,
            nested,
            has_children: message.details.has_children(),
        });
        self.is_timed |= duration_ms.is_some();
        self.answer_order.push(index);
        true
    }

    /// Places the calls, and gives the offset of the last result.
    pub fn close(self, log: &mut CallLog, clock: &mut Clock) -> Ms {
        let mut end_ms = self.opened_ms;
        let answers = self.answer_order.iter().filter_map(|&index| {
            let (request, answer) = &self.calls[index];
            let &Answer { at, duration_ms, .. } = answer.as_ref()?;
            let at = clock.place(at, end_ms.max(self.opened_ms + proven_ms(duration_ms)));
            end_ms = end_ms.max(at);
            Some(Answered {
                at,
                duration_ms,
                is_instant: request.call.kind.is_some_and(ToolKind::is_instant),
            })
        });
        let answers: Few<_> = answers.collect();
        // Only a failed call goes without a length in a timed file.
        let is_timed = self.is_timed
            && (answers.iter().any(|answer| answer.duration_ms.is_some())
                || self.calls.iter().flat_map(|(_, answer)| answer).all(|answer| answer.result.is_error()));
        let placed = if is_timed { place_timed(&answers) } else { place_untimed(&answers, self.opened_ms) };
        let nowhere = Placed { interval: Interval::new(self.opened_ms, self.opened_ms), shared: None };
        let mut places: Few<_> = smallvec![(nowhere, None); self.calls.len()];
        for ((&index, place), answer) in self.answer_order.iter().zip(placed).zip(&answers) {
            places[index] = (place, is_timed.then(|| Interval::new(self.opened_ms, answer.at)));
        }

        let first_sequence = log.call_count + 1;
        for ((request, answer), (Placed { interval, shared }, hold)) in self.calls.into_iter().zip(places) {
            let span = Span {
                interval,
                turn: Some(self.turn),
                holds: Vec::from_iter(hold.filter(|_| !self.includes_response)),
                batch: shared.filter(|_| !self.includes_response).map(|first| first_sequence + first as u64),
                estimated: shared.is_some() || self.includes_response,
                includes_response: self.includes_response,
                ..Span::default()
            };
            let Some(Answer { at, duration_ms, result, was_skipped, nested, has_children }) = answer else {
                let launched_by =
                    Moment::from_epoch_ms((self.opened_at.epoch_ms() + LONGEST_LAUNCH_MS as i64) as f64);
                let during = self.opened_at..=launched_by.unwrap_or(self.opened_at);
                log.add(request, Reply::MISSING, Vec::new(), Span { never_ran: true, ..span }, during);
                continue;
            };
            let never_ran = is_timed && duration_ms.is_none() && result.is_error();
            // With no length to show that it began, an aborted call may have been aborted before it did.
            let is_from_pi = never_ran
                || was_skipped
                || result.is_unknown_tool
                || (result.aborted && duration_ms.is_none());
            let reply = Reply { result, is_from_tool: !is_from_pi };
            log.subagent_calls.extend(has_children.then_some(self.opened_at..=at));
            let span = Span { never_ran, was_executed: duration_ms.is_some(), ..span };
            log.add(request, reply, nested, span, self.opened_at..=at);
        }
        end_ms
    }
}
