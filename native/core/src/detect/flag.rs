//! What a detector says of a task. The engine works out what that cost.

use super::CallFacts;
use crate::model::time::Ms;
use crate::model::usage::Usd;
use crate::model::vocabulary::{Confidence, MissCause};

/// A detector's verdict on some calls and turns. Every list holds sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub confidence: Confidence,
    /// The calls that failed or were needless, which are charged their tool time. A finding needs one.
    pub sequences: Vec<u64>,
    /// The turns that were wasted whole.
    pub turns: Vec<u64>,
    /// The turns of which only the fixed cost was wasted.
    pub round_trips: Vec<u64>,
    /// The calls that explain it and are not charged.
    pub related: Vec<u64>,
    /// Of the flagged calls, those that would have taken as long anyway, and so are charged no tool time.
    pub spared: Vec<u64>,
    /// The calls whose results need not have entered the context. They are charged what carrying those cost, in
    /// later tasks too, and no time unless they are among `sequences`.
    pub results: Vec<u64>,
    /// For an overhead only: its time and money, in place of those of its calls and turns. No other flag is
    /// charged that part of them.
    pub cost: Option<(Ms, Option<Usd>)>,
    /// For an overhead only: what kind of miss or surcharge it is.
    pub reason: Option<Reason>,
    /// Whether it stands although the timing of its calls is estimated. If not, those calls are left out.
    pub takes_estimates: bool,
}

/// Why an overhead was paid, which decides what would have spared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The cache was missed, after it had lain unused so long.
    Miss(MissCause, Option<Ms>),
    /// The context was above this size.
    Above(u64),
}

impl Flag {
    /// A flag that names nothing yet. It may name estimated calls; those that share a batch's length are
    /// charged tool time only if it names them all.
    pub fn new(confidence: Confidence) -> Self {
        let none = Vec::new;
        Self {
            confidence,
            sequences: none(),
            turns: none(),
            round_trips: none(),
            related: none(),
            spared: none(),
            results: none(),
            cost: None,
            reason: None,
            takes_estimates: true,
        }
    }

    pub fn calls(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.sequences.extend(sequences);
        self
    }

    pub fn turns(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.turns.extend(sequences);
        self
    }

    pub fn round_trips(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.round_trips.extend(sequences);
        self
    }

    pub fn related(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.related.extend(sequences);
        self
    }

    pub fn sparing(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.spared.extend(sequences);
        self
    }

    pub fn results(mut self, sequences: impl IntoIterator<Item = u64>) -> Self {
        self.results.extend(sequences);
        self
    }

    pub fn costing(self, ms: Ms, usd: Option<Usd>) -> Self {
        Self { cost: Some((ms, usd)), ..self }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// One finding that names all of `calls` whose timing is exact; none if there are none.
    pub fn together<'a, 'b: 'a>(
        confidence: Confidence,
        calls: impl IntoIterator<Item = &'a CallFacts<'b>>,
    ) -> Vec<Self> {
        let flag = Self::exact(confidence).calls(calls.into_iter().map(|call| call.sequence));
        if flag.sequences.is_empty() { Vec::new() } else { vec![flag] }
    }

    /// A finding for each of `calls` whose timing is exact.
    pub fn each<'a, 'b: 'a>(
        confidence: Confidence,
        calls: impl IntoIterator<Item = &'a CallFacts<'b>>,
    ) -> Vec<Self> {
        calls.into_iter().map(|call| Self::exact(confidence).calls([call.sequence])).collect()
    }

    fn exact(confidence: Confidence) -> Self {
        Self { takes_estimates: false, ..Self::new(confidence) }
    }
}
