//! One task of a session, from its prompt to its last response or result.

use std::cmp::Reverse;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Mode, Outcome, Source};
use tooltime_core::record::{Ending, TaskHeader, TimelineBuilder};

use super::batch::{Batch, CallLog, CallReader};
use super::entry::Entry;
use crate::formats::{ReplayOptions, Replayed, TaskKey, TaskText};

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
pub struct Session {
    pub id: Id,
    pub created_at: Option<Moment>,
    pub cwd: Option<Arc<str>>,
}

/// One run of Pi's agent, which becomes one task.
pub struct Run {
    key: TaskKey,
    session_created_at: Option<Moment>,
    mode_in_log: Option<Mode>,
    log: CallLog,
    batch: Option<Batch>,
    /// When the last response or result was written; the task ends there.
    last_output_at: Option<Moment>,
    /// As `last_output_at`, but a prompt counts too.
    last_activity_at: Moment,
    /// The model has had the last word, and nothing has been asked of it since.
    is_finished: bool,
    outcome: Outcome,
    output_count: u64,
}

impl Run {
    pub fn new(
        first: &Entry<'_>,
        started_at: Moment,
        session: &Session,
        mode_in_log: Option<Mode>,
        options: &ReplayOptions,
    ) -> Self {
        let prompt = (first.message.role.text() == Some("user")).then(|| first.message.content.text());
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
        let text = options.keeps_text.then(|| TaskText::new(session.cwd.clone(), prompt.as_deref()));
        Self {
            // The oldest files have no ids; there the prompt tells apart two tasks of the same millisecond.
            key: (started_at, Digest::of(first.id.text().or(prompt.as_deref()))),
            log: CallLog {
                builder: TimelineBuilder::new(header),
                text: text.unwrap_or_default(),
                call_count: 0,
            },
            session_created_at: session.created_at,
            mode_in_log,
            batch: None,
            last_output_at: None,
            last_activity_at: started_at,
            is_finished: false,
            outcome: Outcome::Completed,
            output_count: 0,
        }
    }

    fn started_at(&self) -> Moment {
        self.key.0
    }

    /// Whether a message that was submitted at this time had to wait for this run: steering, or a follow-up.
    pub fn has_queued(&self, submitted_at: Moment) -> bool {
        submitted_at > self.started_at()
            && self.last_output_at.is_some_and(|output_at| submitted_at < output_at)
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

    pub fn add_queued_message(&mut self) {
        self.is_finished = false;
    }

    pub fn add_response(&mut self, entry: &Entry<'_>, written_at: Moment, reader: CallReader<'_>) {
        let batch = Batch::new(&entry.message, written_at.since(self.started_at()), reader);
        self.outcome = match entry.message.stop_reason.text() {
            Some("error") => Outcome::Error,
            Some("aborted") => Outcome::Aborted,
            _ => Outcome::Completed,
        };
        // An error may yet be retried, and so may a response that ran out of room.
        let is_whole = entry.message.stop_reason.text() != Some("length");
        self.is_finished = self.outcome == Outcome::Aborted
            || (self.outcome == Outcome::Completed && is_whole && !batch.has_calls());
        if let Some(earlier) = self.batch.replace(batch) {
            earlier.close(&mut self.log);
        }
        self.note_output(written_at);
    }

    /// An orphan result is passed over: it neither makes a call nor lengthens the task.
    pub fn add_result(&mut self, entry: &Entry<'_>, written_at: Moment, reader: CallReader<'_>) {
        let at = written_at.since(self.started_at());
        if self.batch.as_mut().is_some_and(|batch| batch.answer(&entry.message, at, reader)) {
            self.note_output(written_at);
        }
    }

    fn note_output(&mut self, at: Moment) {
        self.last_activity_at = self.last_activity_at.max(at);
        self.last_output_at = Some(self.last_activity_at);
        self.output_count += 1;
    }

    /// A prompt that was never answered makes no task.
    pub fn finish(mut self, is_open: bool) -> Option<Replayed> {
        let (completed_at, batch) = (self.last_output_at?, self.batch?);
        let was_cut_off = self.outcome == Outcome::Completed && batch.was_cut_off();
        let outcome = if was_cut_off { Outcome::Aborted } else { self.outcome };
        batch.close(&mut self.log);

        let ending = Ending { outcome, completed_at, wall_ms: completed_at.since(self.key.0) };
        let CallLog { builder, text, .. } = self.log;
        Some(Replayed {
            key: self.key,
            rank: (self.output_count, Reverse(self.session_created_at)),
            is_open,
            timeline: builder.finish(ending),
            text,
            mode_in_log: self.mode_in_log,
        })
    }
}

fn stable_task_id(started_at: Moment, entry_id: Option<&str>) -> Id {
    let hash = Sha256::digest(format!("{}\0{}", started_at.epoch_ms(), entry_id.unwrap_or_default()));
    Id::normalize(&const_hex::encode(&hash[..16]), Id::LEGACY_TASK)
}
