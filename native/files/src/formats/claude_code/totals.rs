//! Claude Code writes its session's totals when it exits. What they hold beyond the responses of the log went to
//! compactions, subagents and its own side requests, which no row counts. The totals carry on over resumes and forks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use tooltime_core::json::{Field, Raw, Unparsed};
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::time::Moment;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::Purpose;
use tooltime_core::session::Session;

use super::row::Row;
use crate::formats::Replayed;
use crate::formats::draft::fields::row_part;
use crate::formats::draft::{DraftTask, Drafts};

row_part! {
    /// One model's part of the totals.
    ModelTotals<'a> {
        input: Raw<'a> = value("inputTokens"),
        output: Raw<'a> = value("outputTokens"),
        cache_read: Raw<'a> = value("cacheReadInputTokens"),
        cache_write: Raw<'a> = value("cacheCreationInputTokens"),
        long_write: Raw<'a> = value("cacheCreationEphemeral1hInputTokens"),
    }
}

type ByModel = BTreeMap<Option<ModelName>, LedgerRow>;

/// The totals of one log.
#[derive(Default)]
pub struct Totals {
    stretches: Vec<Stretch>,
    /// The index of the stretch that no row of totals has ended yet.
    open: usize,
    /// For each start of a session, its latest totals and how long it had run by then.
    latest: HashMap<Option<u64>, (u64, ByModel)>,
}

/// The part of a log up to one row of totals.
struct Stretch {
    /// It has the key of the stretch's first response or compaction, as has a fork's that begins with a copy of it.
    trace: DraftTask,
    in_responses: ByModel,
    in_totals: ByModel,
    total_duration: u64,
    is_first: bool,
    begins_with_compaction: bool,
    has_compaction: bool,
    has_subagent: bool,
}

impl Totals {
    /// Takes the start of a response or a compaction, and gives the index of its stretch.
    pub fn enter(&mut self, drafts: &Drafts<'_>, at: Moment, id: Option<&str>, is_compaction: bool) -> usize {
        // A session that was killed has left no totals, and the next in a pipe doesn't hold its responses.
        if self.stretches.get(self.open).is_some_and(|it| it.trace.header.session_id != drafts.session_id) {
            self.open += 1;
        }
        if self.stretches.len() == self.open {
            self.stretches.push(Stretch {
                trace: drafts.new_task(at, (at, Some(&format!("totals {}", id.unwrap_or_default())))),
                in_responses: ByModel::new(),
                in_totals: ByModel::new(),
                total_duration: 0,
                is_first: false,
                begins_with_compaction: is_compaction,
                has_compaction: false,
                has_subagent: false,
            });
        }
        let stretch = &mut self.stretches[self.open];
        stretch.has_compaction |= is_compaction;
        self.reach(at);
        self.open
    }

    pub fn reach(&mut self, at: Moment) {
        self.stretches.get_mut(self.open).into_iter().for_each(|stretch| _ = stretch.trace.reach(at));
    }

    pub fn add_subagent(&mut self, stretch: usize) {
        self.stretches[stretch].has_subagent = true;
    }

    pub fn add_usage(&mut self, stretch: usize, row: &LedgerRow) {
        add(&mut self.stretches[stretch].in_responses, row.model.clone(), row);
    }

    pub fn add_row(&mut self, row: &Row<'_>) {
        let (totals, total_duration) = (read(row.model_usage), row.total_duration.whole().unwrap_or(0));
        let is_first = !self.latest.contains_key(&row.start_time.whole());
        let earlier = self.latest.entry(row.start_time.whole()).or_default();
        if total_duration < earlier.0 {
            return;
        }
        if let Some(stretch) = self.stretches.get_mut(self.open) {
            (stretch.in_totals, stretch.total_duration) = (excess(&totals, &earlier.1), total_duration);
            (stretch.is_first, self.open) = (is_first, self.open + 1);
        }
        *earlier = (total_duration, totals);
    }

    /// A trace for each stretch that has totals. Even an empty one keeps a fork from counting that stretch again.
    pub fn finish(self, drafts: &Drafts<'_>) -> Vec<Replayed> {
        let with_totals = self.stretches.into_iter().filter(|stretch| !stretch.in_totals.is_empty());
        let traces = with_totals.map(|mut stretch| {
            stretch.trace.other_usage = stretch.unlogged();
            let replayed = stretch.trace.finish(&mut Session::default(), &HashSet::default(), drafts.options);
            Replayed { rank: (u64::MAX - stretch.total_duration, Reverse(drafts.created_at)), ..replayed }
        });
        traces.collect()
    }
}

impl Stretch {
    fn unlogged(&self) -> Vec<LedgerRow> {
        let purpose = match (self.has_subagent, self.has_compaction) {
            (true, _) => Purpose::Tool,
            (false, true) => Purpose::Compaction,
            (false, false) => Purpose::Other,
        };
        // A log's first totals can hold an earlier log's responses, so there the excess needs a cause.
        let is_explained = |row: &LedgerRow| {
            let has_cause = purpose != Purpose::Other || !self.in_responses.contains_key(&row.model);
            !self.is_first || (has_cause && !self.begins_with_compaction)
        };
        let rows = excess(&self.in_totals, &self.in_responses).into_values().filter(is_explained);
        rows.map(|row| LedgerRow { purpose: Some(purpose), ..row }).collect()
    }
}

fn read(model_usage: Option<Unparsed<'_>>) -> ByModel {
    let mut totals = ByModel::new();
    for (name, json) in model_usage.into_iter().flat_map(Unparsed::entries) {
        let own = json.fields::<ModelTotals>();
        let usage = Usage {
            input_tokens: own.input.whole(),
            output_tokens: own.output.whole(),
            cache_read_tokens: own.cache_read.whole(),
            cache_write_tokens: own.cache_write.whole(),
            ..Usage::default()
        };
        let long_write_tokens = own.long_write.whole().unwrap_or(0);
        // A long context is asked for as `NAME[1m]`.
        let model = name.split('[').next().and_then(ModelName::of);
        add(&mut totals, model, &LedgerRow { usage: Some(usage), long_write_tokens, ..LedgerRow::blank() });
    }
    totals
}

fn add(totals: &mut ByModel, model: Option<ModelName>, row: &LedgerRow) {
    let sum = totals.entry(model.clone()).or_insert_with(|| LedgerRow { model, ..LedgerRow::blank() });
    sum.add(&LedgerRow { turn_count: 0, model_ms: 0, ..row.clone() });
}

/// The totals name the model that was asked for, and a response the one that answered. So a part that has no
/// counterpart is taken from the other models.
fn excess(whole: &ByModel, part: &ByModel) -> ByModel {
    let mut rest = whole.clone();
    for own in part.values().filter(|own| whole.contains_key(&own.model)) {
        rest.entry(own.model.clone()).and_modify(|row| _ = row.give_up(own));
    }
    for own in part.values().filter(|own| !whole.contains_key(&own.model)) {
        let mut rows: Vec<_> = rest.values_mut().collect();
        rows.sort_by_key(|row| Reverse(row.usage.map(|usage| usage.context_tokens())));
        rows.into_iter().fold(own.clone(), |left, row| row.give_up(&left));
    }
    rest
}
