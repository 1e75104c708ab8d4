//! The words for each piece of advice.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::advice::{Advice, CacheRemedy, Change, Compaction, READ_AGAIN_TOKENS};
use tooltime_core::classify::agents::Agent;
use tooltime_core::model::names::Code;
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::{MissCause, Mode, Source};
use ts_rs::TS;

use crate::Context;
use crate::format::{count, counted, duration, money, money_range};

/// What every piece of advice assumes.
pub const ASSUMPTION: &str = "Each is an estimate, from replaying these very turns under that one change. It assumes \
    that the agent would have done the same work. Each counts after those above it, so they may be added up.";

/// One change, and what it would have saved on these tasks.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "Advice")]
pub struct WordedAdvice {
    /// `compact-earlier`, or the id of a rule.
    pub code: String,
    /// What to do, and what the estimate assumes.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<Usd>,
    /// From the least to the most. `usd` is its middle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd_range: Option<[Usd; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<Ms>,
    /// The size of the context to compact at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compaction_count: Option<u64>,
    /// A JSON merge patch for Pi's `settings.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "Record<string, unknown>")]
    pub settings: Option<Value>,
    /// The start of `text`, which is enough to act on.
    #[serde(skip)]
    pub summary: String,
    /// The line for an instruction file that the summary ends with, if it does.
    #[serde(skip)]
    pub rule: Option<String>,
    /// The findings or overheads that call for it.
    #[serde(skip)]
    pub evidence: Option<Code>,
}

impl WordedAdvice {
    /// Such as `$41 to $62`, or `12m 04s, $2.10`.
    pub fn saving(&self) -> String {
        let usd = self.usd_range.map(money_range).or(self.usd.map(money));
        self.ms.map(duration).into_iter().chain(usd).collect::<Vec<_>>().join(", ")
    }

    fn saying(self, summary: String, details: &str) -> Self {
        Self { text: format!("{summary} {details}").trim_end().to_owned(), summary, ..self }
    }
}

/// The weightiest comes first.
pub fn advice(analysis: &Analysis, context: &Context) -> Vec<WordedAdvice> {
    let list = analysis.advice(context.catalog.everything());
    list.iter().map(|advice| in_words(advice, analysis, context)).collect()
}

fn in_words(advice: &Advice, analysis: &Analysis, context: &Context) -> WordedAdvice {
    let plain = WordedAdvice {
        code: advice.code.clone(),
        usd: advice.usd,
        ms: Some(advice.ms).filter(|&ms| ms > 0),
        ..WordedAdvice::default()
    };
    let about = |code: &Code| WordedAdvice { evidence: Some(code.clone()), ..plain.clone() };
    let files = instruction_files(analysis);
    match &advice.change {
        Change::Compaction(compaction) => of_compaction(plain, compaction, context),
        Change::Cache(code, cause, remedy) => {
            let (summary, details) = of_cache(*cause, *remedy, analysis);
            about(code).saying(summary, &details)
        }
        Change::Overhead(code) => {
            let remedy = context.advice(code).replace("AGENTS.md", &files);
            about(code).saying(format!("{}: {remedy}", context.title(code)), "")
        }
        Change::Rule(code) => {
            let rule = context.advice(code);
            let is_promoted = analysis
                .findings()
                .iter()
                .any(|group| group.code == *code && context.thresholds.promotes(group));
            let action = if is_promoted && analysis.modes.contains_key(&Mode::Coach) {
                "Keep Coach Mode on, or add"
            } else if is_promoted && analysis.sources.contains(&Source::PiSession) {
                "Run /tooltime mode coach, or add"
            } else {
                "Add"
            };
            let worded = WordedAdvice { rule: Some(rule.to_owned()), ..about(code) };
            worded.saying(
                format!("{action} to {files}: {rule}"),
                "The saving is reached only if the model always follows it.",
            )
        }
    }
}

fn of_compaction(plain: WordedAdvice, compaction: &Compaction, context: &Context) -> WordedAdvice {
    let at_tokens = compaction.at_tokens;
    let how = for_each_agent(&compaction.sources, |agent| {
        let (words, least) = agent.to_compact;
        Some(words.replace("TOKENS", &at_tokens.max(least).to_string()))
    });
    let summary = format!(
        "Compact at {} tokens. That is {} here, which take time and lose detail. {how}",
        count(at_tokens),
        counted(compaction.count, "compaction")
    );
    let summary = if compaction.count == 1 {
        summary.replace("take time and lose", "takes time and loses")
    } else {
        summary
    };
    let details = format!(
        "The estimate pays for each summary and for the cold cache after it. Its range runs from {} tokens read \
         again after each compaction to none.",
        count(READ_AGAIN_TOKENS as u64)
    );
    let worded = WordedAdvice {
        usd_range: Some(compaction.saving),
        at_tokens: Some(at_tokens),
        compaction_count: Some(compaction.count),
        settings: Some(compaction)
            .filter(|it| !it.models.is_empty())
            .and_then(|it| it.settings(&(context.model_windows)())),
        ..plain
    };
    worded.saying(summary, &details)
}

fn of_cache(cause: MissCause, remedy: CacheRemedy, analysis: &Analysis) -> (String, String) {
    let (summary, details) = match (remedy, cause) {
        (CacheRemedy::LongerLife, _) => {
            let how = for_each_agent(&analysis.sources, |agent| agent.to_keep_the_cache.map(str::to_owned));
            let summary = format!("Keep the cache for an hour, as it ran out in pauses. {how}");
            return (summary, "The estimate pays for the dearer cache writes.".to_owned());
        }
        (CacheRemedy::NewSession, _) => {
            let summary = "After a long pause, start a new session: the cache has run out, and the old context is paid for in full.";
            let details = format!(
                "The estimate has each new session read {} tokens again.",
                count(READ_AGAIN_TOKENS as u64)
            );
            return (summary.to_owned(), details);
        }
        (_, MissCause::Model) => ("Keep to one model within a session", "model"),
        (_, MissCause::Thinking) => ("Keep to one thinking level within a session", "thinking level"),
        _ => ("Load tools, MCP servers and instructions as a session starts", "tools or system prompt"),
    };
    (
        format!("{summary}: a change of {details} throws the cache away."),
        "A change costs least just after a compaction.".to_owned(),
    )
}

/// Such as `In Pi, do this. In Codex, do that.`
fn for_each_agent(sources: &BTreeSet<Source>, how: impl Fn(&Agent) -> Option<String>) -> String {
    let agents = sources.iter().map(|&source| Agent::of(Some(source)));
    agents
        .filter_map(|agent| Some(format!("In {}, {}.", agent.name, how(agent)?)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Where the agents that did this work look for their instructions.
fn instruction_files(analysis: &Analysis) -> String {
    let file_of = |&source| Agent::of(Some(source)).instruction_file;
    Vec::from_iter(analysis.sources.iter().map(file_of).collect::<BTreeSet<_>>()).join(" and ")
}
