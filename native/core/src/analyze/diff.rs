//! What one selection of detector sets finds that another doesn't, on the same tasks.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::detect::{Selection, detect};
use crate::model::interval::Union;
use crate::model::names::{Code, SetId};
use crate::model::time::Ms;
use crate::model::trace::Finding;
use crate::record::Timeline;

/// Some findings, and their time.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub finding_count: u64,
    pub suspected_waste_ms: Ms,
}

/// A finding is gained or lost unless the other side has one of the same code, confidence and calls.
/// Time is gained or lost when only one side flags it.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Change {
    pub from: Found,
    pub to: Found,
    pub gained: Found,
    pub lost: Found,
}

/// The changes over any number of tasks, in all and by code.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub from_sets: Vec<SetId>,
    pub to_sets: Vec<SetId>,
    pub task_count: u64,
    pub total: Change,
    pub codes: BTreeMap<Code, Change>,
    #[serde(skip)]
    selections: [Selection; 2],
}

impl Diff {
    pub fn new(from: Selection, to: Selection) -> Self {
        Self {
            from_sets: from.ids(),
            to_sets: to.ids(),
            task_count: 0,
            total: Change::default(),
            codes: BTreeMap::new(),
            selections: [from, to],
        }
    }

    /// Runs both selections on one task.
    pub fn add(&mut self, timeline: &Timeline) {
        let [from, to] = self.selections.each_ref().map(|selection| detect(timeline, selection).findings);
        let sides = |code| [&from, &to].map(|findings| Side::new(timeline, findings, code));
        self.task_count += 1;
        self.total.add(sides(None));
        for code in from.iter().chain(&to).map(|finding| &finding.code).collect::<BTreeSet<_>>() {
            self.codes.entry(code.clone()).or_default().add(sides(Some(code)));
        }
    }
}

#[derive(Default)]
struct Side<'a> {
    findings: Vec<&'a Finding>,
    time: Union,
}

impl<'a> Side<'a> {
    fn new(timeline: &Timeline, findings: &'a [Finding], code: Option<&Code>) -> Self {
        let findings: Vec<_> =
            findings.iter().filter(|it| code.is_none_or(|code| *code == it.code)).collect();
        let sequences = findings.iter().flat_map(|finding| &finding.call_sequences);
        let time = sequences.filter_map(|&sequence| Some(timeline.call(sequence)?.interval())).collect();
        Self { findings, time }
    }
}

impl Found {
    fn add_beyond(&mut self, side: &Side<'_>, other: &Side<'_>) {
        self.finding_count +=
            side.findings.iter().filter(|finding| !other.findings.contains(finding)).count() as u64;
        self.suspected_waste_ms += side.time.length_outside(&other.time);
    }
}

impl Change {
    fn add(&mut self, [from, to]: [Side<'_>; 2]) {
        self.from.add_beyond(&from, &Side::default());
        self.to.add_beyond(&to, &Side::default());
        self.gained.add_beyond(&to, &from);
        self.lost.add_beyond(&from, &to);
    }
}
