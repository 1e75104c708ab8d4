//! Every config key, with what it accepts.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;
use tooltime_core::coach::Thresholds;
use tooltime_core::detect::{Catalog, Replacement, SelectionError};
use tooltime_core::json::whole;
use tooltime_core::model::count::count;
use tooltime_core::model::time::DAY;
use tooltime_core::model::trace::MAX_CALLS;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::prices::{Price, key_of};
use tooltime_core::record::MAX_SLOW_CALL_MS;

use super::Config;

const MAX_LIST_ITEMS: usize = 200;
const NAMED_FAULTS: usize = 5;

/// Why a value was refused, to follow the key's name. It never quotes the value, which may be a secret.
pub type Refusal = String;

impl Config {
    /// A key inside `remote` is named `remote.enabled`. A refused value changes nothing.
    pub(super) fn set(&mut self, key: &str, value: &Value, catalog: &Catalog) -> Result<(), Refusal> {
        match key {
            "mode" => {
                let mode = value.as_str().and_then(|name| Mode::parse(&name.trim().to_ascii_lowercase()));
                self.mode = mode.ok_or("must be off, analytics or coach")?;
            }
            "retentionDays" => self.retention_days = Some(integer(value, 1..=3_650)?),
            "maxTasks" => self.max_tasks = Some(integer(value, 10..=10_000)?),
            "maxCallsPerTask" => self.limits.max_calls = integer(value, 10..=MAX_CALLS as u64)?,
            "slowCallMs" => self.limits.slow_call_ms = integer(value, 0..=MAX_SLOW_CALL_MS)?,
            "coachHoldoutPercent" => self.coach_holdout_percent = integer(value, 0..=50)?,
            "detectorSets" => self.selection = catalog.select(&set_names(value)?).map_err(refused)?,
            "hints" => self.hints = boolean(value)?,
            "testCommands" => self.classifier.test_commands = texts(value)?,
            "readOnlyCommands" => self.classifier.read_only_commands = texts(value)?,
            "userTools" => self.classifier.user_tools = texts(value)?,
            "remote.enabled" => self.remote.enabled = boolean(value)?,
            "remote.endpoint" => {
                self.remote.endpoint = Some(value.as_str().ok_or("must be a URL")?.trim().to_owned())
            }
            "remote.timeoutMs" => self.remote.timeout_ms = integer(value, 100..=60_000)?,
            _ => return set_threshold(&mut self.thresholds, key, value),
        }
        Ok(())
    }

    /// Takes each sound entry, and gives a notice of those that are not.
    pub(super) fn set_prices(&mut self, value: &Value) -> Result<Option<String>, Refusal> {
        let (mut faults, mut names) = (Vec::new(), HashMap::new());
        for (model, entry) in value.as_object().ok_or("must be an object, with an entry for each model")? {
            let name = format!("{:?}", format!("{model:.80}"));
            match Price::parse(entry) {
                Ok(price) => {
                    self.prices.set(model, price);
                    faults.extend(names.insert(key_of(model), name.clone()).map(|former| {
                        format!(
                            "entry {name} replaces {former}, as a price holds for every provider of a model"
                        )
                    }));
                }
                Err(fault) => faults.push(format!("entry {name} {fault}")),
            }
        }
        Ok(faults.into_iter().take(NAMED_FAULTS).reduce(|first, next| format!("{first}; {next}")))
    }

    /// Sets `detectorSets` as a user has stored it, and gives a notice if it names a set that has been removed.
    pub(super) fn set_stored_selection(
        &mut self,
        value: &Value,
        catalog: &Catalog,
    ) -> Result<Option<String>, Refusal> {
        let (selection, replacements) = catalog.select_stored(&set_names(value)?).map_err(refused)?;
        self.selection = selection;
        let notices = replacements.iter().map(|Replacement { removed, successor }| {
            format!("names {removed}, which has been removed, so {successor} runs in its place")
        });
        Ok(notices.reduce(|first, next| format!("{first}; it also {next}")))
    }
}

fn set_names(value: &Value) -> Result<Vec<String>, Refusal> {
    value.as_str().map_or_else(|| texts(value), |list| Ok(vec![list.to_owned()]))
}

fn refused(error: SelectionError) -> Refusal {
    format!("is refused: {error}")
}

fn set_threshold(thresholds: &mut Thresholds, key: &str, value: &Value) -> Result<(), Refusal> {
    match key {
        "minTasks" => thresholds.min_tasks = integer(value, 1..=100)?,
        "minTotalDurationMs" => thresholds.min_total_duration_ms = integer(value, 0..=DAY)?,
        "maxPromptChars" => thresholds.max_prompt_chars = integer(value, 120..=2_000)?,
        "maxPromptRules" => thresholds.max_prompt_rules = integer(value, 1..=10)?,
        "includeBaselineGuidance" => thresholds.include_baseline_guidance = boolean(value)?,
        _ => return Err("is not a known key".to_owned()),
    }
    Ok(())
}

fn integer(value: &Value, range: RangeInclusive<u64>) -> Result<u64, Refusal> {
    let refusal =
        || format!("must be a whole number from {} to {}", count(*range.start()), count(*range.end()));
    value.as_f64().and_then(whole).filter(|number| range.contains(number)).ok_or_else(refusal)
}

fn boolean(value: &Value) -> Result<bool, Refusal> {
    Ok(value.as_bool().ok_or("must be true or false")?)
}

pub(super) fn texts(value: &Value) -> Result<Vec<String>, Refusal> {
    let text = |item: &Value| item.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    let items = value.as_array().filter(|items| items.len() <= MAX_LIST_ITEMS);
    (items.and_then(|items| items.iter().map(text).collect()))
        .ok_or_else(|| format!("must be a list of at most {MAX_LIST_ITEMS} strings, none of them empty"))
}
