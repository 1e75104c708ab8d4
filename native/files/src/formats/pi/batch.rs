//! The tool calls of one assistant message, gathered until their results are in.

use std::collections::HashMap;

use serde_json::value::RawValue;
use tooltime_core::classify::agents::{PI, ToolKind};
use tooltime_core::classify::{
    ClassifiedCall, ClassifiedResult, Classifier, Tool, ToolInput, ToolResult, pack_json,
};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Ms;
use tooltime_core::record::{Span, TimelineBuilder};
use tooltime_core::wire::raw::Raw;

use super::entry::{Message, NestedCall};
use super::timing::{Answered, Placed, place_timed, place_untimed};
use crate::formats::{CallText, TaskText};

/// Reads calls, and keeps their text only if someone is going to look at it.
#[derive(Clone, Copy)]
pub struct CallReader<'a> {
    pub classifier: &'a Classifier,
    pub keeps_text: bool,
}

struct Request {
    call: ClassifiedCall,
    waits_for_user: bool,
    text: Option<CallText>,
}

struct Child {
    request: Request,
    result: ClassifiedResult,
    duration_ms: Ms,
}

struct Answer {
    at: Ms,
    duration_ms: Option<Ms>,
    result: ClassifiedResult,
    children: Vec<Child>,
}

/// The calls that one response asked for.
pub struct Batch {
    opened_at: Ms,
    /// Written by a Pi that records how long things take.
    is_timed: bool,
    calls: Vec<(Request, Option<Answer>)>,
    /// For each id, the unanswered calls that have it, the first of them last.
    unanswered: HashMap<String, Vec<usize>>,
    answer_order: Vec<usize>,
}

/// A task's calls so far.
pub struct CallLog {
    pub builder: TimelineBuilder,
    pub text: TaskText,
    pub call_count: u64,
}

impl CallReader<'_> {
    fn request(self, id: &Raw<'_>, name: &Raw<'_>, arguments: Option<&RawValue>) -> Request {
        let name = name.text().unwrap_or_default().to_ascii_lowercase();
        let packed = pack_json(arguments);
        let input = ToolInput::unpack(&packed);
        let call = self.classifier.classify(Tool::named(&name), &input);
        let text = self.keeps_text.then(|| CallText::new(&PI, &call, id.text(), &input, arguments));
        Request { waits_for_user: self.classifier.waits_for_user(&name), call, text }
    }

    fn child(self, nested: &NestedCall<'_>) -> Child {
        // Pi keeps a nested call's error, but not its output.
        let result = nested.error.text().map_or(ToolResult::Unreadable, ToolResult::text);
        Child {
            request: self.request(&nested.id, &nested.name, nested.arguments),
            result: self.classifier.read_result(result, nested.status.text() != Some("ok")),
            duration_ms: nested.duration_ms().unwrap_or(0),
        }
    }
}

impl Batch {
    pub fn new(message: &Message<'_>, opened_at: Ms, reader: CallReader<'_>) -> Self {
        let blocks = message.content.blocks().iter().filter(|block| block.kind.text() == Some("toolCall"));
        let blocks: Vec<_> = blocks.collect();
        let mut unanswered = HashMap::<_, Vec<_>>::new();
        for (index, block) in blocks.iter().enumerate().rev() {
            unanswered.entry(block.id.text().unwrap_or_default().to_owned()).or_default().push(index);
        }
        Self {
            opened_at,
            is_timed: message.duration_ms().is_some(),
            calls: blocks
                .iter()
                .map(|block| (reader.request(&block.id, &block.name, block.arguments), None))
                .collect(),
            unanswered,
            answer_order: Vec::new(),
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

    /// Takes a result, unless it answers none of these calls.
    pub fn answer(&mut self, message: &Message<'_>, at: Ms, reader: CallReader<'_>) -> bool {
        let waiting = self.unanswered.get_mut(message.tool_call_id.text().unwrap_or_default());
        let Some(index) = waiting.and_then(Vec::pop) else { return false };
        let (request, answer) = &mut self.calls[index];
        let (result, duration_ms) = (message.result(reader.classifier), message.duration_ms());
        if result.is_unknown_tool && duration_ms.is_none() {
            request.call = request.call.clone().into_unknown_tool();
        }
        let children = message.nested_calls.iter().map(|nested| reader.child(nested)).collect();
        *answer = Some(Answer { at, duration_ms, result, children });
        self.is_timed |= duration_ms.is_some();
        self.answer_order.push(index);
        true
    }

    pub fn close(self, log: &mut CallLog) {
        let answers = self.answer_order.iter().filter_map(|&index| {
            let (request, answer) = &self.calls[index];
            let is_instant = request.call.kind.is_some_and(ToolKind::is_instant);
            answer.as_ref().map(|answer| Answered {
                at: answer.at,
                duration_ms: answer.duration_ms,
                is_instant,
            })
        });
        let answers: Vec<_> = answers.collect();
        // Only a failed call goes without a length in a timed file.
        let is_timed = self.is_timed
            && (answers.iter().any(|answer| answer.duration_ms.is_some())
                || self.calls.iter().flat_map(|(_, answer)| answer).all(|answer| answer.result.is_error()));
        let placed = if is_timed { place_timed(&answers) } else { place_untimed(&answers, self.opened_at) };
        let nowhere = Placed { interval: Interval::new(self.opened_at, self.opened_at), estimated: false };
        let mut places = vec![nowhere; self.calls.len()];
        self.answer_order.iter().zip(placed).for_each(|(&index, place)| places[index] = place);

        for ((request, answer), Placed { interval, estimated }) in self.calls.into_iter().zip(places) {
            let span = Span { interval, estimated, ..Span::default() };
            match answer {
                Some(answer) => {
                    let never_ran = is_timed && answer.duration_ms.is_none() && answer.result.is_error();
                    log.add_family(request, answer, Span { never_ran, ..span });
                }
                None => log.add(request, ClassifiedResult::MISSING, Span { never_ran: true, ..span }),
            }
        }
    }
}

impl CallLog {
    fn add(&mut self, request: Request, result: ClassifiedResult, mut span: Span) {
        self.text.calls.extend(request.text);
        self.call_count += 1;
        span.sequence = self.call_count;
        if request.waits_for_user {
            span.waits = vec![span.interval];
        }
        self.builder.add_call(request.call, result, span);
    }

    /// Nested calls have lengths but no starts, so each is placed at its parent's.
    fn add_family(&mut self, request: Request, answer: Answer, mut span: Span) {
        let whole = span.interval;
        let from_the_start =
            |length: Ms| Interval::new(whole.start, whole.start + length.min(whole.length()));
        let asking = answer.children.iter().filter(|child| child.request.waits_for_user);
        span.waits
            .extend(asking.map(|child| child.duration_ms).reduce(Ms::saturating_add).map(from_the_start));
        self.add(request, answer.result, span);

        let parent = Some(self.call_count);
        for Child { request, result, duration_ms } in answer.children {
            let interval = from_the_start(duration_ms);
            self.add(request, result, Span { interval, parent, estimated: true, ..Span::default() });
        }
    }
}
