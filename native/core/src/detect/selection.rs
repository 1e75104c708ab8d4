//! The sets that are chosen to run on a task.

use std::fmt;
use std::sync::Arc;

use super::{Catalog, DetectorEntry, DetectorKind, RuleEntry, SetEntry, Status};
use crate::model::names::SetId;

pub(super) const RECOMMENDED: &str = "recommended";

/// Some sets of a catalog, in order of name and version. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Selection(Arc<[Arc<SetEntry>]>);

/// Why some names make no selection.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}. This build has: {available}")]
pub struct SelectionError {
    problem: String,
    available: String,
}

/// A name of a removed set, and the set that was selected in its place.
#[derive(Debug, PartialEq, Eq)]
pub struct Replacement {
    pub removed: SetId,
    pub successor: SetId,
}

impl Catalog {
    /// The selection `recommended`.
    pub fn default_selection(&self) -> Selection {
        Selection::of(self.sets().iter().filter(|set| set.default).cloned().collect())
    }

    /// Each name is `recommended`, `core@2`, or `core` for its newest stable version, else its newest; or a comma list of these.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Selection, SelectionError> {
        let (selection, replacements) = self.select_stored(names)?;
        match replacements.first() {
            // Whoever pins a version wants its very findings, and can still choose again.
            Some(Replacement { removed, successor }) => {
                Err(self.refuse(format!("{removed} has been removed: use {successor}")))
            }
            None => Ok(selection),
        }
    }

    /// As [`Self::select`], for names that a user has stored. A removed set gives way to its successor.
    pub fn select_stored(
        &self,
        names: &[impl AsRef<str>],
    ) -> Result<(Selection, Vec<Replacement>), SelectionError> {
        let refuse = |problem| self.refuse(problem);
        let names = names.iter().flat_map(|list| list.as_ref().split(',')).map(str::trim);
        let mut chosen: Vec<Arc<SetEntry>> = Vec::new();
        let mut replacements = Vec::new();
        for name in names.filter(|name| !name.is_empty()) {
            if name == RECOMMENDED {
                chosen.extend_from_slice(self.default_selection().sets());
                continue;
            }
            let mut removed = self.sets().iter().flat_map(|set| set.replaces.iter().map(move |id| (id, set)));
            if let Some((id, set)) = removed.find(|(id, _)| **id == name) {
                replacements.push(Replacement { removed: id.clone(), successor: set.id.clone() });
                chosen.push(Arc::clone(set));
                continue;
            }
            let versions = self.sets().iter().filter(|set| set.id == name || set.name() == name);
            let best = versions.max_by_key(|set| (set.status == Status::Stable, set.version));
            chosen.push(Arc::clone(best.ok_or_else(|| refuse(format!("Unknown detector set {name:.80?}")))?));
        }
        chosen.sort_by(|a, b| a.id.cmp(&b.id));
        chosen.dedup_by(|a, b| a.id == b.id);
        let selection = Selection::of(chosen);
        if let Some(pair) = selection.0.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
            return Err(refuse(format!(
                "{} and {} are versions of one set: choose one",
                pair[0].id, pair[1].id
            )));
        }
        if selection.0.is_empty() {
            return Err(refuse("No detector set is named".to_owned()));
        }
        Ok((selection, replacements))
    }

    fn refuse(&self, problem: String) -> SelectionError {
        SelectionError { problem, available: self.everything().to_string() }
    }
}

impl Selection {
    pub(super) fn of(mut sets: Vec<Arc<SetEntry>>) -> Self {
        // The linker's order varies from build to build.
        sets.sort_by(|a, b| (a.name(), a.version).cmp(&(b.name(), b.version)));
        Self(sets.into())
    }

    /// This selection with these sets too. Each takes the place of any earlier version of itself in the list.
    pub fn with<'a>(&self, added: impl IntoIterator<Item = &'a Arc<SetEntry>>) -> Self {
        let mut sets = self.0.to_vec();
        for set in added {
            sets.retain(|other| other.name() != set.name());
            sets.push(Arc::clone(set));
        }
        Self::of(sets)
    }

    pub fn sets(&self) -> &[Arc<SetEntry>] {
        &self.0
    }

    pub fn ids(&self) -> Vec<SetId> {
        self.0.iter().map(|set| set.id.clone()).collect()
    }

    pub fn detectors(&self) -> impl DoubleEndedIterator<Item = &DetectorEntry> {
        self.0.iter().flat_map(|set| &set.detectors)
    }

    /// The rules that a model may be given. A detector of overheads has none.
    pub fn rules(&self) -> impl Iterator<Item = &RuleEntry> {
        self.detectors()
            .filter(|detector| detector.kind == DetectorKind::Finding)
            .map(|detector| &detector.rule)
    }

    pub fn detector(&self, code: &str) -> Option<&DetectorEntry> {
        self.detectors().find(|detector| detector.code == code)
    }

    pub fn rule(&self, id: &str) -> Option<&RuleEntry> {
        self.rules().find(|rule| rule.id == id)
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(|set| set.id.as_str()).collect::<Vec<_>>().join(", "))
    }
}
