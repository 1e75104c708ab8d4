//! One task, while its log is still being read.

use foldhash::HashSet;
use tooltime_core::classify::ClassifiedResult;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ToolName;
use tooltime_core::model::text::{RateLimit, TaskText};
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Failure, Outcome};
use tooltime_core::record::{
    Change, Ending, LONGEST_SILENCE_MS, Size, Span, TaskHeader, TimedTurn, Timeline, TimelineBuilder,
    draining,
};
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
    /// Rows are missing since the last one that it has reached, so a pause there may have been anything.
    pub has_lost_rows: bool,
    /// What is known to have run besides its turns, calls and compactions.
    pub other_work: Vec<Interval>,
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
        let never_ran = matches!(
            result.failure,
            Some(Failure::Refused | Failure::InvalidInput | Failure::FileNotRead | Failure::FileChanged)
        );
        self.reply = Reply { result, is_from_tool: !result.is_unknown_tool };
        (self.span.interval, self.span.never_ran, self.is_answered) = (interval, never_ran, true);
    }
}

impl DraftTask {
    pub(super) fn new(key: TaskKey, header: TaskHeader, text: Option<TaskText>) -> Self {
        let (calls, turns, other_usage, other_work, compactions, changes) = Default::default();
        let (ended_at, outcome) = (header.started_at, Outcome::Completed);
        Self {
            header,
            ended_at,
            outcome,
            calls,
            turns,
            other_usage,
            idle_from_ms: 0,
            has_lost_rows: false,
            other_work,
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
        (self.ended_at, self.has_lost_rows) = (self.ended_at.max(at), false);
        self.idle_from_ms = self.idle_from_ms.max(self.offset(at));
        self.offset(at)
    }

    /// Takes the words that began the task. Only what a person wrote can ask for a source.
    pub fn set_prompt(&mut self, prompt: &str, is_typed: bool) {
        self.header = self.header.clone().with_prompt(is_typed.then_some(prompt));
        self.add_change(Change::Prompt(Size::of_text(prompt.len() as u64)));
        self.text = self.text.take().map(|text| task_text(text.project, Some(prompt)));
    }

    pub fn set_rate_limit(&mut self, limit: RateLimit) {
        self.text.iter_mut().for_each(|text| text.rate_limit = Some(limit));
    }

    /// Gives the call's index.
    pub fn add_call(&mut self, request: Request, at: Moment, turn: Option<u64>) -> usize {
        let interval = Interval::new(self.offset(at), 0);
        let span = Span { interval, turn, never_ran: true, ..Span::default() };
        self.calls.push(DraftCall { request, reply: Reply::MISSING, span, is_answered: false });
        self.calls.len() - 1
    }

    /// When the model was asked for a response whose first row has this time.
    pub fn next_turn_start(&self, at: Moment) -> Ms {
        let is_unexplained = self.has_lost_rows && self.offset(at) > self.idle_from_ms + LONGEST_SILENCE_MS;
        if is_unexplained { self.offset(at) } else { self.idle_from_ms }
    }

    /// The context was replaced at this time. If that was before the task began, it took none of its time.
    pub fn add_compaction(&mut self, ended_at: Moment, summary_chars: u64) {
        let start = self.next_turn_start(ended_at);
        // Its own row can follow the one that has timed it.
        let timed = self.compactions.pop_if(|last| last.end == start && last.length() > 0);
        self.time_compaction(Interval::new(timed.map_or(start, |timed| timed.start), self.offset(ended_at)));
        self.add_change(Change::Compaction { summary: Size::of_text(summary_chars), keeps_newest: false });
    }

    /// The log says when the latest compaction ran, which holds over any guess.
    pub fn time_compaction(&mut self, interval: Interval) {
        self.compactions.pop_if(|guess| guess.end > interval.start);
        self.compactions.push(interval);
        self.idle_from_ms = self.idle_from_ms.max(interval.end);
    }

    /// Makes the turns that `is_joined` names, by their index, part of the turn before them.
    pub fn join_turns(&mut self, is_joined: &[bool]) {
        let counts = is_joined.iter().scan(0, |count, &is_joined| {
            *count += usize::from(!is_joined);
            Some(*count)
        });
        let counts: Vec<_> = [0].into_iter().chain(counts).collect();
        self.calls
            .iter_mut()
            .flat_map(|call| &mut call.span.turn)
            .for_each(|it| *it = counts[*it as usize] as u64);
        self.changes.iter_mut().for_each(|(turn_count, _)| *turn_count = counts[*turn_count]);
        let mut is_joined = is_joined.iter();
        self.turns.retain(|_| is_joined.next() != Some(&true));
    }

    pub fn add_change(&mut self, change: Change) {
        self.changes.push((self.turns.len(), change));
    }

    pub(super) fn size(&self) -> u64 {
        (self.turns.len() + self.calls.len() + self.calls.iter().filter(|call| call.is_answered).count())
            as u64
    }

    pub(super) fn is_empty(&self) -> bool {
        self.is_no_task() && self.other_usage.is_empty()
    }

    /// It only holds what was spent outside any turn, as on a compaction that the user has asked for.
    fn is_no_task(&self) -> bool {
        self.turns.is_empty() && self.calls.is_empty()
    }

    pub fn finish(
        mut self,
        session: &mut Session,
        tools_that_ran: &HashSet<ToolName>,
        options: &ReplayOptions,
    ) -> Replayed {
        let last_turn = self.turns.len() as u64;
        let mut last_calls =
            self.calls.iter().filter(|call| call.span.turn.is_none_or(|turn| turn == last_turn));
        let was_cut_off = self.outcome == Outcome::Completed && last_calls.any(|call| !call.is_answered);
        self.header.between_tasks = self.is_no_task();
        let (outcome, wall_ms) = match self.is_no_task() {
            true => (Outcome::Completed, 0),
            false => (if was_cut_off { Outcome::Aborted } else { self.outcome }, self.offset(self.ended_at)),
        };
        let ending = Ending { outcome, completed_at: self.ended_at, wall_ms };

        let mut log = CallLog::new(TimelineBuilder::new(self.header), self.text.unwrap_or_default());
        draining(self.turns)
            .for_each(|turn| _ = log.builder.add_turn(TimedTurn { is_estimated: true, ..turn }));
        let timed =
            self.compactions.into_iter().filter(|time| time.length() > 0 && time.start < ending.wall_ms);
        timed.for_each(|interval| log.builder.add_compaction(interval));
        self.other_usage.into_iter().for_each(|row| log.builder.add_usage(row));
        draining(self.calls).for_each(|call| log.add_one(call.request, call.reply, call.span));
        log.settle_names(tools_that_ran);
        let timeline = Timeline {
            changes: self.changes,
            ..log.builder.finish_without_idle_time(ending, &self.other_work)
        };
        Replayed::judge(self.key, timeline, log.text, session, options)
    }
}
