//! The figures and the hints in Pi's footer.

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::advice::{HORIZON_TURNS, Hint};
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;
use tooltime_core::prices::Price;
use tooltime_core::record::{Outlook, Progress};
use tooltime_files::config::Config;
use tooltime_report::format::{duration, money, tokens};
use ts_rs::TS;

use crate::when;

/// A call is named once it has run this long.
const LONG_CALL_MS: Ms = 30_000;
/// A hint about less than this stays in the footer.
const NOTICE_DOLLARS: f64 = 1.0;

/// What only the extension knows.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FooterRequest {
    /// How long the running task has lasted, if there is one.
    pub offset_ms: Option<f64>,
    /// The `cost` of Pi's current model.
    #[ts(optional, type = "unknown")]
    price: Option<serde_json::Value>,
    /// How long it says that its ordinary cache lives.
    cache_life_ms: Option<f64>,
    /// The user has chosen it since the latest turn, which another model took.
    is_new_model: Option<bool>,
}

/// The parts of the footer that come from the engine.
#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Footer {
    /// The most urgent one.
    hint: Option<String>,
    long_call: Option<String>,
    /// The context's size, and what a turn now costs.
    context: Option<String>,
    /// The running task's figures so far.
    progress: Option<String>,
    /// The hints that are worth a notice too.
    notices: Vec<Notice>,
    /// How soon the cache will run out, which may call for a hint.
    cold_in_ms: Option<Ms>,
}

/// A hint in full.
#[derive(Serialize, TS)]
struct Notice {
    kind: &'static str,
    text: String,
}

impl Footer {
    pub(super) fn new(
        outlook: &Outlook,
        progress: Option<Progress>,
        request: &FooterRequest,
        config: &Config,
    ) -> Self {
        let declared = request.price.as_ref().and_then(|price| Price::parse(price).ok());
        let changed = (request.is_new_model == Some(true)).then(|| outlook.for_new_model(declared.as_ref()));
        let outlook = changed.as_ref().unwrap_or(outlook);
        // While a task runs there is nothing to decide, and Pi may be keeping the cache warm unseen.
        let cold_at = outlook
            .cold_at(request.cache_life_ms.unwrap_or(0.0) as Ms)
            .filter(|_| progress.is_none() && config.hints);
        let cold_in_ms = cold_at.map(|at| at.since(when::now()));
        let is_cold = cold_in_ms == Some(0) || changed.is_some();
        let declared = declared.filter(|price| price.first_step().is_some());
        let price = declared.as_ref().or_else(|| config.prices.find(outlook.model.as_ref()?));
        let hints = if config.hints { Hint::all(outlook, is_cold, price) } else { Vec::new() };

        let turn = outlook.turn_usd.map(|usd| format!(", {} a turn", money(usd))).unwrap_or_default();
        let long_call = progress
            .as_ref()
            .and_then(|it| it.longest_running.as_ref())
            .filter(|(_, ms)| *ms >= LONG_CALL_MS);
        Self {
            hint: hints.first().copied().map(in_a_few_words),
            long_call: long_call.map(|(label, ms)| format!("{label} running {}", in_seconds(*ms))),
            context: (outlook.context_tokens > 0)
                .then(|| format!("{} context{turn}", tokens(outlook.context_tokens))),
            progress: progress.as_ref().map(while_running),
            notices: hints
                .into_iter()
                .filter(|hint| hint.usd().dollars() >= NOTICE_DOLLARS)
                .map(notice)
                .collect(),
            cold_in_ms: cold_in_ms.filter(|&ms| ms > 0),
        }
    }
}

/// It leaves room for the context's size at 80 columns.
fn in_a_few_words(hint: Hint) -> String {
    match hint {
        Hint::ColdCache(usd) => format!("cache cold: next turn +{}", money(usd)),
        Hint::PriceStep { above_tokens, per_turn } => {
            format!("+{} a turn past {}: /compact", money(per_turn), tokens(above_tokens))
        }
        Hint::Refusals { count, of, usd } if usd == Default::default() => {
            format!("a guard refused {count} of {of} edits")
        }
        Hint::Refusals { count, of, usd } => {
            format!("a guard refused {count} of {of} edits ({})", money(usd))
        }
        Hint::Compaction { per_turn, .. } => format!("/compact would save {} a turn", money(per_turn)),
    }
}

fn notice(hint: Hint) -> Notice {
    let usd = money(hint.usd());
    let (kind, text) = match hint {
        Hint::ColdCache(_) => (
            "cold-cache",
            format!(
                "the cache has gone cold, so the next turn will cost about {usd} more. For new work, /new is cheaper."
            ),
        ),
        Hint::PriceStep { above_tokens, .. } => {
            let step = tokens(above_tokens);
            (
                "price-step",
                format!(
                    "past {step} tokens this model's price rises, by about {usd} over {HORIZON_TURNS} turns. /compact keeps you below."
                ),
            )
        }
        Hint::Refusals { count, of, .. } => (
            "refusals",
            format!(
                "a guard has refused {count} of the last {of} edits, which cost {usd}. Tell the agent what it forbids."
            ),
        ),
        Hint::Compaction { .. } => (
            "compaction",
            format!(
                "/compact would save about {usd} over the next {HORIZON_TURNS} turns, though it loses detail."
            ),
        ),
    };
    Notice { kind, text }
}

fn while_running(progress: &Progress) -> String {
    let times = format!("model {}, tools {}", in_seconds(progress.model_ms), in_seconds(progress.tool_ms));
    progress.cost.map_or(times.clone(), |cost| format!("{times} · {}", money(cost)))
}

/// A task that has ended.
pub fn in_brief(trace: &Trace) -> String {
    let parts = [
        trace.model_wall_ms.map(|ms| format!("model {}", duration(ms))),
        Some(format!("tools {}", duration(trace.tool_wall_ms))),
        (trace.avoidable_ms() > 0).then(|| format!("avoidable {}", duration(trace.avoidable_ms()))),
    ];
    let times = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    trace.cost().map_or(times.clone(), |cost| format!("{times} · {}", money(cost)))
}

/// Fractions of a second would only flicker.
fn in_seconds(ms: Ms) -> String {
    if ms < 60_000 { format!("{}s", ms / 1_000) } else { duration(ms / 1_000 * 1_000) }
}
