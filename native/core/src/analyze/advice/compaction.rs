//! Replays the turns as if the context had been compacted whenever it passed some size. Each compaction pays for its
//! summary, and for a cold cache after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::classify::agents::Agent;
use crate::model::ledger::ContextSize;
use crate::model::names::{Code, Id, ModelName};
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::turn::Turn;
use crate::model::usage::Usd;
use crate::model::vocabulary::{MissCause, Source};
use crate::prices::{ModelWindow, is_same_model};

/// A compaction keeps this much of the newest conversation, and writes a summary of about this size. Pi keeps 20,000
/// tokens by its own count of four characters to each, and providers count about a quarter more.
pub const KEPT_TOKENS: f64 = 25_000.0;
pub const SUMMARY_TOKENS: f64 = 2_500.0;
/// Pi cuts each tool result to 2,000 characters before it has the conversation summarised.
const SUMMARISED_RESULT_TOKENS: u64 = 600;
/// The share of a conversation that is left by that, where its make-up is not known.
pub const USUAL_SUMMARISED_SHARE: f64 = 0.5;
/// At worst, the model reads this much again after each compaction.
pub const READ_AGAIN_TOKENS: f64 = 20_000.0;

/// Below the first of these, compactions would come too often for a model to work well.
const SIZES: [u64; 20] =
    [80, 90, 100, 110, 120, 130, 140, 150, 160, 180, 200, 225, 250, 270, 300, 350, 400, 500, 600, 750];
pub const LOWEST_SIZE: u64 = SIZES[0] * 1_000;
/// A larger size means fewer compactions, and is worth this share of the best saving.
const GOOD_ENOUGH: f64 = 0.8;

/// Pi compacts this far below the window by itself.
const USUAL_RESERVE_TOKENS: u64 = 16_384;

/// The size to compact at, and what would have come of that.
#[derive(Clone, Debug, Default)]
pub struct Compaction {
    pub at_tokens: u64,
    /// If the model reads some of its work again after each, and if it reads nothing again.
    pub saving: [Usd; 2],
    pub count: u64,
    /// The agents whose sessions would have been compacted.
    pub sources: BTreeSet<Source>,
    /// The same for Pi's models, each with those of its names in Pi's settings that a log has given.
    pub models: BTreeMap<ModelName, BTreeSet<Arc<str>>>,
    /// How much of each kind of loss it would have spared.
    pub(super) spared: BTreeMap<LossKey, Usd>,
}

type LossKey = (Code, Option<MissCause>);

/// The turns that a compaction could have made cheaper, by session and by the start of their task. They take some
/// forty bytes each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LargeTurns(BTreeMap<(Id, Moment, Id), TaskTurns>);

#[derive(Clone, Debug, PartialEq)]
struct TaskTurns {
    source: Source,
    model: Option<ModelName>,
    routes: Vec<Arc<str>>,
    turns: Vec<LargeTurn>,
    /// In order of turn.
    charges: Vec<Charge>,
}

/// Its sizes are in tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
struct LargeTurn {
    size: f32,
    cached: f32,
    start: f32,
    /// The share of the conversation that a request for its summary would hold.
    summarised_share: f32,
    output: f32,
    /// The step in the price that it was past, or 0.
    above: f32,
    /// Of a cached token, a fresh one and one of output. One that the task never paid is 0.
    prices: [f32; 3],
}

/// One turn's part of the money of a finding or an overhead.
#[derive(Clone, Debug, PartialEq)]
struct Charge {
    turn: usize,
    key: LossKey,
    usd: Usd,
    is_surcharge: bool,
}

/// One session, as it would have gone.
#[derive(Default)]
struct Replay {
    /// How much smaller the context would be than it was.
    cut: f64,
    previous_size: f64,
    prices: [f64; 3],
    prices_below_step: Option<[f64; 3]>,
}

/// One turn, as it would have gone.
struct Replayed {
    paid: f64,
    cost: f64,
    /// What the compaction before it cost, if there was one.
    compaction: Option<f64>,
    is_past_step: bool,
}

impl Compaction {
    /// A JSON merge patch for Pi's `settings.json`, for those of the models whose windows are known. Of two
    /// windows for one model the later holds.
    pub fn settings(&self, windows: &[ModelWindow]) -> Option<Value> {
        let is_advised = |window: &&ModelWindow| {
            self.models.iter().any(|(model, routes)| {
                routes.contains(window.route.as_str())
                    || routes.is_empty() && is_same_model(model, &window.route)
            })
        };
        let sizes: BTreeMap<_, _> =
            windows.iter().filter(is_advised).map(|it| (&it.route, it.tokens)).collect();
        let overrides = sizes.into_iter().filter_map(|(route, tokens)| {
            let reserve = self.reserve_tokens(tokens)?;
            Some((route.clone(), json!({ "reserveTokens": reserve })))
        });
        let overrides: Map<_, _> = overrides.collect();
        (!overrides.is_empty()).then(|| json!({ "compaction": { "modelOverrides": overrides } }))
    }

