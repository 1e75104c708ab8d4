//! What one selection of detector sets finds that another doesn't, on the same tasks.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use crate::detect::{AvoidableTime, Detection, Selection, detect};
use crate::model::interval::Union;
use crate::model::names::{Code, SetId};
use crate::model::time::Ms;
use crate::model::trace::Finding;
use crate::model::vocabulary::Confidence;
use crate::record::Timeline;

/// Some findings, and their time.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub finding_count: u64,
    /// The tools' share.
    pub suspected_waste_ms: Ms,
    #[serde(skip_serializing_if = "is_zero")]
    pub model_waste_ms: Ms,
}

/// How the findings differ. Each is the same on both sides, or else it is one of gained, lost and changed.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Change {
    pub from: Found,
    pub to: Found,
    pub gained: Found,
    pub lost: Found,
    pub changed: Changed,
}

/// The findings that share their code and a call with one of the other side, but differ from it in their
/// calls, confidence or time.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    /// How many there are now.
    pub finding_count: u64,
    /// Their time in tools and in the model together, as it was and as it is.
    pub from_ms: Ms,
    pub to_ms: Ms,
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
        let [from, to] = self.selections.each_ref().map(|selection| detect(timeline, selection));
        let sides = |code| [&from, &to].map(|detection| Side::new(timeline, detection, code));
        self.task_count += 1;
        self.total.add(sides(None));
        for code in from.time_by_code.keys().chain(to.time_by_code.keys()).collect::<BTreeSet<_>>() {
            self.codes.entry(code.clone()).or_default().add(sides(Some(code)));
        }
    }
}

/// What one selection found in one task, under one code or under all.
struct Side<'a> {
    timeline: &'a Timeline,
    findings: Vec<&'a Finding>,
    tool_time: Union,
    /// By turn.
    model_time: BTreeMap<u64, Ms>,
}

impl<'a> Side<'a> {
    fn new(timeline: &'a Timeline, detection: &'a Detection, code: Option<&Code>) -> Self {
        let findings =
            detection.findings.iter().filter(|it| code.is_none_or(|code| *code == it.code)).collect();
        let time = code.map_or(Some(&detection.time), |code| detection.time_by_code.get(code));
        let time: AvoidableTime = time.cloned().unwrap_or_default();
        Self { timeline, findings, tool_time: time.tool_time(), model_time: time.model_time }
    }

    /// Some of its findings, with any overlap between them counted once.
    fn part(&self, findings: &[&Finding]) -> Found {
        let calls =
            findings.iter().flat_map(|it| &it.call_sequences).filter_map(|&it| self.timeline.call(it));
        let named: Union = calls.map(|call| call.interval()).collect();
        let turns: BTreeSet<_> = findings.iter().flat_map(|it| &it.turn_sequences).collect();
        let model_ms: Ms = turns.into_iter().filter_map(|turn| self.model_time.get(turn)).sum();
        Found {
            finding_count: findings.len() as u64,
            suspected_waste_ms: named.length() - named.length_outside(&self.tool_time),
            // Another finding may charge the same turn more than these do.
            model_waste_ms: model_ms.min(findings.iter().filter_map(|it| it.model_waste_ms).sum()),
        }
    }

    /// Its findings that the other side has in another form, and those that it doesn't have at all.
    fn changed_and_own(&self, other: &Self) -> [Found; 2] {
        let flagged: HashSet<_> = other
            .findings
            .iter()
            .flat_map(|it| it.call_sequences.iter().map(|call| (&it.code, call)))
            .collect();
        let verdicts: HashSet<_> = other.findings.iter().copied().map(verdict).collect();
        let is_kept = |it| verdicts.contains(&verdict(it));
        let (changed, own): (Vec<&Finding>, Vec<_>) =
            (self.findings.iter().copied().filter(|&it| !is_kept(it)))
                .partition(|it| it.call_sequences.iter().any(|call| flagged.contains(&(&it.code, call))));
        [self.part(&changed), self.part(&own)]
    }
}

/// Two findings that agree in all of this are the same one.
fn verdict(finding: &Finding) -> (&Code, Confidence, &[u64], Ms) {
    (&finding.code, finding.confidence, &finding.call_sequences, finding.avoidable_ms())
}

fn is_zero(ms: &Ms) -> bool {
    *ms == 0
}

impl Found {
    /// In tools and in the model together.
    pub fn avoidable_ms(self) -> Ms {
        self.suspected_waste_ms + self.model_waste_ms
    }

    fn add(&mut self, other: Self) {
        self.finding_count += other.finding_count;
        self.suspected_waste_ms += other.suspected_waste_ms;
        self.model_waste_ms += other.model_waste_ms;
    }
}

impl Change {
    fn add(&mut self, [from, to]: [Side<'_>; 2]) {
        self.from.add(from.part(&from.findings));
        self.to.add(to.part(&to.findings));
        let ([before, lost], [after, gained]) = (from.changed_and_own(&to), to.changed_and_own(&from));
        self.gained.add(gained);
        self.lost.add(lost);
        self.changed.finding_count += after.finding_count;
        self.changed.from_ms += before.avoidable_ms();
        self.changed.to_ms += after.avoidable_ms();
    }
}
