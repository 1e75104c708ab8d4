//! The compaction setting that `/tooltime apply` offers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::advice::Change;
use tooltime_core::model::count::{count, counted};
use tooltime_core::model::names::ModelName;
use tooltime_core::prices::{ModelWindow, is_same_model};
use tooltime_files::config::Config;
use tooltime_files::formats::Details;
use tooltime_report::format::money_range;
use tooltime_report::overview;
use ts_rs::TS;

use super::History;
use crate::query::{Filter, QueryError, TaskSource};
use crate::reader::{Asker, Reader};

/// What only the extension knows.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SettingRequest {
    /// Pi's current model.
    model: ModelWindow,
    /// The running session's folder.
    session_dir: PathBuf,
}

/// A value for `reserveTokens`, and the case for it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    at_tokens: u64,
    reserve_tokens: u64,
    /// What it would have saved, and what that assumes.
    reason: String,
}

impl History {
    /// It goes by Pi's logs as well as the store, so that it works as soon as Tooltime is installed. An error says
    /// why there is no setting to advise.
    pub fn advise_setting(
        &self,
        SettingRequest { model, session_dir }: SettingRequest,
    ) -> Result<Setting, String> {
        let (route, mut analysis, mut warnings) = (&model.route, Analysis::default(), Vec::new());
        let mut reader =
            Reader::new(Config::clone(&self.config), Asker::default(), &|_, _| {}, &mut warnings);
        let source = TaskSource::LogsAndStore { session_dir };
        let read = reader.read(&source, &Filter::default(), Details::TEXT, |task| {
            let is_current = |name: &ModelName| {
                is_same_model(name, route) || task.text.routes_of(name).any(|asked| **asked == **route)
            };
            if task.main_model().is_some_and(is_current) {
                analysis.add(&task);
            }
        });
        if let Err(QueryError::Usage(reason)) = read {
            return Err(reason);
        }

        let tasks = counted(analysis.totals.task_count, "task");
        let mut advice = analysis.advice(self.catalog.everything()).into_iter();
        let compaction = advice
            .find_map(|advice| if let Change::Compaction(it) = advice.change { Some(it) } else { None });
        let compaction = compaction.ok_or_else(|| match analysis.totals.cost() {
            _ if analysis.totals.task_count == 0 => format!("This project has no tasks on {route} to go by."),
            None => format!(
                "This project's {tasks} on {route} have no prices. prices in tooltime.json can give them."
            ),
            Some(_) => format!(
                "Compacting earlier would have saved too little in this project's {tasks} on {route}."
            ),
        })?;
        let reserve_tokens = compaction.reserve_tokens(model.tokens).ok_or_else(|| {
            let (at, window) = (count(compaction.at_tokens), count(model.tokens));
            format!("The advice is to compact at {at} tokens. Pi does so by then, as {route} has a window of {window}.")
        })?;
        let saving = money_range(compaction.saving);
        let cost = overview::money::cost(&analysis).unwrap_or_default();
        let reason = format!(
            "In this project's {tasks} on {route}, compacting at {} tokens would have saved an estimated {saving} of {cost}. \
             That assumes the same work, with {}. Each takes time and loses detail.",
            count(compaction.at_tokens),
            counted(compaction.count, "compaction"),
        );
        Ok(Setting { at_tokens: compaction.at_tokens, reserve_tokens, reason })
    }
}