    /// The setting for a model with this window. There is none if Pi compacts by then anyway.
    pub fn reserve_tokens(&self, window_tokens: u64) -> Option<u64> {
        window_tokens.checked_sub(self.at_tokens).filter(|&reserve| reserve > USUAL_RESERVE_TOKENS)
    }

    pub fn middle(&self) -> Usd {
        (self.saving[0] + self.saving[1]).times(0.5)
    }
}

impl LargeTurns {
    pub fn add(&mut self, task: &Task) {
        let (mut turns, mut sequences) = (Vec::new(), Vec::new());
        let size_of = |turn: &Turn| turn.usage.map_or(0, |usage| usage.context_tokens());
        if !task
            .turns
            .iter()
            .chain(&task.unstored_turns)
            .any(|turn| size_of(turn) > LOWEST_SIZE || turn.follows_compaction)
        {
            return;
        }
        let cut_share = cut_share_of_results(task);
        for turn in task
            .known_turns()
            .into_iter()
            .filter(|turn| size_of(turn) > LOWEST_SIZE || turn.follows_compaction)
        {
            let row = task.ledger.get(turn.ledger_row as usize).filter(|row| row.costs.is_some());
            let Some((row, usage)) = row.zip(turn.usage) else { continue };
            sequences.push(turn.sequence);
            turns.push(LargeTurn {
                size: usage.context_tokens() as f32,
                cached: usage.cached_tokens() as f32,
                start: turn.context.map_or(0, |context| context.start) as f32,
                summarised_share: summarised_share(turn.context, cut_share) as f32,
                output: usage.output_tokens.unwrap_or(0) as f32,
                above: row.above_tokens.unwrap_or(0) as f32,
                prices: row.token_prices().map(|usd| usd.unwrap_or(0.0) as f32),
            });
        }
        // What a result costs is paid by all the turns that are sent it.
        let all_turns: Vec<_> = task.known_turns().iter().map(|turn| turn.sequence).collect();
        let findings = task.findings.iter().map(|it| {
            let charged = if it.result_tokens.is_some() { &all_turns } else { &it.turn_sequences };
            ((it.code.clone(), None), it.waste_usd, charged, false)
        });
        let carried =
            task.carried_waste.iter().map(|it| ((it.code.clone(), None), it.usd, &all_turns, false));
        let overheads = task
            .overheads
            .iter()
            .map(|it| ((it.code.clone(), it.cause), it.usd, &it.turn_sequences, it.above_tokens.is_some()));
        let mut charges = Vec::new();
        for (key, usd, charged, is_surcharge) in findings.chain(carried).chain(overheads) {
            let Some(usd) = usd.map(|usd| usd.times(1.0 / charged.len().max(1) as f64)) else { continue };
            let large = charged.iter().filter_map(|sequence| sequences.binary_search(sequence).ok());
            charges.extend(large.map(|turn| Charge { turn, key: key.clone(), usd, is_surcharge }));
        }
        charges.sort_by_key(|charge| charge.turn);
        turns.shrink_to_fit();
        let (source, model) = (task.source.unwrap_or(Source::PiSession), task.main_model().cloned());
        let key = (task.session_id.clone(), task.started_at, task.task_id.clone());
        let routes = model.iter().flat_map(|model| task.text.routes_of(model)).cloned().collect();
        self.0.insert(key, TaskTurns { source, model, routes, turns, charges });
    }

