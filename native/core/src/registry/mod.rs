//! The detector sets linked into this build, checked against each other.

mod facts;
mod plugin;
mod selection;

use std::collections::BTreeMap;

pub use facts::{CallFacts, TaskFacts};
use once_cell::sync::Lazy;
pub use plugin::{Detector, DetectorSet, Flag, Registration, Rule, Status};
pub use selection::{Selection, SelectionError};

/// A set with its detectors, by code.
#[derive(Debug)]
pub struct LoadedSet {
    pub set: &'static DetectorSet,
    /// `name@version`.
    pub id: String,
    pub detectors: Vec<&'static Detector>,
}

#[derive(Debug)]
pub struct Registry {
    sets: Vec<LoadedSet>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Clash {
    #[error("two detector sets are both called {0}")]
    SetTwice(String),
    #[error("{0} and {1} are versions of one set, so only one can be a default")]
    TwoDefaults(String, String),
    #[error("the code {0} is in {1}, a set that is not registered")]
    SetMissing(&'static str, String),
    #[error("the code {0} occurs twice in {1}")]
    CodeTwice(&'static str, String),
    #[error("the code {0} maps to two rules, {1} and {2}")]
    CodeWithTwoRules(&'static str, &'static str, &'static str),
    #[error("the rule {0} has two texts, or two places in the baseline")]
    RuleWithTwoTexts(&'static str),
    #[error("the code {0} is in two differently named sets, {1} and {2}")]
    CodeInTwoSets(&'static str, &'static str, &'static str),
    #[error("{0} is not a valid name: use small letters, digits and hyphens, and dots within a code")]
    BadName(&'static str),
    #[error("the rule {0} must be one line of text")]
    RuleNotOneLine(&'static str),
}

impl Registry {
    /// The sets that registered themselves with `inventory`.
    pub fn linked() -> Result<&'static Self, &'static Clash> {
        static LINKED: Lazy<Result<Registry, Clash>> =
            Lazy::new(|| Registry::new(&inventory::iter::<Registration>().copied().collect::<Vec<_>>()));
        LINKED.as_ref()
    }

    pub fn new(registrations: &[Registration]) -> Result<Self, Clash> {
        let members_of = |set: &DetectorSet| {
            let mut members = Vec::new();
            for registration in registrations {
                if let Registration::Member(owner, detector) = *registration
                    && owner.is(set)
                {
                    members.push(detector);
                }
            }
            members.sort_by_key(|detector| detector.code);
            members
        };
        let mut sets = Vec::new();
        for registration in registrations {
            if let Registration::Set(set) = *registration {
                sets.push(LoadedSet { set, id: set.to_string(), detectors: members_of(set) });
            }
        }
        // The linker's order varies from build to build.
        sets.sort_by_key(|loaded| (loaded.set.name, loaded.set.version));
        check_sets(&sets)?;
        check_members(&sets, registrations)?;
        check_codes_and_rules(&sets)?;
        Ok(Self { sets })
    }

    /// By name, then version.
    pub fn sets(&self) -> &[LoadedSet] {
        &self.sets
    }
}

/// Whether text has the form `name@version`, be that set in this build or not.
pub fn is_set_id(text: &str) -> bool {
    text.split_once('@').is_some_and(|(name, version)| {
        is_name(name)
            && (1..=10).contains(&version.len())
            && version.bytes().all(|byte| byte.is_ascii_digit())
    })
}

fn is_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn check_sets(sets: &[LoadedSet]) -> Result<(), Clash> {
    if let Some(pair) = sets.windows(2).find(|pair| pair[0].id == pair[1].id) {
        return Err(Clash::SetTwice(pair[0].id.clone()));
    }
    let defaults: Vec<_> = sets.iter().filter(|loaded| loaded.set.default).collect();
    if let Some(pair) = defaults.windows(2).find(|pair| pair[0].set.name == pair[1].set.name) {
        return Err(Clash::TwoDefaults(pair[0].id.clone(), pair[1].id.clone()));
    }
    for loaded in sets {
        if !is_name(loaded.set.name) {
            return Err(Clash::BadName(loaded.set.name));
        }
        if let Some(pair) = loaded.detectors.windows(2).find(|pair| pair[0].code == pair[1].code) {
            return Err(Clash::CodeTwice(pair[0].code, loaded.id.clone()));
        }
    }
    Ok(())
}

/// The detectors of a set that forgot to register would otherwise vanish without a word.
fn check_members(sets: &[LoadedSet], registrations: &[Registration]) -> Result<(), Clash> {
    for registration in registrations {
        if let Registration::Member(owner, detector) = *registration
            && !sets.iter().any(|loaded| loaded.set.is(owner))
        {
            return Err(Clash::SetMissing(detector.code, owner.to_string()));
        }
    }
    Ok(())
}

fn check_codes_and_rules(sets: &[LoadedSet]) -> Result<(), Clash> {
    let mut owners = BTreeMap::new();
    let mut rules = BTreeMap::new();
    for LoadedSet { set, detectors, .. } in sets {
        for &&Detector { code, rule, .. } in detectors {
            let (first_set, first_rule) = *owners.entry(code).or_insert((set.name, rule.id));
            if !code.split('.').all(is_name) {
                return Err(Clash::BadName(code));
            } else if !is_name(rule.id) {
                return Err(Clash::BadName(rule.id));
            } else if rule.text.is_empty() || rule.text.contains(char::is_control) {
                return Err(Clash::RuleNotOneLine(rule.id));
            } else if first_set != set.name {
                return Err(Clash::CodeInTwoSets(code, first_set, set.name));
            } else if first_rule != rule.id {
                return Err(Clash::CodeWithTwoRules(code, first_rule, rule.id));
            } else if *rules.entry(rule.id).or_insert(rule) != rule {
                return Err(Clash::RuleWithTwoTexts(rule.id));
            }
        }
    }
    Ok(())
}
