//! What a task's turns paid, and for what. It is complete, however many turns a trace drops from its details.
//!
//! A source is counted in tokens, and gets its money from its row. So a row that has no price today can be given
//! one when it is read.

use super::Program;
use super::count::apportion;
use super::names::{ModelName, ToolName};
use super::time::Ms;
use super::usage::{Usage, Usd, add_usage};
use super::vocabulary::{ContextSource, Purpose, ServiceTier, ThinkingLevel};
use crate::json::{Field, record};

record! {
    /// The turns of one task that were priced alike, or what one model was used for outside the task's turns.
    LedgerRow {
        required {
            turn_count: u64 = "turnCount",
            /// The time in those turns while no tool ran.
            model_ms: Ms = "modelMs",
        }
        optional {
            /// Only a row of what was used outside the turns has one.
            purpose: Option<Purpose> = "purpose",
            model: Option<ModelName> = "model",
            thinking_level: Option<ThinkingLevel> = "thinkingLevel",
            service_tier: Option<ServiceTier> = "serviceTier",
            /// Its turns were all past a step in the model's price, at about this size of the context.
            above_tokens: Option<u64> = "aboveTokens",
            usage: Option<Usage> = "usage",
            /// The part of the cache writes that was to be kept for an hour, which costs more.
            long_write_tokens: u64 = "longWriteTokens",
            /// The parts of `usage.costUsd`, where the log gives them.
            costs: Option<Costs> = "costs",
            sources: Vec<SourceTokens> = "sources",
            /// The part of the sources that earlier tasks had put into the context.
            earlier: Option<SentTokens> = "earlier",
        }
    }
}

record! {
    /// A cost, by the kind of token that it was paid for.
    #[derive(Copy, Default)]
    Costs {
        required {}
        optional {
            input: Usd = "inputUsd",
            cache_write: Usd = "cacheWriteUsd",
            cache_read: Usd = "cacheReadUsd",
            output: Usd = "outputUsd",
        }
    }
}

record! {
    /// How many tokens of one source the turns were sent. A token counts again for each turn.
    SourceTokens {
        required {
            source: ContextSource = "source",
        }
        optional {
            /// The tool of a result, or the part of the start.
            name: Option<ToolName> = "name",
            program: Option<Program> = "program",
            /// Those that were read from the cache.
            cached: u64 = "cachedTokens",
            fresh: u64 = "freshTokens",
        }
    }
}

record! {
    /// Tokens that were sent, by whether they were read from the cache.
    #[derive(Copy, Default)]
    SentTokens {
        required {}
        optional {
            cached: u64 = "cachedTokens",
            fresh: u64 = "freshTokens",
        }
    }
}

record! {
    /// The tokens that one turn was sent, by source.
    #[derive(Copy, Default)]
    ContextSize {
        required {}
        optional {
            start: u64 = "start",
            summary: u64 = "summary",
            prompts: u64 = "prompts",
            own_output: u64 = "ownOutput",
            /// The results of reads and of the other file tools.
            file_results: u64 = "fileResults",
            shell_results: u64 = "shellResults",
            other_results: u64 = "otherResults",
            /// The part of all those that earlier tasks had put there.
            earlier: u64 = "earlier",
        }
    }
}

impl Costs {
    /// Divides a cost as a log's parts of it say: input, cache writes, cache reads and output. A provider's own
    /// total can differ from the sum of those, and then holds.
    pub fn divide(total: Usd, dollars: [f64; 4]) -> Option<Self> {
        let parts = dollars.map(|part| Usd::from_dollars(part).unwrap_or_default().billionths());
        let shares = apportion(total.billionths(), &parts);
        let [input, cache_write, cache_read, output] =
            [0, 1, 2, 3].map(|at| Usd::from_billionths(shares[at]));
        (parts != [0; 4]).then_some(Self { input, cache_write, cache_read, output })
    }

    pub fn add(&mut self, other: &Self) {
        self.input += other.input;
        self.cache_write += other.cache_write;
        self.cache_read += other.cache_read;
        self.output += other.output;
    }

    /// In the order that [`Self::divide`] takes them.
    pub fn parts(&self) -> [Usd; 4] {
        [self.input, self.cache_write, self.cache_read, self.output]
    }

    /// What was paid for the input that was not read from the cache, whether or not it was written there.
    pub fn fresh(&self) -> Usd {
        self.input + self.cache_write
    }

    pub fn total(&self) -> Usd {
        self.fresh() + self.cache_read + self.output
    }
}

impl LedgerRow {
    /// What was used outside any turn.
    pub fn outside_turns(purpose: Purpose, model: Option<ModelName>, usage: Usage) -> Self {
        Self { purpose: Some(purpose), model, usage: Some(usage), ..Self::blank() }
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }

    /// What it paid for one cached token, one fresh token and one of output, in dollars.
    pub fn token_prices(&self) -> [Option<f64>; 3] {
        let (costs, usage) = (self.costs.unwrap_or_default(), self.usage.unwrap_or_default());
        let paid = [
            (costs.cache_read, usage.cached_tokens()),
            (costs.fresh(), usage.fresh_tokens()),
            (costs.output, usage.output_tokens.unwrap_or(0)),
        ];
        paid.map(|(usd, tokens)| usd.per_token(tokens))
    }

    /// All its tokens if it has no cost, and else none.
    pub fn unpriced_tokens(&self) -> u64 {
        let unpriced = self.usage.filter(|usage| usage.cost.is_none());
        unpriced.map_or(0, |usage| usage.context_tokens().saturating_add(usage.output_tokens.unwrap_or(0)))
    }

    /// Takes another row's usage out of this one's, and gives what there was not enough for.
    pub fn give_up(&mut self, part: &Self) -> Self {
        let without = |whole: &Self, part: &Self| {
            let before = whole.usage.unwrap_or_default();
            let after = before.without(&part.usage.unwrap_or_default());
            let long_write_tokens = whole.long_write_tokens.saturating_sub(part.long_write_tokens);
            Self {
                // A cost with no tokens left is only the difference between two roundings.
                usage: (after.has_tokens() || (after.is_known() && !before.has_tokens())).then_some(after),
                long_write_tokens: long_write_tokens.min(after.cache_write_tokens.unwrap_or(0)),
                ..whole.clone()
            }
        };
        let left = without(part, self);
        *self = without(self, part);
        left
    }

    /// Adds the time, the tokens and the money of another row. The sources are the caller's to add.
    pub fn add(&mut self, other: &Self) {
        self.turn_count = self.turn_count.saturating_add(other.turn_count);
        self.model_ms = self.model_ms.saturating_add(other.model_ms);
        self.long_write_tokens = self.long_write_tokens.saturating_add(other.long_write_tokens);
        add_usage(&mut self.usage, other.usage);
        other.costs.iter().for_each(|costs| self.costs.get_or_insert_default().add(costs));
    }
}
