//! The strict front end of Core v1 and lab: raw events and clock readings from a harness.

use std::collections::hash_map::Entry;

use RecordError::{Range, Type};
use foldhash::HashMap;
use serde::Deserialize;
use smallvec::SmallVec;
use ts_rs::TS;

use super::harness::{Harness, snake_case};
use super::{
    Change, Ending, HarnessOptions, Limits, MAX_SLOW_CALL_MS, Size, Span, TaskHeader, Timeline,
    TimelineBuilder, TurnEvent,
};
use crate::classify::agents::{CORE_V1, HARNESS};
use crate::classify::{ClassifiedResult, Classifier, ClassifierSettings, Tool, ToolInput, ToolResult};
use crate::json::{MAX_SAFE_INTEGER, whole};
use crate::model::interval::Interval;
use crate::model::names::{CaseId, Id};
use crate::model::time::{Moment, Ms};
use crate::model::trace::{MAX_CALLS, Policy};
use crate::model::vocabulary::{Failure, Intent, Mode, Outcome};

/// Why an option or an event was refused. No message holds anything of the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordError {
    #[error("{0}")]
    Type(&'static str),
    #[error("{0}")]
    Range(&'static str),
    #[error("A call with this id is already active")]
    DuplicateCall,
    #[error("No active call has this id")]
    UnknownCall,
    #[error("The task has reached its maxCalls")]
    CallLimit,
    #[error("The task has finished")]
    TaskFinished,
}

/// A caller's options, not yet checked.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "UncheckedRecorderOptions")]
pub struct RecorderOptions {
    pub session_id: String,
    pub task_id: Option<String>,
    pub cwd: String,
    pub home: Option<String>,
    pub mode: Option<String>,
    pub prompt: Option<String>,
    pub intent: Option<String>,
    pub slow_call_ms: Option<f64>,
    pub max_calls: Option<f64>,
    /// Only lab gives these. Without them the recorder is Core v1's.
    pub harness: Option<HarnessOptions>,
    #[serde(skip)]
    pub policy: Option<Policy>,
}

/// An `update` may change the tool or its input, so both are held until the call ends.
struct ActiveCall {
    sequence: u64,
    start: Ms,
    tool: String,
    input: ToolInput<'static>,
    turn: Option<u64>,
    /// The cause of its failure, if the harness has said.
    failure: Option<Failure>,
}

/// Call ids are UTF-16, as the caller has them: two ids may differ only in a lone surrogate.
type CallId = SmallVec<[u16; 32]>;

/// Records one task from raw events, and refuses any that makes no sense.
pub struct Recorder {
    builder: TimelineBuilder,
    classifier: Classifier,
    harness: Option<Harness>,
    active: HashMap<CallId, ActiveCall>,
    started_count: u64,
    max_calls: u64,
    origin: f64,
    last_reading: f64,
}

impl Recorder {
    /// `now` is a monotonic reading and `wall_now` the epoch time, both in milliseconds.
    pub fn new(options: RecorderOptions, now: f64, wall_now: f64) -> Result<Self, RecordError> {
        let session_id = Id::parse(&options.session_id)
            .ok_or(Type("sessionId must be 1 to 128 letters, digits, underscores or hyphens"))?;
        let task_id = options.task_id.as_deref().map_or_else(|| Some(Id::random()), Id::parse);
        let task_id =
            task_id.ok_or(Type("taskId must be 1 to 128 letters, digits, underscores or hyphens"))?;
        let policy = options.policy.filter(|policy| !policy.rule_ids.is_empty());
        let usual_mode = if policy.is_some() { Mode::Coach } else { Mode::Analytics };
        let mode =
            options.mode.as_deref().map_or(Some(usual_mode), Mode::parse).filter(|&mode| mode != Mode::Off);
        let mode = mode.ok_or(Type("mode must be analytics or coach"))?;
        let intent = options.intent.as_deref().map(Intent::parse);
        let intent =
            intent.map(|word| word.ok_or(Type("intent must be repository, web or database"))).transpose()?;
        let slow_call_ms = options.slow_call_ms.map_or(Some(Limits::default().slow_call_ms), whole);
        let slow_call_ms = slow_call_ms
            .filter(|&ms| ms <= MAX_SLOW_CALL_MS)
            .ok_or(Range("slowCallMs must be an integer from 0 to 3,600,000"))?;
        let max_calls = options.max_calls.map_or(Some(Limits::default().max_calls), whole);
        let max_calls = max_calls
            .filter(|count| (1..=MAX_CALLS as u64).contains(count))
            .ok_or(Range("maxCalls must be an integer from 1 to 5,000"))?;
        if !now.is_finite() {
            return Err(BAD_READING);
        }

        let started_at = wall_moment(wall_now)?;
        let limits = Limits { slow_call_ms, max_calls };
        let header = TaskHeader { policy, limits, ..TaskHeader::new(task_id, session_id, started_at, mode) };
        let header = match intent {
            Some(_) => TaskHeader { intent, worded_intent: intent, ..header },
            None => header.with_prompt(options.prompt.as_deref()),
        };
        let harness = options.harness.as_ref().map(Harness::new).transpose()?;
        let HarnessOptions { case_id, test_commands, read_only_commands, .. } =
            options.harness.unwrap_or_default();
        let case_id = case_id
            .map(|text| CaseId::parse(&text).ok_or(Type("caseId must be 1 to 200 characters")))
            .transpose()?;
        let settings = ClassifierSettings {
            home: options.home,
            test_commands: test_commands.unwrap_or_default(),
            read_only_commands: read_only_commands.unwrap_or_default(),
            ..ClassifierSettings::default()
        };
        let mut builder =
            TimelineBuilder::new(TaskHeader { case_id, is_core_v1: harness.is_none(), ..header });
        builder.add_change(Change::Prompt(Size::of_text(
            options.prompt.map_or(0, |prompt| prompt.len() as u64),
        )));
        Ok(Self {
            builder,
            classifier: Classifier::new(
                if harness.is_some() { &HARNESS } else { &CORE_V1 },
                &options.cwd,
                &settings,
            ),
            harness,
            active: HashMap::default(),
            started_count: 0,
            max_calls,
            origin: now,
            last_reading: now,
        })
    }

    pub fn start(
        &mut self,
        id: &[u16],
        tool: String,
        input: ToolInput<'static>,
        now: f64,
    ) -> Result<(), RecordError> {
        let start = self.offset_of(now);
        let Entry::Vacant(place) = self.active.entry(CallId::from_slice(id)) else {
            return Err(RecordError::DuplicateCall);
        };
        // In lab the limit is only on what is stored, so that a budget sees every call.
        if self.started_count == self.max_calls && self.harness.is_none() {
            return Err(RecordError::CallLimit);
        }
        let (sequence, start) = (self.started_count + 1, start?);
        let turn = self.harness.as_mut().and_then(Harness::claim_call);
        place.insert(ActiveCall { sequence, start, tool, input, turn, failure: None });
        self.started_count += 1;
        self.last_reading = now;
        Ok(())
    }

    pub fn update(
        &mut self,
        id: &[u16],
        tool: Option<String>,
        input: Option<ToolInput<'static>>,
    ) -> Result<(), RecordError> {
        let active = self.active.get_mut(id).ok_or(RecordError::UnknownCall)?;
        if let Some(tool) = tool {
            active.tool = tool;
        }
        if let Some(input) = input {
            active.input = input;
        }
        Ok(())
    }

    pub fn finish_call(
        &mut self,
        id: &[u16],
        result: ToolResult<'_>,
        is_error: bool,
        now: f64,
    ) -> Result<(), RecordError> {
        let (id, active) = self.active.remove_entry(id).ok_or(RecordError::UnknownCall)?;
        let Ok(end) = self.offset_of(now) else {
            self.active.insert(id, active);
            return Err(BAD_READING);
        };
        self.last_reading = now;
        self.close(active, self.classifier.read_result(result, is_error), end);
        Ok(())
    }

    /// Says why an active call is about to fail, in place of whatever its result would tell.
    pub fn state_failure(&mut self, id: &[u16], cause: Option<Failure>) -> Result<(), RecordError> {
        self.active.get_mut(id).ok_or(RecordError::UnknownCall)?.failure = cause;
        Ok(())
    }

    pub fn record_turn(&mut self, event: TurnEvent, now: f64) -> Result<(), RecordError> {
        let offset = self.offset_of(now)?;
        self.harness.as_mut().ok_or(Type("Only lab records turns"))?.record(event, offset)?;
        self.last_reading = now;
        Ok(())
    }

    /// Checks how the task is to end, without ending it: a refused `finish` must change nothing.
    pub fn ending(&self, outcome: Option<&str>, now: f64, wall_now: f64) -> Result<Ending, RecordError> {
        let usual = self.harness.as_ref().map_or(Outcome::Completed, Harness::outcome);
        Ok(Ending {
            outcome: outcome.map_or(Some(usual), Outcome::parse).ok_or(BAD_OUTCOME)?,
            wall_ms: self.offset_of(now)?,
            completed_at: wall_moment(wall_now)?,
        })
    }

    pub fn finish(mut self, ending: Ending) -> Timeline {
        for active in std::mem::take(&mut self.active).into_values() {
            self.close(active, ClassifiedResult::MISSING, ending.wall_ms);
        }
        self.harness.into_iter().for_each(|harness| harness.add_turns_to(&mut self.builder, ending.wall_ms));
        self.builder.finish(ending)
    }

    fn close(&mut self, active: ActiveCall, mut result: ClassifiedResult, end: Ms) {
        let (interval, input) = (Interval::new(active.start, end), active.input);
        let mut span = Span { sequence: active.sequence, interval, turn: active.turn, ..Span::default() };
        let Some(harness) = &self.harness else {
            return self.builder.add_call(
                self.classifier.classify(Tool::named(&active.tool), &input),
                result,
                span,
            );
        };
        let name = snake_case(&active.tool);
        let call =
            self.classifier.classify(Tool { kind: harness.kind_of(&name), ..Tool::named(&name) }, &input);
        span.waits.extend(harness.waits_for_user(&name).then_some(interval));
        if let Some(cause) = active.failure.filter(|_| result.is_error()) {
            (result.failure, result.edit_failure) = (Some(cause), None);
            result.aborted = cause == Failure::Aborted;
            span.never_ran = matches!(cause, Failure::InvalidInput | Failure::Refused);
        }
        self.builder.add_call(call, result, span);
    }

    /// Rounds the moment, never a length, so that no span can end after its task.
    fn offset_of(&self, now: f64) -> Result<Ms, RecordError> {
        // The bound keeps the sum of all calls a safe integer.
        let fits = |offset: &Ms| now >= self.last_reading && *offset <= MAX_SAFE_INTEGER / self.max_calls;
        whole((now - self.origin).round()).filter(fits).ok_or(BAD_READING)
    }
}

pub(super) const BAD_OUTCOME: RecordError = Type("outcome must be completed, error or aborted");
const BAD_READING: RecordError = Range("clock.monotonicNow() must return finite, nondecreasing milliseconds");

fn wall_moment(epoch_ms: f64) -> Result<Moment, RecordError> {
    Moment::from_epoch_ms(epoch_ms).ok_or(Range("clock.wallNow() must return a valid Date"))
}
