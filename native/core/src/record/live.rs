//! The front end inside Pi. It refuses nothing: an event that makes no sense is passed over.

use foldhash::HashMap;
use serde::Deserialize;
use ts_rs::TS;

use super::failure_of;
use super::{
    Ending, LONGEST_SILENCE_MS, Outlook, PiUsage, Span, TaskHeader, TimedTurn, Timeline, TimelineBuilder,
    dialogs, pi_model, pi_stop_reason,
};
use crate::classify::agents::ToolKind;
use crate::classify::excerpt::ResultExcerpt;
use crate::classify::{ClassifiedCall, ClassifiedResult, Classifier, Tool, ToolInput};
use crate::model::Program;
use crate::model::interval::{Interval, Union};
use crate::model::set_aside::SetAside;
use crate::model::time::Ms;
use crate::model::trace::label_of;
use crate::model::usage::Usd;
use crate::model::vocabulary::{Failure, ResultKind, StopReason, ThinkingLevel};
use crate::prices::PriceList;

/// Something that Pi has told the extension of. Every `input` crosses in packed form.
#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum LiveEvent {
    CallStarted {
        id: String,
        #[ts(optional)]
        parent_id: Option<String>,
        name: String,
        tool: LiveTool,
        #[ts(type = "string")]
        input: ToolInput<'static>,
    },
    /// The tool has returned, and `input` is what it really ran with. Other hooks may still hold it up.
    CallReturned {
        id: String,
        #[ts(type = "string")]
        input: ToolInput<'static>,
    },
    CallEnded {
        id: String,
        result: ResultExcerpt,
        is_error: bool,
        /// Pi's own measure of the execution. It is absent if the tool never ran.
        #[ts(optional)]
        duration_ms: Option<f64>,
        /// The result's details hold a diff, as they do when an edit has been made.
        #[serde(default)]
        #[ts(optional, as = "Option<bool>")]
        has_diff: bool,
    },
    DialogOpened,
    DialogClosed,
    TurnStarted,
    TurnEnded {
        response: Box<Response>,
    },
    CompactionStarted,
    /// It has ended, whether or not it has replaced the context.
    CompactionEnded,
}

/// What is kept of a finished response.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "LiveResponse")]
pub struct Response {
    stop_reason: Option<String>,
    /// Only its start, which tells an abort from an error.
    error_message: Option<String>,
    model: Option<String>,
    /// The model that answered, where a router chose it.
    response_model: Option<String>,
    thinking_level: Option<String>,
    usage: Option<PiUsage>,
    /// Pi's own measure of the response.
    duration_ms: Option<f64>,
    thinking_chars: u64,
    prose_chars: u64,
}

/// How a running task stands.
pub struct Progress {
    pub model_ms: Ms,
    pub tool_ms: Ms,
    pub cost: Option<Usd>,
    /// The label of the call that has been running longest, and for how long.
    pub longest_running: Option<(String, Ms)>,
}

/// What Pi's tool registry says of a tool.
#[derive(Clone, Copy, Default, Deserialize, TS)]
#[ts(optional_fields)]
#[serde(rename_all = "camelCase", default)]
pub struct LiveTool {
    pub is_registered: bool,
    /// Pi's own implementation, not an extension's of the same name.
    pub is_built_in: bool,
    pub read_only_hint: Option<bool>,
}

struct LiveCall {
    name: String,
    tool: LiveTool,
    call: ClassifiedCall,
    waits_for_user: bool,
    span: Span,
    announced_at: Ms,
    returned_at: Option<Ms>,
    result: Option<ClassifiedResult>,
}

/// A task that Pi is running. Every `now` is the time since the task began.
pub struct LiveTask {
    builder: TimelineBuilder,
    classifier: Classifier,
    calls: Vec<LiveCall>,
    /// The latest call of each id: providers reuse ids from turn to turn.
    index_by_id: HashMap<String, usize>,
    dialogs: Vec<Interval>,
    dialog_opened_at: Option<Ms>,
    turn_started_at: Option<Ms>,
    compaction_started_at: Option<Ms>,
    /// It goes on from that of the session, which only learns of this task when it has ended.
    pub outlook: Outlook,
    prices: PriceList,
}

impl LiveTask {
    pub fn new(header: TaskHeader, classifier: Classifier, outlook: Outlook, prices: PriceList) -> Self {
        let index_by_id = HashMap::default();
        Self {
            builder: TimelineBuilder::new(header),
            classifier,
            calls: Vec::new(),
            index_by_id,
            dialogs: Vec::new(),
            dialog_opened_at: None,
            turn_started_at: None,
            compaction_started_at: None,
            outlook,
            prices,
        }
    }