    /// The largest size that gets most of the best saving. There is none if reading again could eat all of it.
    pub fn best_compaction(&self) -> Option<Compaction> {
        let least = self.0.values().map(|task| Agent::of(Some(task.source)).to_compact.1).min()?;
        let savings = SIZES.map(|thousands| {
            let at_tokens = least.max(thousands * 1_000);
            let saving = [READ_AGAIN_TOKENS, 0.0].map(|read_again| {
                let mut dollars = 0.0;
                self.replay(at_tokens, read_again, |_, _, turn| {
                    dollars += turn.paid - turn.cost - turn.compaction.unwrap_or(0.0)
                });
                Usd::from_dollars(dollars).unwrap_or_default()
            });
            Compaction { at_tokens, saving: [saving[0].min(saving[1]), saving[1]], ..Compaction::default() }
        });
        let sure = savings.into_iter().filter(|it| it.saving[0] > Usd::default());
        let enough = sure.clone().map(|it| it.middle()).max()?.times(GOOD_ENOUGH);
        let mut best = sure.rev().find(|it| it.middle() >= enough)?;

        self.replay(best.at_tokens, 0.0, |task, at, turn| {
            if turn.compaction.is_some() {
                best.count += 1;
                best.sources.insert(task.source);
                for model in task.model.iter().filter(|_| task.source == Source::PiSession) {
                    best.models.entry(model.clone()).or_default().extend(task.routes.iter().cloned());
                }
            }
            let first = task.charges.partition_point(|charge| charge.turn < at);
            for charge in task.charges[first..].iter().take_while(|charge| charge.turn == at) {
                let left =
                    if charge.is_surcharge && !turn.is_past_step { 0.0 } else { turn.cost / turn.paid };
                *best.spared.entry(charge.key.clone()).or_default() +=
                    charge.usd.times((1.0 - left).max(0.0));
            }
        });
        Some(best)
    }

    fn replay(&self, at_tokens: u64, read_again: f64, mut visit: impl FnMut(&TaskTurns, usize, Replayed)) {
        let (mut session, mut replay) = (None, Replay::default());
        for ((session_id, ..), task) in &self.0 {
            if session.replace(session_id) != Some(session_id) {
                replay = Replay::default();
            }
            for (at, turn) in task.turns.iter().enumerate() {
                visit(task, at, replay.next(turn, at_tokens as f64, read_again));
            }
        }
    }
}

/// The share of its results' tokens that a request for a summary would leave out.
fn cut_share_of_results(task: &Task) -> Option<f64> {
    let sizes = || task.known_calls().filter_map(|call| call.tokens);
    let all: f64 = sizes().map(|tokens| tokens as f64).sum();
    let cut: f64 = sizes().map(|tokens| tokens.saturating_sub(SUMMARISED_RESULT_TOKENS) as f64).sum();
    (all > 0.0).then(|| cut / all)
}

fn summarised_share(context: Option<ContextSize>, cut_share: Option<f64>) -> f64 {
    context.zip(cut_share).map_or(USUAL_SUMMARISED_SHARE, |(it, cut_share)| {
        let sum = |sizes: [u64; 3]| sizes.map(|tokens| tokens as f64).iter().sum::<f64>();
        let results = sum([it.file_results, it.shell_results, it.other_results]);
        1.0 - cut_share * results / (results + sum([it.summary, it.prompts, it.own_output])).max(1.0)
    })
}

/// What it costs to have a context of this size summarised. That request is not cached.
pub fn summary_usd(size: f64, summarised_share: f64, [_, fresh_usd, output_usd]: [f64; 3]) -> f64 {
    (size - KEPT_TOKENS) * summarised_share * fresh_usd + SUMMARY_TOKENS * output_usd
}

impl Replay {
    fn next(&mut self, turn: &LargeTurn, limit: f64, read_again: f64) -> Replayed {
        let [size, cached, start, output, above] =
            [turn.size, turn.cached, turn.start, turn.output, turn.above].map(f64::from);
        self.prices =
            [0, 1, 2].map(|at| if turn.prices[at] > 0.0 { turn.prices[at].into() } else { self.prices[at] });
        if above == 0.0 {
            self.prices_below_step = Some(self.prices);
        }
        let prices_at = |size: f64| self.prices_below_step.filter(|_| size <= above).unwrap_or(self.prices);
        let cost = |size: f64, cached: f64| {
            let [cached_usd, fresh_usd, output_usd] = prices_at(size);
            cached * cached_usd + (size - cached) * fresh_usd + output * output_usd
        };

        // Where the context really shrank, that took the place of some of our cut.
        let mut cut = (self.cut - (self.previous_size - size).max(0.0)).max(0.0);
        let mut still_cached = (cached - cut).max(0.0);
        let after = start + KEPT_TOKENS + SUMMARY_TOKENS + read_again;
        let compaction = (size - cut > limit.max(after * 1.25)).then(|| {
            let share = f64::from(turn.summarised_share);
            let usd = summary_usd(size - cut, share, prices_at((size - cut) * share));
            (cut, still_cached) = (size - after, still_cached.min(start));
            usd
        });
        let replayed = Replayed {
            paid: cost(size, cached),
            cost: cost(size - cut, still_cached),
            compaction,
            is_past_step: size - cut > above,
        };
        (self.cut, self.previous_size) = (cut, size);
        replayed
    }
}
