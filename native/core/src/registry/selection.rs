//! The sets chosen to judge a task.

use std::cmp::Reverse;
use std::sync::Arc;

use compact_str::CompactString;

use super::{Detector, Flag, LoadedSet, Registry, Rule, Status, TaskFacts};
use crate::model::time::Ms;
use crate::model::trace::{Call, Finding, MAX_FINDINGS, find_call, time_of};

#[derive(Clone, Debug)]
pub struct Selection(Arc<[&'static LoadedSet]>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}. This build has: {available}")]
pub struct SelectionError {
    problem: String,
    available: String,
}

impl Registry {
    pub fn default_selection(&'static self) -> Selection {
        Selection(self.sets.iter().filter(|loaded| loaded.set.default).collect())
    }

    /// Every set, for reading traces. It may hold two versions of one, so it is not for judging.
    pub fn everything(&'static self) -> Selection {
        Selection(self.sets.iter().collect())
    }

    /// Each name is `core@2`, or `core` for its newest stable version, else its newest; or a comma list of these.
    pub fn select(&'static self, names: &[impl AsRef<str>]) -> Result<Selection, SelectionError> {
        let refuse = |problem| {
            let available = self.sets.iter().map(|loaded| loaded.id.as_str()).collect::<Vec<_>>().join(", ");
            SelectionError { problem, available }
        };
        let names = names.iter().flat_map(|list| list.as_ref().split(',')).map(str::trim);
        let mut chosen = Vec::new();
        for name in names.filter(|name| !name.is_empty()) {
            let versions = self.sets.iter().filter(|loaded| loaded.id == name || loaded.set.name == name);
            let best =
                versions.max_by_key(|loaded| (loaded.set.status == Status::Stable, loaded.set.version));
            chosen.push(best.ok_or_else(|| refuse(format!("Unknown detector set {name:.80?}")))?);
        }
        chosen.sort_by_key(|loaded| (loaded.set.name, loaded.set.version));
        chosen.dedup_by_key(|loaded| &loaded.id);
        if let Some(pair) = chosen.windows(2).find(|pair| pair[0].set.name == pair[1].set.name) {
            return Err(refuse(format!(
                "{} and {} are versions of one set: choose one",
                pair[0].id, pair[1].id
            )));
        }
        if chosen.is_empty() {
            return Err(refuse("No detector set is named".to_owned()));
        }
        Ok(Selection(chosen.into()))
    }
}

impl Selection {
    pub fn ids(&self) -> Vec<CompactString> {
        self.0.iter().map(|loaded| loaded.id.as_str().into()).collect()
    }

    pub fn detectors(&self) -> impl Iterator<Item = &'static Detector> {
        self.0.iter().flat_map(|loaded| loaded.detectors.iter().copied())
    }

    pub fn detector(&self, code: &str) -> Option<&'static Detector> {
        self.detectors().find(|detector| detector.code == code)
    }

    pub fn rule(&self, id: &str) -> Option<&'static Rule> {
        self.detectors().map(|detector| detector.rule).find(|rule| rule.id == id)
    }

    /// The costliest findings of every selected detector.
    pub(crate) fn judge(&self, task: &TaskFacts<'_>, calls: &[Call], tool_wall_ms: Ms) -> Vec<Finding> {
        let mut findings = Vec::new();
        for detector in self.detectors() {
            // A faulty detector loses its findings, and harms no other.
            for Flag { confidence, sequences: mut call_sequences } in detector.run(task).unwrap_or_default() {
                call_sequences
                    .retain(|&sequence| find_call(calls, sequence).is_some_and(|call| !call.estimated));
                call_sequences.sort_unstable();
                call_sequences.dedup();
                if !call_sequences.is_empty() {
                    let suspected_waste_ms = time_of(calls, &call_sequences).min(tool_wall_ms);
                    findings.push(Finding { detector, confidence, call_sequences, suspected_waste_ms });
                }
            }
        }
        findings.sort_by_key(|finding| {
            (Reverse(finding.suspected_waste_ms), finding.detector.code, finding.call_sequences[0])
        });
        findings.truncate(MAX_FINDINGS);
        findings
    }
}

impl std::fmt::Display for Selection {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.ids().join(", "))
    }
}
