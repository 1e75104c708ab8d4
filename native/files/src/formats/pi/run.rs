//! One task of a session, from its prompt to its last response or result.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::{Id, ToolName};
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Mode, Outcome, Source, StopReason};
use tooltime_core::record::{Ending, TaskHeader, TimedTurn, TimelineBuilder};
use tooltime_core::session::Session;

use super::batch::Batch;
use super::branch::Branches;
use super::clock::{Clock, proven_ms, steps_back};
use super::entry::{Entry, LineKind};
use crate::formats::calls::{CallLog, CallReader};
use crate::formats::task_id::stable_task_id;
use crate::formats::text::task_text;
use crate::formats::{ParentLog, Relatives, ReplayOptions, Replayed, TaskKey};

/// After a prompt or a result the model is asked next, so a pause there is something holding the run up: a
/// compaction, or a hook. Past this it is a sleeping machine.
const LONGEST_HOLD_UP_MS: Ms = 3_600_000;
/// After an error or a cut-off response, a retry's backoff or a compaction ends sooner than this.
const LONGEST_PAUSE_MS: Ms = 300_000;
/// An extension that continues a finished run does so at once.
const LONGEST_CONTINUATION_MS: Ms = 2_000;
/// A custom message that isn't answered this soon was only a note, and started no run.
const LONGEST_WAKING_MS: Ms = 30_000;

/// What a session's header says.
pub struct Header {
    pub id: Id,
    pub created_at: Option<Moment>,
    pub cwd: Option<Arc<str>>,
    /// The path of the session that it was forked from, or whose subagent it is.
    pub parent: Option<Arc<str>>,
}

impl Header {
    /// A fork begins with copies of entries that are older than itself.
    pub fn has_copied(&self, at: Moment) -> bool {
        self.parent.is_some() && self.created_at.is_some_and(|created_at| at < created_at)
    }
}

/// One run of Pi's agent, which becomes one task.
pub struct Run {
    pub session: Arc<Header>,
    pub log: CallLog,
    key: TaskKey,
    mode_in_log: Option<Mode>,
    clock: Clock,
    batch: Option<Batch>,
    /// How long the task is so far, without the results of `batch`.
    length_ms: Ms,
    /// When the last response or result was written; the task ends there.
    last_output_at: Option<Moment>,
    /// As `last_output_at`, but a prompt counts too.
    last_activity_at: Moment,
    /// The start, unless the wall clock has since been set back to before it.
    earliest_at: Moment,
    /// The model has had the last word, and nothing has been asked of it since.
    is_finished: bool,
    /// A message that had waited for the last response has not been answered.
    has_unanswered_message: bool,
    outcome: Outcome,
    output_count: u64,
}

impl Run {
    pub fn new(
        first: &Entry<'_>,
        started_at: Moment,
        session: Arc<Header>,
        mode_in_log: Option<Mode>,
        options: &ReplayOptions,
    ) -> Self {
        let prompt = (first.line_kind() == Some(LineKind::Prompt)).then(|| first.message.content.text());
        let header = TaskHeader::new(
            stable_task_id(started_at, first.id.text()),
            session.id.clone(),
            started_at,
            Mode::Off,
        );
        let header = TaskHeader {
            source: Some(Source::PiSession),
            limits: options.limits,
            ..header.with_prompt(prompt.as_deref())
        };
        let text = options.details.text.then(|| task_text(session.cwd.clone(), prompt.as_deref()));
        Self {
            session,
            log: CallLog::new(TimelineBuilder::new(header), text.unwrap_or_default()),
            // The oldest files have no ids; there the prompt tells apart two tasks of the same millisecond.
            key: (started_at, Digest::of(first.id.text().or(prompt.as_deref()))),
            mode_in_log,
            clock: Clock::new(started_at),
            batch: None,
            length_ms: 0,
            last_output_at: None,
            last_activity_at: started_at,
            earliest_at: started_at,
            is_finished: false,
            has_unanswered_message: false,
            outcome: Outcome::Completed,
            output_count: 0,
        }
    }

