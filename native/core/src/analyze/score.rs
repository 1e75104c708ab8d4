//! How well a selection's findings agree with someone's verdicts on the same calls.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Serialize, Serializer};

use crate::model::names::Code;
use crate::model::trace::Finding;

/// Someone's verdict on one call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub call_id: String,
    pub avoidable: bool,
    /// With a code, it speaks only of that code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// With a session, it speaks only of that session's call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Calls, by whether they were flagged and how they were labelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase", remote = "Self")]
pub struct Tally {
    pub true_positives: u64,
    pub false_positives: u64,
    pub false_negatives: u64,
    /// Flagged, with no label that speaks of it.
    pub unlabelled: u64,
}

/// A call that was flagged against its label, or missed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Disagreement {
    /// With the session that the call was found in.
    #[serde(flatten)]
    pub label: Label,
    /// The codes that flagged it, of those that the label speaks of.
    pub flagged_by: Vec<Code>,
    pub command: String,
}

/// A call as its log has it.
pub struct LoggedCall<'a> {
    pub sequence: u64,
    pub id: Option<&'a str>,
    pub command: &'a str,
}

/// The agreement over any number of tasks, in all and by code.
#[derive(Default)]
pub struct Score {
    pub task_count: u64,
    pub total: Tally,
    pub codes: BTreeMap<Code, Tally>,
    pub disagreements: Vec<Disagreement>,
    labels: Vec<Label>,
    /// For each label, how many calls it has matched.
    match_counts: Vec<u64>,
    places_by_call_id: HashMap<String, Vec<usize>>,
}

impl Tally {
    pub fn precision(&self) -> Option<f64> {
        self.share_of_hits(self.false_positives)
    }

    pub fn recall(&self) -> Option<f64> {
        self.share_of_hits(self.false_negatives)
    }

    fn share_of_hits(&self, misses: u64) -> Option<f64> {
        let all = self.true_positives + misses;
        (all > 0).then(|| self.true_positives as f64 / all as f64)
    }

    fn count(&mut self, is_flagged: bool, avoidable: Option<bool>) {
        match (is_flagged, avoidable) {
            (true, Some(true)) => self.true_positives += 1,
            (true, Some(false)) => self.false_positives += 1,
            (true, None) => self.unlabelled += 1,
            (false, Some(true)) => self.false_negatives += 1,
            (false, _) => {}
        }
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct WithShares {
            #[serde(flatten, with = "Tally")]
            counts: Tally,
            #[serde(skip_serializing_if = "Option::is_none")]
            precision: Option<f64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            recall: Option<f64>,
        }
        WithShares { counts: *self, precision: self.precision(), recall: self.recall() }.serialize(serializer)
    }
}

impl Score {
    pub fn new(labels: Vec<Label>) -> Self {
        let mut places_by_call_id = HashMap::<_, Vec<_>>::default();
        for (place, label) in labels.iter().enumerate() {
            places_by_call_id.entry(label.call_id.clone()).or_default().push(place);
        }
        Self { match_counts: vec![0; labels.len()], labels, places_by_call_id, ..Self::default() }
    }

    /// Takes one task's findings, and all of its calls.
    pub fn add<'a>(
        &mut self,
        session_id: &str,
        findings: &[Finding],
        calls: impl IntoIterator<Item = LoggedCall<'a>>,
    ) {
        self.task_count += 1;
        let mut codes_by_call = HashMap::<_, BTreeSet<_>>::default();
        for finding in findings {
            for &sequence in &finding.call_sequences {
                codes_by_call.entry(sequence).or_default().insert(&finding.code);
            }
        }
        for call in calls {
            self.add_call(session_id, &call, codes_by_call.remove(&call.sequence).unwrap_or_default());
        }
    }

    fn add_call(&mut self, session_id: &str, call: &LoggedCall<'_>, flagged: BTreeSet<&Code>) {
        // One verdict for each code, and one for the rest. A label that names the session outranks one that doesn't.
        let mut verdicts: BTreeMap<Option<&Code>, &Label> = BTreeMap::new();
        for &place in call.id.and_then(|id| self.places_by_call_id.get(id)).into_iter().flatten() {
            let label = &self.labels[place];
            if label.session_id.as_deref().is_none_or(|id| id == session_id) {
                self.match_counts[place] += 1;
                let verdict = verdicts.entry(label.code.as_ref()).or_insert(label);
                *verdict = if label.session_id.is_some() { label } else { verdict };
            }
        }
        let general = verdicts.get(&None).copied();
        for code in flagged.iter().copied().chain(verdicts.keys().copied().flatten()).collect::<BTreeSet<_>>()
        {
            let label = verdicts.get(&Some(code)).copied().or(general);
            let tally = self.codes.entry(code.clone()).or_default();
            tally.count(flagged.contains(code), label.map(|label| label.avoidable));
        }

        // In the total each label counts once, however many codes flag its call.
        let mut is_judged = false;
        for (&code, &label) in &verdicts {
            let speaks_of =
                |other: &&&Code| code.map_or(!verdicts.contains_key(&Some(**other)), |it| it == **other);
            let flagged_by: Vec<_> = flagged.iter().filter(speaks_of).map(|&code| code.clone()).collect();
            let is_flagged = !flagged_by.is_empty();
            let is_said_already = || verdicts.values().any(|other| other.code.is_some() && other.avoidable);
            if code.is_none() && !is_flagged && is_said_already() {
                continue;
            }
            is_judged |= is_flagged;
            self.total.count(is_flagged, Some(label.avoidable));
            if is_flagged != label.avoidable {
                let label = Label { session_id: Some(session_id.to_owned()), ..label.clone() };
                self.disagreements.push(Disagreement { label, flagged_by, command: call.command.to_owned() });
            }
        }
        if !is_judged {
            self.total.count(!flagged.is_empty(), None);
        }
    }

    pub fn label_count(&self) -> u64 {
        self.labels.len() as u64
    }

    /// The labels that matched no call, in the order of their file.
    pub fn unmatched(&self) -> Vec<&Label> {
        self.matching(|count| count == 0)
    }

    /// The labels that matched several calls, since some providers give the same ids again.
    pub fn ambiguous(&self) -> Vec<&Label> {
        self.matching(|count| count > 1)
    }

    fn matching(&self, is_wanted: fn(u64) -> bool) -> Vec<&Label> {
        let counted = self.labels.iter().zip(&self.match_counts);
        counted.filter(|&(_, &count)| is_wanted(count)).map(|(label, _)| label).collect()
    }
}
