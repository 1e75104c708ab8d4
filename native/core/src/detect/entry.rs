//! What the catalog holds of a set. A plugin's declarations are static, but these can be made at run time.

use std::borrow::Cow;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{Clash, Detector, DetectorSet, Flag, Host, Rule, Status, TaskFacts};
use crate::model::names::{Code, RuleId, SetId};
use crate::model::vocabulary::Confidence;

type Text = Cow<'static, str>;

/// A detector's function. It gives its flags for a task, or says what went wrong.
pub type Check = Arc<dyn Fn(&TaskFacts<'_>) -> Result<Vec<Flag>, String> + Send + Sync>;

/// A [`DetectorSet`] in the catalog, with its detectors.
#[derive(Clone, Debug)]
pub struct SetEntry {
    pub id: SetId,
    pub version: u32,
    pub status: Status,
    pub default: bool,
    /// The removed versions that it stands in for, in stored configs and traces.
    pub replaces: Vec<SetId>,
    /// Its findings may overlap each other and those of any other set.
    pub is_charged_in_full: bool,
    pub summary: Text,
    /// In order of code, once the set is in a catalog.
    pub detectors: Vec<DetectorEntry>,
    /// What runs the detectors, unless they are compiled in.
    pub host: Option<Arc<dyn Host>>,
}

crate::vocabulary! {
    /// What a detector's flags become.
    DetectorKind {
        /// Findings: time that the agent could have avoided.
        Finding = "finding",
        /// Overheads: what the provider or the user's set-up cost.
        Overhead = "overhead",
    }
}

/// A [`Detector`] in the catalog.
#[derive(Clone)]
pub struct DetectorEntry {
    pub code: Code,
    pub kind: DetectorKind,
    pub title: Text,
    pub confidences: Vec<Confidence>,
    pub rule: RuleEntry,
    pub finds: Text,
    pub why: Text,
    pub example: Text,
    pub quiet_on: Text,
    /// Absent in a set that has a [`Host`].
    pub check: Option<Check>,
}

/// A [`Rule`] in the catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleEntry {
    pub id: RuleId,
    pub text: Text,
    pub baseline: Option<u8>,
}

impl SetEntry {
    pub fn of_plugin(
        set: &DetectorSet,
        detectors: &[(&'static Detector, DetectorKind)],
    ) -> Result<Self, Clash> {
        let detectors = detectors.iter().copied().map(DetectorEntry::of_plugin);
        Ok(Self {
            id: SetId::parse(&set.to_string()).ok_or_else(|| Clash::BadName(set.name.into()))?,
            version: set.version,
            status: set.status,
            default: set.default,
            replaces: Vec::new(),
            is_charged_in_full: false,
            summary: set.summary.into(),
            detectors: detectors.collect::<Result<_, _>>()?,
            host: None,
        })
    }

    pub fn name(&self) -> &str {
        self.id.name()
    }

    /// For each detector, in order: its flags for the task, or what went wrong.
    pub(super) fn check(&self, task: &TaskFacts<'_>) -> Vec<Result<Vec<Flag>, String>> {
        let run = |detector: &DetectorEntry| detector.check.as_ref().ok_or("it has no function")?(task);
        match &self.host {
            Some(host) => host.check(&self.detectors, task),
            None => self.detectors.iter().map(run).collect(),
        }
    }
}

impl DetectorEntry {
    fn of_plugin((detector, kind): (&'static Detector, DetectorKind)) -> Result<Self, Clash> {
        let &Rule { id, text, baseline } = detector.rule;
        let check = move |task: &TaskFacts<'_>| {
            catch_unwind(AssertUnwindSafe(|| (detector.check)(task))).map_err(|_| "it panicked".to_owned())
        };
        Ok(Self {
            code: Code::parse(detector.code).ok_or_else(|| Clash::BadName(detector.code.into()))?,
            kind,
            title: detector.title.into(),
            confidences: detector.confidences.to_vec(),
            rule: RuleEntry {
                id: RuleId::parse(id).ok_or_else(|| Clash::BadName(id.into()))?,
                text: text.into(),
                baseline,
            },
            finds: detector.finds.into(),
            why: detector.why.into(),
            example: detector.example.into(),
            quiet_on: detector.quiet_on.into(),
            check: Some(Arc::new(check)),
        })
    }
}

impl fmt::Debug for DetectorEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.code)
    }
}