    pub fn started_at(&self) -> Moment {
        self.key.0
    }

    /// A prompt that is never answered makes no task.
    pub fn is_answered(&self) -> bool {
        self.last_output_at.is_some()
    }

    /// Whether a message had to wait for this run: steering, or a follow-up. Pi writes such a message after
    /// the output that it waited for.
    pub fn has_queued(&self, submitted_at: Moment, written_at: Option<Moment>) -> bool {
        submitted_at > self.earliest_at
            && self.last_output_at.is_some_and(|output_at| {
                submitted_at < output_at && !written_at.is_some_and(|at| steps_back(at, output_at))
            })
    }

    /// Whether a message that Pi wrote at this time was handed to this run: Pi does that between its turns.
    pub fn receives_between_turns(&self, at: Moment) -> bool {
        !self.is_finished && at.since(self.last_activity_at) <= LONGEST_CONTINUATION_MS
    }

    /// Whether the model or a tool was to speak next.
    pub fn is_open(&self) -> bool {
        !self.is_finished && self.outcome == Outcome::Completed
    }

    /// Whether a response that began at this time belongs to this run.
    pub fn goes_on_at(&self, at: Moment) -> bool {
        let awaits_model = self.batch.as_ref().is_none_or(|batch| batch.has_calls() && !batch.was_cut_off());
        let longest_ms = match (self.is_finished, awaits_model) {
            (true, _) => LONGEST_CONTINUATION_MS,
            (false, true) => LONGEST_HOLD_UP_MS,
            (false, false) => LONGEST_PAUSE_MS,
        };
        at.since(self.last_activity_at) <= longest_ms
    }

    /// Whether a response that began at this time answers this run's first message.
    pub fn was_just_begun(&self, at: Moment) -> bool {
        at.since(self.started_at()) <= LONGEST_WAKING_MS
    }

    /// The model need not be asked about a custom message, as it must about a prompt.
    pub fn add_queued_message(&mut self, is_prompt: bool) {
        self.is_finished = false;
        self.has_unanswered_message |= is_prompt;
    }

    /// `compacted_at` is when the context was compacted, if it was since the response before. `id` is the
    /// response's number in its file.
    pub fn add_response(
        &mut self,
        entry: &Entry<'_>,
        (begun_at, written_at): (Moment, Moment),
        compacted_at: Option<Moment>,
        (id, branches): (u64, &mut Branches),
        reader: CallReader<'_>,
    ) {
        self.close_batch();
        let (message, idle_from_ms) = (&entry.message, self.length_ms);
        let compacted_ms =
            compacted_at.filter(|&at| at > self.last_activity_at).map(|at| self.clock.offset(at));
        let interval = self.place_response(begun_at, written_at, message.duration_ms());
        if let Some(end_ms) = compacted_ms {
            self.log.builder.add_compaction(Interval::new(idle_from_ms, end_ms.min(interval.start)));
        }

        let stop_reason = message.stop_reason();
        let mut turn = TimedTurn {
            id,
            is_estimated: message.duration_ms().is_none(),
            ..TimedTurn::new(interval, stop_reason)
        };
        let model = message.model();
        turn.model.clone_from(&model);
        turn.thinking_level = message.thinking_level().or(branches.current.thinking_level);
        (turn.thinking_chars, turn.prose_chars) =
            (message.content.thinking_chars(), message.content.prose_chars());
        message.usage.iter().for_each(|usage| usage.add_to(&mut turn));
        branches.add_turn(id).into_iter().for_each(|change| self.log.builder.add_change(change));
        let turn = self.log.builder.add_turn(turn);
        if let Some((model, route)) = reader.keeps_text.then(|| model.zip(message.route())).flatten() {
            self.log.text.add_route(model, &route);
        }

        let batch = Batch::new(entry, turn, written_at, self.length_ms, reader);
        // An error may yet be retried, and so may a response that ran out of room.
        (self.outcome, self.is_finished) = match stop_reason {
            StopReason::Aborted => (Outcome::Aborted, true),
            StopReason::Error => (Outcome::Error, false),
            StopReason::Length => (Outcome::Completed, false),
            StopReason::Stop | StopReason::ToolUse => (Outcome::Completed, !batch.has_calls()),
        };
        (self.batch, self.has_unanswered_message) = (Some(batch), false);
        self.note_output(written_at);
    }

