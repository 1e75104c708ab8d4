//! The calls that Pi's tools make themselves, which its log lists in the result of the call that made them.

use std::ops::RangeInclusive;

use tooltime_core::classify::ToolResult;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::record::Span;

use super::entry::NestedCall;
use crate::formats::calls::{CallLog, CallReader, Reply, Request};

/// A call that another call made.
pub struct Nested {
    request: Request,
    reply: Reply,
    duration_ms: Ms,
}

impl CallReader<'_> {
    pub fn nested(self, nested: &NestedCall<'_>) -> Nested {
        // Pi keeps a nested call's error, but not its output.
        let result = nested.error.text().map_or(ToolResult::Unreadable, ToolResult::text);
        let result = self.classifier.read_result(result, nested.status.text() != Some("ok"));
        let is_from_tool = !result.is_error() || (nested.duration_ms().is_some() && !result.is_unknown_tool);
        let mut request = self.request(nested.id.text(), nested.name.text(), nested.arguments);
        request.keep_error(&result, || nested.error.text().unwrap_or_default());
        Nested {
            request,
            reply: Reply { result, is_from_tool },
            duration_ms: nested.duration_ms().unwrap_or(0),
        }
    }
}

impl CallLog {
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
}