    pub fn record(&mut self, event: LiveEvent, now: Ms) {
        match event {
            LiveEvent::CallStarted { id, parent_id, name, tool, input } => {
                self.start(id, parent_id.as_deref(), &name, tool, &input, now);
            }
            LiveEvent::CallReturned { id, input } => self.returned(&id, &input, now),
            LiveEvent::CallEnded { id, result, is_error, duration_ms, has_diff } => {
                let result = self.classifier.read_result(result.as_result(), is_error);
                let result = if has_diff { result.of_applied_edit() } else { result };
                self.end(&id, result, duration_ms.map(|ms| ms.round() as Ms), now);
            }
            LiveEvent::DialogOpened => self.dialog_opened_at = self.dialog_opened_at.or(Some(now)),
            LiveEvent::DialogClosed => self.close_dialog(now),
            LiveEvent::TurnStarted => self.turn_started_at = Some(now),
            LiveEvent::TurnEnded { response } => self.end_turn(&response, now),
            LiveEvent::CompactionStarted => self.compaction_started_at = Some(now),
            LiveEvent::CompactionEnded => self.end_compaction(now),
        }
    }

    pub fn progress(&self, now: Ms) -> Progress {
        let working = || self.calls.iter().filter(|live| !live.waits_for_user);
        let interval = |live: &LiveCall| match live.result {
            Some(_) => live.span.interval,
            None => dialogs::running_so_far(live.announced_at, &self.dialogs, self.dialog_opened_at, now),
        };
        let running =
            working().filter(|live| live.result.is_none()).max_by_key(|live| interval(live).length());
        let answering = self.turn_started_at.map_or(0, |start| now.saturating_sub(start));
        Progress {
            model_ms: self.builder.turns().iter().map(|turn| turn.duration_ms).sum::<Ms>() + answering,
            tool_ms: working().map(interval).collect::<Union>().length(),
            cost: self.builder.turns().iter().filter_map(|turn| turn.cost()).reduce(|sum, cost| sum + cost),
            longest_running: running.map(|live| {
                (label_of(live.call.program, &live.call.tool_name).to_owned(), interval(live).length())
            }),
        }
    }

    fn end_turn(&mut self, response: &Response, now: Ms) {
        let announced = self.turn_started_at.take().unwrap_or(now);
        let start = response.duration_ms.map_or(announced, |ms| now.saturating_sub(ms.round() as Ms));
        let stop_reason = pi_stop_reason(response.stop_reason.as_deref(), response.error_message.as_deref());
        let mut turn = TimedTurn::new(Interval::new(start, now), stop_reason);
        turn.model = pi_model(response.response_model.as_deref(), response.model.as_deref());
        turn.thinking_level = response.thinking_level.as_deref().and_then(ThinkingLevel::parse);
        (turn.thinking_chars, turn.prose_chars) = (response.thinking_chars, response.prose_chars);
        response.usage.iter().for_each(|usage| usage.add_to(&mut turn));
        let listed = turn.model.as_ref().and_then(|model| self.prices.find(model));
        self.outlook.add_turn(&turn, self.builder.header().started_at.after(start), listed);
        self.builder.add_turn(turn);
    }

    fn end_compaction(&mut self, now: Ms) {
        if let Some(start) = self.compaction_started_at.take() {
            self.builder.add_compaction(Interval::new(start, now));
        }
    }

    fn start(
        &mut self,
        id: String,
        parent_id: Option<&str>,
        name: &str,
        tool: LiveTool,
        input: &ToolInput<'_>,
        now: Ms,
    ) {
        let name = name.to_ascii_lowercase();
        let span = Span {
            sequence: self.calls.len() as u64 + 1,
            interval: Interval::new(now, now),
            parent: parent_id
                .and_then(|id| self.index_by_id.get(id))
                .map(|&index| self.calls[index].span.sequence),
            turn: Some(self.builder.turns().len() as u64),
            ..Span::default()
        };
        let call = classify(&self.classifier, &name, tool, input);
        self.index_by_id.insert(id, self.calls.len());
        self.calls.push(LiveCall {
            waits_for_user: self.classifier.waits_for_user(&name, input),
            name,
            tool,
            call,
            span,
            announced_at: now,
            returned_at: None,
            result: None,
        });
    }

    fn returned(&mut self, id: &str, input: &ToolInput<'_>, now: Ms) {
        if let Some(live) = open_call(&self.index_by_id, &mut self.calls, id) {
            live.call = classify(&self.classifier, &live.name, live.tool, input);
            live.returned_at = Some(now);
        }
    }

