//! Classifies a task's calls, and hands them to the engine once they are placed in time.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use tooltime_core::classify::{ClassifiedCall, ClassifiedResult, Classifier, Tool, ToolInput};
use tooltime_core::json::Unparsed;
use tooltime_core::model::Program;
use tooltime_core::model::names::ToolName;
use tooltime_core::model::text::{CallText, TaskText};
use tooltime_core::model::time::Moment;
use tooltime_core::record::{Span, TimelineBuilder};

use super::text::{call_text, error_line};

/// The usual names of the tools that end a run, without their punctuation.
const FINAL_TOOLS: &[&str] = &[
    "structuredoutput",
    "finalanswer",
    "submit",
    "submitresult",
    "submitanswer",
    "finish",
    "done",
    "complete",
    "taskcomplete",
    "attemptcompletion",
    "yield",
    "sessionsyield",
];

/// Reads calls, and keeps their text only if someone is going to look at it.
#[derive(Clone, Copy)]
pub struct CallReader<'a> {
    pub classifier: &'a Classifier,
    pub keeps_text: bool,
}

/// A call as the model asked for it.
pub struct Request {
    pub call: ClassifiedCall,
    pub waits_for_user: bool,
    pub text: Option<CallText>,
}

/// What came of a call.
#[derive(Clone, Copy)]
pub struct Reply {
    pub result: ClassifiedResult,
    /// It came from the tool, which shows that there is a tool of that name.
    pub is_from_tool: bool,
}

/// A task's calls so far.
pub struct CallLog {
    pub builder: TimelineBuilder,
    pub text: TaskText,
    /// The tools that ran, other than the agent's own.
    pub tools_that_ran: HashSet<ToolName>,
    /// When each subagent call was under way, by the wall clock.
    pub subagent_calls: Vec<RangeInclusive<Moment>>,
    /// The calls whose names the model may have made up, until the rest of the session has been read.
    in_doubt: Vec<(ClassifiedCall, ClassifiedResult, Span)>,
    pub call_count: u64,
}

impl CallReader<'_> {
    pub fn request(self, id: Option<&str>, name: Option<&str>, arguments: Option<Unparsed<'_>>) -> Request {
        let name = name.unwrap_or_default().to_ascii_lowercase();
        self.request_to(Tool::named(&name), id, arguments)
    }

    /// The name of `tool` is in lower case.
    pub fn request_to(self, tool: Tool<'_>, id: Option<&str>, arguments: Option<Unparsed<'_>>) -> Request {
        self.request_with(tool, id, &ToolInput::from_json(arguments))
    }

    /// For an input that the reader has put into a form that the classifier knows.
    pub fn request_with(self, tool: Tool<'_>, id: Option<&str>, input: &ToolInput<'_>) -> Request {
        let call = self.classifier.classify(tool, input);
        let text = self.keeps_text.then(|| call_text(self.classifier.agent(), &call, id, input));
        Request { waits_for_user: self.classifier.waits_for_user(tool.name, input), call, text }
    }
}

impl Request {
    /// Keeps what a failed call's result says, if the call's text is kept.
    pub fn keep_error<Text: AsRef<str>>(&mut self, result: &ClassifiedResult, said: impl FnOnce() -> Text) {
        if let Some(text) = self.text.as_mut().filter(|_| result.is_error()) {
            text.error = error_line(said().as_ref(), result.exit_code.is_some());
        }
    }

    pub fn is_subagent(&self) -> bool {
        self.call.program == Some(Program::Subagent)
    }

    /// Whether it is to a tool by which an agent ends its run, so that no response need follow.
    pub fn hands_in_the_result(&self) -> bool {
        let name = self.call.tool_name.rsplit("__").next().unwrap_or_default().replace(['_', '-'], "");
        FINAL_TOOLS.contains(&name.as_str())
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

    /// Adds the task's next call, and gives it its sequence.
    pub fn add_one(&mut self, Request { call, waits_for_user, text }: Request, reply: Reply, mut span: Span) {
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
