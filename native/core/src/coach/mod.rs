//! Chooses the few fixed rules that Coach Mode gives the model. Nothing measured enters their text.

mod progress;

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::analyze::{Analysis, FindingGroup};
use crate::detect::{Catalog, RuleEntry, Selection};
use crate::model::names::{Id, PolicyVersion, RuleId};
use crate::model::time::Ms;
use crate::model::trace::{MAX_RULE_IDS, Policy};
use crate::model::vocabulary::{Arm, Confidence, vocabulary};
pub use progress::{RuleProgress, progress};

const HEADING: &str = "Tool economy:";

/// How much evidence promotes a rule, and how much room the guidance has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Thresholds {
    pub min_tasks: u64,
    pub min_total_duration_ms: Ms,
    pub max_prompt_chars: u64,
    pub max_prompt_rules: u64,
    pub include_baseline_guidance: bool,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            min_tasks: 3,
            min_total_duration_ms: 30_000,
            max_prompt_chars: 500,
            max_prompt_rules: 3,
            include_baseline_guidance: true,
        }
    }
}

impl Thresholds {
    pub fn promotes(&self, group: &FindingGroup) -> bool {
        group.confidence == Confidence::High
            && group.task_count >= self.min_tasks
            && group.avoidable_ms() >= self.min_total_duration_ms
    }
}

vocabulary! {
    /// Why a rule is in the guidance.
    Origin { Observed = "observed", Baseline = "baseline" }
}

/// A rule that is in the guidance.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ChosenRule {
    pub id: RuleId,
    pub text: String,
    pub source: Origin,
}

/// The lines that Coach Mode adds to the system prompt.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Guidance {
    /// Empty when no rule is chosen.
    pub text: String,
    pub policy_version: PolicyVersion,
    pub rules: Vec<ChosenRule>,
}

/// Reads back a [`Guidance`] that a harness was given, as JSON. Its rules must be in the catalog.
pub fn policy_of(guidance: &Value, catalog: &Catalog) -> Option<Policy> {
    let version = PolicyVersion::parse(guidance["policyVersion"].as_str()?)?;
    let rules = guidance["rules"].as_array().filter(|rules| rules.len() <= MAX_RULE_IDS)?;
    let rule_ids = rules.iter().map(|rule| Some(catalog.everything().rule(rule["id"].as_str()?)?.id.clone()));
    Some(Policy { version, rule_ids: rule_ids.collect::<Option<_>>()? })
}

impl Guidance {
    pub fn build(analysis: &Analysis, selection: &Selection, thresholds: &Thresholds) -> Self {
        let evidence = analysis.evidence(selection);
        let promoted = evidence.iter().filter(|group| thresholds.promotes(group));
        let observed = promoted.filter_map(|group| selection.detector(&group.code));
        let mut baseline: Vec<&RuleEntry> = selection.rules().collect();
        baseline.retain(|rule| thresholds.include_baseline_guidance && rule.baseline.is_some());
        baseline.sort_by_key(|rule| (rule.baseline, &rule.id));
        let candidates = observed
            .map(|detector| (&detector.rule, Origin::Observed))
            .chain(baseline.into_iter().map(|rule| (rule, Origin::Baseline)));

        let mut text = HEADING.to_owned();
        let mut rules: Vec<ChosenRule> = Vec::new();
        for (rule, source) in candidates {
            let longer = with_line(text.clone(), &rule.text);
            if (rules.len() as u64) < thresholds.max_prompt_rules
                && longer.encode_utf16().count() as u64 <= thresholds.max_prompt_chars
                && rules.iter().all(|chosen| chosen.id != rule.id)
            {
                text = longer;
                rules.push(ChosenRule { id: rule.id.clone(), text: rule.text.to_string(), source });
            }
        }
        Self::of(rules)
    }

    /// The same rules in the order of `ids`, if those are just these rules.
    pub fn reordered_as(&self, ids: &[RuleId]) -> Option<Self> {
        let rules = ids.iter().map(|id| self.rules.iter().find(|rule| rule.id == *id).cloned());
        let rules: Vec<_> = rules.collect::<Option<_>>()?;
        let has_all = rules.len() == self.rules.len() && self.rules.iter().all(|rule| ids.contains(&rule.id));
        has_all.then(|| Self::of(rules))
    }

    /// The guidance of an earlier task, if the selection still has its rules.
    pub fn with_rules(&self, ids: &[RuleId], selection: &Selection) -> Option<Self> {
        let chosen = |id: &RuleId| {
            let rule = selection.rule(id)?;
            let usual = if rule.baseline.is_some() { Origin::Baseline } else { Origin::Observed };
            let source = self.rules.iter().find(|own| own.id == *id).map_or(usual, |own| own.source);
            Some(ChosenRule { id: id.clone(), text: rule.text.to_string(), source })
        };
        ids.iter().map(chosen).collect::<Option<_>>().map(Self::of)
    }

    /// The same, from a part of a prompt that holds its text.
    pub fn as_written(&self, prompt: &str, selection: &Selection) -> Option<Self> {
        let id_of = |text| selection.rules().find(|rule| rule.text == text).map(|rule| rule.id.clone());
        let ids: Option<Vec<_>> =
            prompt.lines().filter_map(|line| line.strip_prefix("- ")).map(id_of).collect();
        self.with_rules(&ids?, selection)
    }

    fn of(rules: Vec<ChosenRule>) -> Self {
        let lines = rules.iter().map(|rule| rule.text.as_str());
        let text = if rules.is_empty() { String::new() } else { lines.fold(HEADING.to_owned(), with_line) };
        Self { text, policy_version: policy_version(&rules), rules }
    }

    pub fn has_rule(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id)
    }

    /// Whether this is worth the cost of changing a running session's prompt: a mere change of order is not.
    pub fn supersedes(&self, current: &Self) -> bool {
        self.rules.iter().any(|rule| rule.source == Origin::Observed && !current.has_rule(&rule.id))
    }

    pub fn policy(&self) -> Option<Policy> {
        let rule_ids: Vec<_> = self.rules.iter().map(|rule| rule.id.clone()).collect();
        (!rule_ids.is_empty()).then(|| Policy { version: self.policy_version.clone(), rule_ids })
    }
}

fn with_line(text: String, rule: &str) -> String {
    text + "\n- " + rule
}

fn policy_version(rules: &[ChosenRule]) -> PolicyVersion {
    let lines: Vec<_> = rules.iter().map(|rule| format!("{}\0{}", rule.id, rule.text)).collect();
    PolicyVersion::parse(&const_hex::encode(&Sha256::digest(lines.join("\n"))[..6]))
        .expect("it is 12 hex digits")
}

/// Draws a coach session's side by its id, so that a resumed session stays on it. No holdout, no draw.
pub fn draw_arm(session_id: &Id, holdout_percent: u64) -> Option<Arm> {
    let hash = Sha256::digest(session_id.as_str());
    let draw = u64::from(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])) % 100;
    (holdout_percent > 0).then_some(if draw < holdout_percent { Arm::Holdout } else { Arm::Coach })
}
