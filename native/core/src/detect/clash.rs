//! What may not stand together in one catalog. A trace names only a code, so a code must have one meaning.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::selection::RECOMMENDED;
use super::{DetectorEntry, SetEntry};
use crate::model::names::{Code, RuleId, SetId};

/// Why a set was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Clash {
    #[error("two detector sets are both called {0}")]
    SetTwice(SetId),
    #[error("{0} has been replaced by {1}, and stored traces name it, so no set can be called that")]
    Replaced(SetId, SetId),
    #[error("{0} and {1} are versions of one set, so only one can be a default")]
    TwoDefaults(SetId, SetId),
    #[error("the code {0} is in {1}, a set that is not registered")]
    SetMissing(String, String),
    #[error("the code {0} occurs twice in {1}")]
    CodeTwice(Code, SetId),
    #[error("the code {0} maps to two rules, {1} and {2}")]
    CodeWithTwoRules(Code, RuleId, RuleId),
    #[error("the rule {0} has two texts, or two places in the baseline")]
    RuleWithTwoTexts(RuleId),
    #[error("the code {0} is in two differently named sets, {1} and {2}")]
    CodeInTwoSets(Code, String, String),
    #[error("{0} is not a valid name: use small letters, digits and hyphens, and dots within a code")]
    BadName(String),
    #[error("the rule {0} must be one line of text")]
    RuleNotOneLine(RuleId),
    #[error("{RECOMMENDED} is the name of a selection, so no set can have it")]
    ReservedName,
}

/// The sets are in order of name and version, and their detectors in order of code.
pub(super) fn check(sets: &[Arc<SetEntry>]) -> Result<(), Clash> {
    if let Some(pair) = sets.windows(2).find(|pair| pair[0].id == pair[1].id) {
        return Err(Clash::SetTwice(pair[0].id.clone()));
    }
    let defaults: Vec<_> = sets.iter().filter(|set| set.default).collect();
    if let Some(pair) = defaults.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
        return Err(Clash::TwoDefaults(pair[0].id.clone(), pair[1].id.clone()));
    }
    let (mut owners, mut rules) = (BTreeMap::new(), BTreeMap::new());
    for set in sets {
        if set.name() == RECOMMENDED {
            return Err(Clash::ReservedName);
        }
        if let Some(successor) = sets.iter().find(|other| other.replaces.contains(&set.id)) {
            return Err(Clash::Replaced(set.id.clone(), successor.id.clone()));
        }
        if let Some(pair) = set.detectors.windows(2).find(|pair| pair[0].code == pair[1].code) {
            return Err(Clash::CodeTwice(pair[0].code.clone(), set.id.clone()));
        }
        for DetectorEntry { code, rule, .. } in &set.detectors {
            let (first_set, first_rule) = *owners.entry(code).or_insert((set.name(), &rule.id));
            if rule.text.is_empty() || rule.text.contains(char::is_control) {
                return Err(Clash::RuleNotOneLine(rule.id.clone()));
            } else if first_set != set.name() {
                return Err(Clash::CodeInTwoSets(code.clone(), first_set.into(), set.name().into()));
            } else if *first_rule != rule.id {
                return Err(Clash::CodeWithTwoRules(code.clone(), first_rule.clone(), rule.id.clone()));
            } else if *rules.entry(&rule.id).or_insert(rule) != rule {
                return Err(Clash::RuleWithTwoTexts(rule.id.clone()));
            }
        }
    }
    Ok(())
}