    /// Lengthens the task by a response, and gives the time in which the model worked on it.
    fn place_response(&mut self, begun_at: Moment, written_at: Moment, duration_ms: Option<Ms>) -> Interval {
        if steps_back(written_at, self.last_activity_at) {
            self.clock.place(begun_at, self.length_ms);
        }
        let start_ms = self.clock.offset(begun_at).max(self.length_ms);
        let written_ms = self.clock.place(written_at, start_ms + proven_ms(duration_ms)).max(start_ms);
        let end_ms = duration_ms.map_or(written_ms, |ms| written_ms.min(start_ms + ms));
        self.length_ms = written_ms;
        Interval::new(start_ms, end_ms)
    }

    /// An orphan result is passed over: it neither makes a call nor lengthens the task.
    pub fn add_result(&mut self, entry: &Entry<'_>, written_at: Moment, reader: CallReader<'_>) {
        if self.batch.as_mut().is_some_and(|batch| batch.answer(&entry.message, written_at, reader)) {
            self.note_output(written_at);
        }
    }

    pub fn add_usage(&mut self, rows: Vec<LedgerRow>) {
        rows.into_iter().for_each(|row| self.log.builder.add_usage(row));
    }

    /// The user switched Tooltime off while this ran, which discards the whole task.
    pub fn switch_off(&mut self) {
        self.mode_in_log = Some(Mode::Off);
    }

    /// The output of JSON mode says that the run is over, though a tool may have had the last word.
    pub fn settle(&mut self) {
        if !self.batch.as_ref().is_some_and(Batch::was_cut_off) {
            self.close_batch();
            self.is_finished = true;
        }
    }

    pub fn abort(&mut self) {
        (self.outcome, self.is_finished) = (Outcome::Aborted, true);
    }

    fn note_output(&mut self, at: Moment) {
        if at > self.last_activity_at || steps_back(at, self.last_activity_at) {
            self.last_activity_at = at;
        }
        self.earliest_at = self.earliest_at.min(self.last_activity_at);
        self.last_output_at = Some(self.last_activity_at);
        self.output_count += 1;
    }

    fn close_batch(&mut self) {
        if let Some(batch) = self.batch.take() {
            self.length_ms = batch.close(&mut self.log, &mut self.clock);
        }
    }

    /// No more responses or results belong to it.
    pub fn end(&mut self) {
        let was_killed = self.batch.as_ref().is_some_and(|batch| batch.was_cut_off() || batch.awaits_model());
        if self.outcome == Outcome::Completed && (was_killed || self.has_unanswered_message) {
            self.outcome = Outcome::Aborted;
        }
        self.close_batch();
    }

    pub fn into_task(
        mut self,
        ran_in_session: &HashSet<ToolName>,
        parent: Option<ParentLog>,
        session: &mut Session,
        options: &ReplayOptions,
    ) -> Replayed {
        self.log.settle_names(ran_in_session);
        let ending =
            Ending { outcome: self.outcome, completed_at: self.last_activity_at, wall_ms: self.length_ms };
        let CallLog { builder, text, subagent_calls, .. } = self.log;
        Replayed {
            rank: (self.output_count, Reverse(self.session.created_at)),

            mode_in_log: self.mode_in_log,
            relatives: Relatives { parent, subagent_calls },
            ..Replayed::judge(self.key, builder.finish_without_idle_time(ending, &[]), text, session, options)
        }
    }
}
