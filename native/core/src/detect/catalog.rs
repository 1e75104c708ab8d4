//! Every detector set that is known, and so the meaning of every code and rule id.

use std::sync::Arc;

use once_cell::sync::Lazy;

use super::{Clash, DetectorEntry, DetectorKind, Registration, Selection, SetEntry, clash};
use crate::model::names::SetId;

/// Sets that have been checked against each other. It is cheap to clone, and grows by [`Self::with_sets`].
#[derive(Clone, Debug, Default)]
pub struct Catalog(Selection);

impl Catalog {
    /// The sets that registered themselves with `inventory`.
    pub fn linked() -> Result<&'static Self, &'static Clash> {
        static LINKED: Lazy<Result<Catalog, Clash>> =
            Lazy::new(|| Catalog::new(&inventory::iter::<Registration>().copied().collect::<Vec<_>>()));
        LINKED.as_ref()
    }

    pub fn new(registrations: &[Registration]) -> Result<Self, Clash> {
        let (mut sets, mut members, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        let mut in_full = Vec::new();
        for &registration in registrations {
            match registration {
                Registration::Set(set) => sets.push(set),
                Registration::Member(set, detector) => members.push((set, (detector, DetectorKind::Finding))),
                Registration::OverheadMember(set, detector) => {
                    members.push((set, (detector, DetectorKind::Overhead)))
                }
                Registration::Replaces(set, version) => replaced.push((set, version)),
                Registration::ChargedInFull(set) => in_full.push(set),
            }
        }
        // The detectors of a set that forgot to register would otherwise vanish without a word.
        if let Some((owner, (detector, _))) =
            members.iter().find(|(owner, _)| !sets.iter().any(|set| set.is(owner)))
        {
            return Err(Clash::SetMissing(detector.code.into(), owner.to_string()));
        }
        let entries = sets.iter().map(|set| {
            let own = members.iter().filter(|(owner, _)| owner.is(set)).map(|&(_, detector)| detector);
            let entry = SetEntry::of_plugin(set, &own.collect::<Vec<_>>())?;
            let versions = replaced.iter().filter(|(owner, _)| owner.is(set));
            let ids = versions.map(|(_, version)| format!("{}@{version}", set.name));
            let replaces = ids.map(|id| SetId::parse(&id).ok_or(Clash::BadName(id)));
            let is_charged_in_full = in_full.iter().any(|other| other.is(set));
            Ok(SetEntry { replaces: replaces.collect::<Result<_, _>>()?, is_charged_in_full, ..entry })
        });
        Self::default().with_sets(entries.collect::<Result<Vec<_>, _>>()?)
    }

    /// This catalog with more sets in it, unless they clash.
    pub fn with_sets(&self, added: impl IntoIterator<Item = SetEntry>) -> Result<Self, Clash> {
        let mut sets = self.sets().to_vec();
        for mut set in added {
            set.detectors.sort_by(|a, b| a.code.cmp(&b.code));
            sets.push(Arc::new(set));
        }
        let everything = Selection::of(sets);
        clash::check(everything.sets())?;
        Ok(Self(everything))
    }

    /// In order of name, then version.
    pub fn sets(&self) -> &[Arc<SetEntry>] {
        self.0.sets()
    }

    /// The sets that are not compiled in.
    pub fn hosted(&self) -> impl Iterator<Item = &Arc<SetEntry>> {
        self.sets().iter().filter(|set| set.host.is_some())
    }

    /// Every set, for reading traces. It may hold two versions of one set, so it is not for running.
    pub fn everything(&self) -> &Selection {
        &self.0
    }

    /// Whether a trace that was recorded under this set keeps its findings.
    pub fn knows(&self, id: &SetId) -> bool {
        self.sets().iter().any(|set| set.id == *id || set.replaces.contains(id))
    }

    /// The newest detector with this code.
    pub fn detector(&self, code: &str) -> Option<&DetectorEntry> {
        self.0.detectors().rfind(|detector| detector.code == code)
    }
}