    fn end(&mut self, id: &str, result: ClassifiedResult, duration_ms: Option<Ms>, now: Ms) {
        if let Some(live) = open_call(&self.index_by_id, &mut self.calls, id) {
            let announced = live.announced_at;
            (live.span.never_ran, live.span.was_executed) = (duration_ms.is_none(), duration_ms.is_some());
            (live.span.holds, live.span.sees_prompts) = (vec![Interval::new(announced, now)], true);
            live.span.interval = duration_ms.map_or(Interval::new(announced, announced), |duration| {
                let end = live.returned_at.unwrap_or(now);
                Interval::new(end.saturating_sub(duration), end)
            });
            let result = if live.span.never_ran {
                ClassifiedResult { kind: ResultKind::Error, ..result }
            } else {
                result
            };
            live.result = Some(result);
            if live.call.kind.is_some_and(ToolKind::changes_a_file) {
                let is_refused = result.is_error()
                    && failure_of(&live.call, &result, &live.span) == Some(Failure::Refused);
                self.outlook.add_edit(
                    is_refused.then(|| {
                        self.builder.turns().last().and_then(|turn| turn.cost()).unwrap_or_default()
                    }),
                );
            }
        }
    }

    fn close_dialog(&mut self, now: Ms) {
        self.dialogs.extend(self.dialog_opened_at.take().map(|opened| Interval::new(opened, now)));
    }

    pub fn finish(mut self, ending: Ending) -> Timeline {
        self.close_dialog(ending.wall_ms);
        self.end_compaction(ending.wall_ms);
        if let Some(start) = self.turn_started_at {
            let cut_off = TimedTurn::new(Interval::new(start, ending.wall_ms), StopReason::Aborted);
            self.builder.add_turn(cut_off);
        }
        let turns: Union = self.builder.turns().iter().map(|turn| turn.interval()).collect();
        self.dialogs.retain(|&dialog| !dialogs::is_a_viewer(dialog, &turns));
        for live in &mut self.calls {
            live.span.interval = match live.result {
                None => Interval::new(live.announced_at, live.returned_at.unwrap_or(ending.wall_ms)),
                Some(_) => dialogs::before_a_hooks_dialog(
                    live.span.interval,
                    live.announced_at,
                    live.may_ask(),
                    &self.dialogs,
                ),
            };
        }
        let asking: Vec<_> =
            self.calls.iter().map(|live| live.may_ask().then_some(live.span.interval)).collect();
        for (live, waits) in self.calls.into_iter().zip(dialogs::waits_of(&asking, &self.dialogs)) {
            let waits = if live.waits_for_user { vec![live.span.interval] } else { waits };
            self.builder.add_call(
                live.call,
                live.result.unwrap_or(ClassifiedResult::MISSING),
                Span { waits, ..live.span },
            );
        }
        self.dialogs.iter().for_each(|&dialog| self.builder.add_wait(dialog));
        let mut timeline = self.builder.finish_without_idle_time(ending, &[]);

        // Our clock stops while the machine sleeps, so only the wall clock shows that it has, and not when.
        let slept_ms = ending.completed_at.since(timeline.header.started_at).saturating_sub(ending.wall_ms);
        if slept_ms > LONGEST_SILENCE_MS {
            timeline.set_aside.push(SetAside { offset_ms: timeline.ending.wall_ms, ms: slept_ms });
        }
        timeline
    }
}

impl LiveCall {
    /// Pi's own shell and file tools open no dialog, so they keep running beside one; but the span of a call
    /// that never ended reaches back over its permission dialog. A dialog beside a subagent is usually the
    /// viewer in which the user watches it work.
    fn may_ask(&self) -> bool {
        let opens_none = (self.tool.is_built_in && self.call.kind.is_some())
            || self.call.program == Some(Program::Subagent);
        !(opens_none && self.result.is_some())
    }
}

fn open_call<'a>(
    by_id: &HashMap<String, usize>,
    calls: &'a mut [LiveCall],
    id: &str,
) -> Option<&'a mut LiveCall> {
    calls.get_mut(*by_id.get(id)?).filter(|live| live.result.is_none())
}

fn classify(classifier: &Classifier, name: &str, tool: LiveTool, input: &ToolInput<'_>) -> ClassifiedCall {
    let call = classifier.classify(Tool { name, read_only_hint: tool.read_only_hint, kind: None }, input);
    if tool.is_registered { call } else { call.into_unknown_tool() }
}
