//! The requests of `pi-tooltime/lab` that need more than one call into the engine.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tooltime_core::analyze::{Analysis, Families, UnsafeSum};
use tooltime_core::coach::{Guidance, policy_of};
use tooltime_core::compare::{Cohort, Comparison};
use tooltime_core::detect::{Catalog, Selection};
use tooltime_core::model::task::Task;
use tooltime_core::model::trace::{MAX_SCORE, Trace};
use tooltime_core::prices::PriceList;
use tooltime_core::record::{RecordError, RecorderOptions};
use tooltime_core::wire::Issue;
use tooltime_core::wire::analysis::FullAnalysis;
use tooltime_files::config::{Config, Environment, RefusedSetting};
use tooltime_report::Context;
use tooltime_report::overview::{self, WordedAdvice};
use tooltime_report::text::comparison;
use tooltime_report::text::plain::Audience;
use ts_rs::TS;

/// Which detector sets are wanted.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct SetNames {
    /// Without any, the default sets are meant.
    names: Option<Vec<String>>,
}

impl SetNames {
    pub fn select(&self, catalog: &Catalog) -> Result<Selection, String> {
        let select = |names: &Vec<_>| catalog.select(names).map_err(|error| error.to_string());
        self.names.as_ref().map_or_else(|| Ok(catalog.default_selection()), select)
    }
}

/// Core v1's options for a recorder, and lab's own.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct RecorderRequest {
    options: RecorderOptions,
    /// What `buildGuidance` gave.
    #[ts(optional, type = "unknown")]
    guidance: Option<Value>,
}

impl RecorderRequest {
    pub fn into_options(self, catalog: &Catalog) -> Result<RecorderOptions, RecordError> {
        let refusal = RecordError::Type("guidance must come from buildGuidance");
        let policy =
            self.guidance.map(|guidance| policy_of(&guidance, catalog).ok_or(refusal)).transpose()?;
        Ok(RecorderOptions { policy, ..self.options })
    }
}

/// What a harness says of a task as it finishes it.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct TaskResult {
    score: Option<f64>,
}

impl TaskResult {
    pub fn score(&self) -> Result<Option<f64>, &'static str> {
        let is_usable = self.score.is_none_or(|score| score.abs() <= MAX_SCORE);
        if is_usable { Ok(self.score) } else { Err("score must be a number from -1e9 to 1e9") }
    }
}

/// What came of decoding a value.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Decoding {
    /// The value is a trace as it stands, so it need not cross back.
    Unchanged,
    Normalized {
        trace: Box<Trace>,
    },
    Refused {
        code: Issue,
    },
}

/// The options of `formatAnalysis`.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct FormatRequest {
    pub audience: Audience,
    pub title: Option<String>,
}

/// The analysis of lab and of `report --json`.
#[derive(Serialize, TS)]
pub struct AdvisedAnalysis<'a> {
    #[serde(flatten)]
    figures: FullAnalysis<'a>,
    /// What one change would have saved, the weightiest first. Each counts after those above it.
    pub advice: Vec<WordedAdvice>,
}

impl<'a> AdvisedAnalysis<'a> {
    pub fn of(analysis: &'a Analysis, context: &'a Context) -> Result<Self, UnsafeSum> {
        Ok(Self {
            figures: FullAnalysis::of(analysis, context.catalog.everything())?,
            advice: overview::advice(analysis, context),
        })
    }
}

/// `settings` are config keys, and `core_set` is the set that Core v1 records with.
pub fn build_guidance(
    analysis: &Analysis,
    settings: &Map<String, Value>,
    core_set: &str,
    catalog: &Catalog,
) -> Result<Guidance, RefusedSetting> {
    let mut settings = settings.clone();
    // Only Core v1's traces name no sets, and none of their findings would count under the recommended ones.
    if analysis.detector_sets.is_empty() && !analysis.findings().is_empty() {
        settings.entry("detectorSets").or_insert_with(|| core_set.into());
    }
    let config = Config::of_settings(&Environment::default(), &settings, catalog)?;
    Ok(Guidance::build(analysis, &config.selection, &config.thresholds))
}

/// A comparison's figures, and its text for `formatComparison`.
#[derive(Serialize, TS)]
pub struct Compared {
    comparison: Comparison,
    text: String,
}

impl Compared {
    pub fn new(baseline: ListCohort, candidate: ListCohort) -> Self {
        let comparison = Comparison::new(&baseline.finish(), &candidate.finish());
        Self { text: comparison::format(&comparison), comparison }
    }
}

/// A cohort that is made of a caller's list, in any order.
#[derive(Default)]
pub struct ListCohort {
    cohort: Cohort,
    families: Families,
    /// How many items were offered, counting those that were rejected.
    pub item_count: u64,
}

impl ListCohort {
    /// `None` is an item that the decoder refused.
    pub fn add(&mut self, item: Option<Trace>) {
        self.item_count += 1;
        match item.map(|trace| self.families.offer(trace.into())) {
            Some(ready) => ready.into_iter().for_each(|task| self.add_settled(task)),
            None => self.cohort.rejected_trace_count += 1,
        }
    }

    fn add_settled(&mut self, task: Task) {
        self.cohort.add(&task.priced(&PriceList::default()));
    }

    fn finish(mut self) -> Cohort {
        std::mem::take(&mut self.families).finish().for_each(|task| self.add_settled(task));
        self.cohort
    }
}
