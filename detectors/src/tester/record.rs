//! Takes a case's steps through the real classifier and engine.

use tooltime_core::classify::agents::PI;
use tooltime_core::classify::{Classifier, ClassifierSettings, Tool, ToolInput, ToolResult};
use tooltime_core::json::Unparsed;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::ledger::Costs;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::usage::{Usage, Usd};
use tooltime_core::model::vocabulary::{Mode, Outcome, StopReason};
use tooltime_core::record::{
    Change, Ending, RecordError, Size, Span, TaskHeader, TimedTurn, Timeline, TimelineBuilder,
};
use tooltime_core::session::Session;

use super::step::{Event, Step, Turn};

const UNCACHED_TOKEN_USD: f64 = 10e-6;
const CACHED_TOKEN_USD: f64 = 1e-6;

/// What a task is recorded with, besides its calls.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub prompt: &'static str,
    pub slow_call_ms: Option<Ms>,
}

/// The context of a case whose calls say what they add to it.
struct Context {
    cached: u64,
    new: u64,
}

impl Context {
    const START: Self = Self { cached: 1_000, new: 0 };
    const OUTPUT_TOKENS: u64 = 10;

    fn count(&mut self, turn: Turn) -> Turn {
        let (new, cached) = turn.context.unwrap_or((self.new, self.cached));
        let output_tokens = turn.output_tokens.unwrap_or(Self::OUTPUT_TOKENS);
        *self = Self { cached: cached + new, new: output_tokens };
        Turn { context: Some((new, cached)), output_tokens: Some(output_tokens), ..turn }
    }
}

/// Records the steps one after another, in `/project`, for a user whose home is `/home/me`. It gives each task.
pub fn record_session(setting: Setting, steps: &[Step]) -> Result<Vec<Timeline>, RecordError> {
    let has_tokens = |step: &Step| matches!(&step.event, Event::Call(call) if call.tokens.is_some());
    let (mut session, mut context) =
        (Session::default(), steps.iter().any(has_tokens).then_some(Context::START));
    let tasks =
        steps.split(|step| matches!(step.event, Event::NextTask)).enumerate().map(|(number, steps)| {
            let mut timeline = record_task(setting, number, steps, &mut context)?;
            session.add(&mut timeline, &Default::default());
            Ok(timeline)
        });
    tasks.collect()
}

/// As [`record_session`], for the steps of one task.
pub fn record(setting: Setting, steps: &[Step]) -> Result<Timeline, RecordError> {
    Ok(record_session(setting, steps)?.remove(0))
}

fn record_task(
    setting: Setting,
    number: usize,
    steps: &[Step],
    context: &mut Option<Context>,
) -> Result<Timeline, RecordError> {
    let moment = |ms: Ms| Moment::from_epoch_ms(ms as f64).ok_or(RecordError::Range("a case is too long"));
    let id = |name: &str| Id::parse(name).expect("it is one word");
    let mut header = TaskHeader::new(id(&format!("task-{number}")), id("case"), moment(0)?, Mode::Analytics)
        .with_prompt(Some(setting.prompt));
    header.limits.slow_call_ms = setting.slow_call_ms.unwrap_or(header.limits.slow_call_ms);
    let settings = ClassifierSettings { home: Some("/home/me".into()), ..ClassifierSettings::default() };
    let classifier = Classifier::new(&PI, "/project", &settings);
    let mut builder = TimelineBuilder::new(header);

    let mut now = 0;
    let mut next = |ms: Ms| {
        now += ms;
        Interval::new(now - ms, now)
    };
    let (mut sequence, mut turn, mut batch) = (0, None, None);
    for step in steps {
        match &step.event {
            Event::Call(call) => {
                if let Some(ms) = call.turn_ms {
                    let span = turn_span(Turn::ending(StopReason::ToolUse), next(ms), context);
                    (turn, batch) = (Some(builder.add_turn(span)), None);
                }
                sequence += 1;
                batch = call.is_batched.then(|| batch.unwrap_or(sequence));
                let input = call.input.to_string();
                let holds = vec![next(call.held_ms)];
                let padding =
                    " ".repeat((4 * call.tokens.unwrap_or(0) as usize).saturating_sub(call.result.len()));
                context.iter_mut().for_each(|context| context.new += call.tokens.unwrap_or(0));
                let (interval, estimated, never_ran) =
                    (next(step.ms), call.is_batched || call.is_estimated, call.never_ran);
                let waits = Vec::from_iter(call.waits_for_user.then_some(interval));
                builder.add_call(
                    classifier.classify(Tool::named(&call.tool), &ToolInput::from_json(Unparsed::of(&input))),
                    classifier
                        .read_result(ToolResult::text(&(call.result.clone() + &padding)), call.is_error),
                    Span {
                        sequence,
                        interval,
                        turn,
                        batch,
                        waits,
                        holds,
                        estimated,
                        never_ran,
                        ..Span::default()
                    },
                );
            }
            &Event::Turn(response) => {
                (turn, batch) = (Some(builder.add_turn(turn_span(response, next(step.ms), context))), None);
            }
            Event::Compaction => {
                builder.add_compaction(next(step.ms));
                context.iter_mut().for_each(|context| *context = Context::START);
                builder.add_change(Change::Compaction { summary: Size::default(), keeps_newest: false });
            }
            Event::Pause | Event::NextTask => _ = next(step.ms),
        }
    }
    Ok(builder.finish(Ending { outcome: Outcome::Completed, completed_at: moment(now)?, wall_ms: now }))
}

fn turn_span(turn: Turn, interval: Interval, context: &mut Option<Context>) -> TimedTurn {
    let turn = context.as_mut().map_or(turn, |context| context.count(turn));
    let (uncached, cached) = turn.context.unwrap_or_default();
    let price = |tokens: u64, usd: f64| {
        Usd::from_dollars(tokens as f64 * usd * turn.price_factor.unwrap_or(1.0)).unwrap_or_default()
    };
    let (input, cache_read) = (price(uncached, UNCACHED_TOKEN_USD), price(cached, CACHED_TOKEN_USD));
    let mut span = TimedTurn::new(interval, turn.stop_reason);
    span.usage = Some(Usage {
        input_tokens: Some(uncached),
        cache_read_tokens: Some(cached),
        output_tokens: turn.output_tokens,
        cost: Usd::from_dollars((input + cache_read).dollars()),
        ..Usage::default()
    });
    span.costs = span.cost().map(|_| Costs { input, cache_read, ..Costs::default() });
    span
}
