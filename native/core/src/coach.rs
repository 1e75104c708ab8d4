//! Chooses the few fixed rules that Coach Mode gives the model. Nothing measured enters their text.

use compact_str::CompactString;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::analyze::{Analysis, FindingGroup};
use crate::model::time::Ms;
use crate::model::trace::{Id, MAX_RULE_IDS};
use crate::model::vocabulary::{Arm, Confidence, vocabulary};
use crate::registry::{Registry, Rule, Selection};

const HEADING: &str = "Tool economy:";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
            && group.total_waste_ms >= self.min_total_duration_ms
    }
}

vocabulary! {
    /// Why a rule is in the guidance.
    Origin { Observed = "observed", Baseline = "baseline" }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChosenRule {
    pub id: &'static str,
    pub text: &'static str,
    pub source: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Guidance {
    /// Empty when no rule is chosen.
    pub text: String,
    pub policy_version: CompactString,
    pub rules: Vec<ChosenRule>,
}

/// What a trace records of the guidance that its task ran under.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub version: CompactString,
    pub rule_ids: Vec<&'static str>,
}

impl Policy {
    /// Reads back a [`Guidance`] that a harness was given, as JSON. Its rules must be in this build.
    pub fn of_guidance(json: &str, registry: &'static Registry) -> Option<Self> {
        let (guidance, known) = (serde_json::from_str::<Value>(json).ok()?, registry.everything());
        let version = guidance["policyVersion"].as_str().filter(|text| is_policy_version(text))?.into();
        let rules = guidance["rules"].as_array().filter(|rules| rules.len() <= MAX_RULE_IDS)?;
        let rule_ids = rules.iter().map(|rule| Some(known.rule(rule["id"].as_str()?)?.id));
        Some(Self { version, rule_ids: rule_ids.collect::<Option<_>>()? })
    }
}

impl Guidance {
    pub fn build(analysis: &Analysis, selection: &Selection, thresholds: &Thresholds) -> Self {
        let promoted = analysis.findings().into_iter().filter(|group| thresholds.promotes(group));
        let observed = promoted.filter_map(|group| selection.detector(group.detector.code));
        let mut baseline: Vec<&Rule> = selection.detectors().map(|detector| detector.rule).collect();
        baseline.retain(|rule| thresholds.include_baseline_guidance && rule.baseline.is_some());
        baseline.sort_by_key(|rule| (rule.baseline, rule.id));
        let candidates = observed
            .map(|detector| (detector.rule, Origin::Observed))
            .chain(baseline.into_iter().map(|rule| (rule, Origin::Baseline)));

        let mut text = HEADING.to_owned();
        let mut rules: Vec<ChosenRule> = Vec::new();
        for (rule, source) in candidates {
            let longer = with_line(text.clone(), rule.text);
            if (rules.len() as u64) < thresholds.max_prompt_rules
                && longer.encode_utf16().count() as u64 <= thresholds.max_prompt_chars
                && rules.iter().all(|chosen| chosen.id != rule.id)
            {
                text = longer;
                rules.push(ChosenRule { id: rule.id, text: rule.text, source });
            }
        }
        Self::of(rules)
    }

    /// The same rules in the order of `ids`, if those are just these rules.
    pub fn reordered_as(&self, ids: &[&str]) -> Option<Self> {
        let rules = ids.iter().map(|&id| self.rules.iter().find(|rule| rule.id == id).cloned());
        let rules: Vec<_> = rules.collect::<Option<_>>()?;
        let has_all = rules.len() == self.rules.len() && self.rules.iter().all(|rule| ids.contains(&rule.id));
        has_all.then(|| Self::of(rules))
    }

    fn of(rules: Vec<ChosenRule>) -> Self {
        let lines = rules.iter().map(|rule| rule.text);
        let text = if rules.is_empty() { String::new() } else { lines.fold(HEADING.to_owned(), with_line) };
        Self { text, policy_version: policy_version(&rules), rules }
    }

    pub fn has_rule(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id)
    }

    /// Whether this is worth the cost of changing a running session's prompt: a mere change of order is not.
    pub fn supersedes(&self, current: &Self) -> bool {
        self.rules.iter().any(|rule| rule.source == Origin::Observed && !current.has_rule(rule.id))
    }

    pub fn policy(&self) -> Option<Policy> {
        let rule_ids: Vec<_> = self.rules.iter().map(|rule| rule.id).collect();
        (!rule_ids.is_empty()).then(|| Policy { version: self.policy_version.clone(), rule_ids })
    }
}

fn with_line(text: String, rule: &str) -> String {
    text + "\n- " + rule
}

fn policy_version(rules: &[ChosenRule]) -> CompactString {
    let lines: Vec<_> = rules.iter().map(|rule| format!("{}\0{}", rule.id, rule.text)).collect();
    const_hex::encode(&Sha256::digest(lines.join("\n"))[..6]).into()
}

pub fn is_policy_version(text: &str) -> bool {
    (6..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Draws a coach session's side by its id, so that a resumed session stays on it. No holdout, no draw.
pub fn draw_arm(session_id: &Id, holdout_percent: u64) -> Option<Arm> {
    let hash = Sha256::digest(session_id.as_str());
    let draw = u64::from(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])) % 100;
    (holdout_percent > 0).then_some(if draw < holdout_percent { Arm::Holdout } else { Arm::Coach })
}
