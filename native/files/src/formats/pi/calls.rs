//! Classifies a task's calls, and hands them to the engine once they are placed in time.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::value::RawValue;
use tooltime_core::classify::agents::PI;
use tooltime_core::classify::{
    ClassifiedCall, ClassifiedResult, Classifier, Tool, ToolInput, ToolResult, pack_json,
};
use tooltime_core::model::Program;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::ToolName;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::record::{Span, TimelineBuilder};
use tooltime_core::wire::raw::Raw;

use super::entry::NestedCall;
use crate::formats::{CallText, TaskText};

/// Reads calls, and keeps their text only if someone is going to look at it.
#[derive(Clone, Copy)]
pub struct CallReader<'a> {
    pub classifier: &'a Classifier,
    pub keeps_text: bool,
}

/// A call as the model asked for it.
pub struct Request {
    pub call: ClassifiedCall,
    waits_for_user: bool,
    text: Option<CallText>,
}

/// What came of a call.
#[derive(Clone, Copy)]
pub struct Reply {
    pub result: ClassifiedResult,
    /// It came from the tool, which shows that there is a tool of that name.
    pub is_from_tool: bool,
}

/// A call that another call made.
pub struct Nested {
    request: Request,
    reply: Reply,
    duration_ms: Ms,
}

/// A task's calls so far.
pub struct CallLog {
    pub builder: TimelineBuilder,
    pub text: TaskText,
    /// The tools that ran, other than Pi's own.
    pub tools_that_ran: HashSet<ToolName>,
    /// When each subagent call was under way, by the wall clock.
    pub subagent_calls: Vec<RangeInclusive<Moment>>,
    /// The calls whose names the model may have made up, until the rest of the session has been read.
    in_doubt: Vec<(ClassifiedCall, ClassifiedResult, Span)>,
    pub call_count: u64,
}

impl CallReader<'_> {
    pub fn request(self, id: &Raw<'_>, name: &Raw<'_>, arguments: Option<&RawValue>) -> Request {
        let name = name.text().unwrap_or_default().to_ascii_lowercase();
        let packed = pack_json(arguments);
        let input = ToolInput::unpack(&packed);
        let call = self.classifier.classify(Tool::named(&name), &input);
        let text = self.keeps_text.then(|| CallText::new(&PI, &call, id.text(), &input, arguments));
        Request { waits_for_user: self.classifier.waits_for_user(&name), call, text }
    }

    pub fn nested(self, nested: &NestedCall<'_>) -> Nested {
        // Pi keeps a nested call's error, but not its output.
        let result = nested.error.text().map_or(ToolResult::Unreadable, ToolResult::text);
        let result = self.classifier.read_result(result, nested.status.text() != Some("ok"));
        let is_from_tool = !result.is_error() || (nested.duration_ms().is_some() && !result.is_unknown_tool);
        Nested {
            request: self.request(&nested.id, &nested.name, nested.arguments),
            reply: Reply { result, is_from_tool },
            duration_ms: nested.duration_ms().unwrap_or(0),
        }
    }
}

impl Request {
    fn is_subagent(&self) -> bool {
        self.call.program == Some(Program::Subagent)
    }
}

impl Reply {
    pub const MISSING: Self = Self { result: ClassifiedResult::MISSING, is_from_tool: false };
}

impl CallLog {
    pub fn new(builder: TimelineBuilder, text: TaskText) -> Self {
        let (tools_that_ran, subagent_calls, in_doubt) = Default::default();
        Self { builder, text, tools_that_ran, subagent_calls, in_doubt, call_count: 0 }
    }

    /// Adds a call that was under way `during` some time. Nested calls have lengths but no starts, so each
    /// is placed at its parent's.
    pub fn add(
        &mut self,
        request: Request,
        reply: Reply,
        nested: Vec<Nested>,
        mut span: Span,
        during: RangeInclusive<Moment>,
    ) {
        if request.is_subagent() || nested.iter().any(|nested| nested.request.is_subagent()) {
            self.subagent_calls.push(during);
        }
        let (whole, turn) = (span.interval, span.turn);
        let from_the_start =
            |length: Ms| Interval::new(whole.start, whole.start + length.min(whole.length()));
        let asking = nested.iter().filter(|nested| nested.request.waits_for_user);
        span.waits
            .extend(asking.map(|nested| nested.duration_ms).reduce(Ms::saturating_add).map(from_the_start));
        self.add_one(request, reply, span);

        let parent = Some(self.call_count);
        for Nested { request, reply, duration_ms } in nested {
            let interval = from_the_start(duration_ms);
            self.add_one(request, reply, Span { interval, parent, turn, estimated: true, ..Span::default() });
        }
    }

    fn add_one(&mut self, Request { call, waits_for_user, text }: Request, reply: Reply, mut span: Span) {
        self.text.calls.extend(text);
        self.call_count += 1;
        span.sequence = self.call_count;
        if waits_for_user {
            span.waits = vec![span.interval];
        }
        if call.kind.is_none() {
            if !reply.is_from_tool {
                return self.in_doubt.push((call, reply.result, span));
            }
            self.tools_that_ran.insert(call.tool_name.clone());
        }
        self.builder.add_call(call, reply.result, span);
    }

    /// A name that never ran in the session is the model's own text, and is not kept.
    pub fn settle_names(&mut self, ran_in_session: &HashSet<ToolName>) {
        for (call, result, span) in self.in_doubt.drain(..) {
            let is_real = ran_in_session.contains(&call.tool_name);
            self.builder.add_call(if is_real { call } else { call.into_unknown_tool() }, result, span);
        }
    }
}
