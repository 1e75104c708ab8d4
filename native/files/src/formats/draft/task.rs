//! One task, while its log is still being read.

use std::collections::HashSet;

use tooltime_core::classify::ClassifiedResult;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ToolName;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Failure, Outcome};
use tooltime_core::record::{Change, Ending, Size, Span, TaskHeader, TimedTurn, Timeline, TimelineBuilder};
use tooltime_core::session::Session;

use crate::formats::calls::{CallLog, Reply, Request};
use crate::formats::text::task_text;
use crate::formats::{ReplayOptions, Replayed, TaskKey};

/// A task whose calls and turns can still be changed. The sequence of each is its index plus one.
pub struct DraftTask {
    pub header: TaskHeader,
    pub ended_at: Moment,
    pub outcome: Outcome,
    pub calls: Vec<DraftCall>,
    pub turns: Vec<TimedTurn>,
    /// What the task used that can't be trusted as any one turn's figure.
    pub other_usage: Vec<LedgerRow>,
    /// When the model could first have been asked for its next response.
    pub idle_from_ms: Ms,
    compactions: Vec<Interval>,
    /// Each with the number of turns before it.
    changes: Vec<(usize, Change)>,
    key: TaskKey,
    text: Option<TaskText>,
}

/// A call, which has failed and has no length until it is answered.
pub struct DraftCall {
    pub request: Request,
    pub reply: Reply,
    pub span: Span,
    pub is_answered: bool,
}

impl DraftCall {
    pub fn answer(&mut self, result: ClassifiedResult, interval: Interval) {
        let never_ran = matches!(result.failure, Some(Failure::Refused | Failure::InvalidInput));
        self.reply = Reply { result, is_from_tool: !result.is_unknown_tool };
        (self.span.interval, self.span.never_ran, self.is_answered) = (interval, never_ran, true);
    }
}

impl DraftTask {
    pub(super) fn new(key: TaskKey, header: TaskHeader, text: Option<TaskText>) -> Self {
        let (calls, turns, other_usage, compactions, changes) = Default::default();
        let (ended_at, outcome) = (header.started_at, Outcome::Completed);
        Self {
            header,
            ended_at,
            outcome,
            calls,
            turns,
            other_usage,
            idle_from_ms: 0,
            compactions,
            changes,
            key,
            text,
        }
    }

    pub fn offset(&self, at: Moment) -> Ms {
        at.since(self.header.started_at)
    }

    /// Lengthens the task to a row of the model's or a tool's, and gives that row's offset.
    pub fn reach(&mut self, at: Moment) -> Ms {
        self.ended_at = self.ended_at.max(at);
        self.idle_from_ms = self.idle_from_ms.max(self.offset(at));
        self.offset(at)
    }

    /// Takes the words that began the task. Only what a person wrote can ask for a source.
    pub fn set_prompt(&mut self, prompt: &str, is_typed: bool) {
        self.header = self.header.clone().with_prompt(is_typed.then_some(prompt));
        self.add_change(Change::Prompt(Size::of_text(prompt.len() as u64)));
        self.text = self.text.take().map(|text| task_text(text.project, Some(prompt)));
    }

    /// Gives the call's index.
    pub fn add_call(&mut self, request: Request, at: Moment, turn: Option<u64>) -> usize {
        let interval = Interval::new(self.offset(at), 0);
        let span = Span { interval, turn, never_ran: true, ..Span::default() };
        self.calls.push(DraftCall { request, reply: Reply::MISSING, span, is_answered: false });
        self.calls.len() - 1
    }

    /// The context was replaced at this time. If that was before the task began, it took none of its time.
    pub fn add_compaction(&mut self, ended_at: Moment, summary_chars: u64) {
        let interval = Interval::new(self.idle_from_ms, self.offset(ended_at));
        self.idle_from_ms = interval.end;
        self.compactions.push(interval);
        self.add_change(Change::Compaction { summary: Size::of_text(summary_chars), keeps_newest: false });
    }

    pub fn add_change(&mut self, change: Change) {
        self.changes.push((self.turns.len(), change));
    }

    pub(super) fn size(&self) -> u64 {
        (self.turns.len() + self.calls.len() + self.calls.iter().filter(|call| call.is_answered).count())
            as u64
    }

    pub(super) fn is_empty(&self) -> bool {
        self.turns.is_empty() && self.calls.is_empty()
    }

    pub(super) fn finish(
        self,
        session: &mut Session,
        tools_that_ran: &HashSet<ToolName>,
        options: &ReplayOptions,
    ) -> Replayed {
        let last_turn = self.turns.len() as u64;
        let mut last_calls =
            self.calls.iter().filter(|call| call.span.turn.is_none_or(|turn| turn == last_turn));
        let was_cut_off = self.outcome == Outcome::Completed && last_calls.any(|call| !call.is_answered);
        let ending = Ending {
            outcome: if was_cut_off { Outcome::Aborted } else { self.outcome },
            completed_at: self.ended_at,
            wall_ms: self.offset(self.ended_at),
        };

        let mut log = CallLog::new(TimelineBuilder::new(self.header), self.text.unwrap_or_default());
        self.turns.into_iter().for_each(|turn| _ = log.builder.add_turn(turn));
        let timed =
            self.compactions.into_iter().filter(|time| time.length() > 0 && time.start < ending.wall_ms);
        timed.for_each(|interval| log.builder.add_compaction(interval));
        self.other_usage.into_iter().for_each(|row| log.builder.add_usage(row));
        self.calls.into_iter().for_each(|call| log.add_one(call.request, call.reply, call.span));
        log.settle_names(tools_that_ran);
        let timeline =
            Timeline { changes: self.changes, ..log.builder.finish_without_idle_time(ending, &[]) };
        Replayed::judge(self.key, timeline, log.text, session, options)
    }
}
