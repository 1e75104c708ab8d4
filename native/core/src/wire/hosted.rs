//! A detector set in JavaScript: what it declares, what its host is asked, and what it answers.
//! `lib/detectors/sets.js` is the other end.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::earlier_calls;
use super::facts::Facts;
use crate::detect::{
    Catalog, Clash, DetectorEntry, DetectorKind, Fault, Flag, Host, RuleEntry, SetEntry, Status, TaskFacts,
};
use crate::model::names::{Code, RuleId, SetId};
use crate::model::vocabulary::Confidence;

/// One version of a group of detectors, without their functions.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields, expecting = "an object")]
#[ts(optional_fields)]
pub struct SetDeclaration {
    /// Small letters, digits and hyphens.
    name: String,
    version: u32,
    /// `experimental`, unless it is given.
    status: Option<Status>,
    summary: Option<String>,
    detectors: Vec<DetectorDeclaration>,
}

/// A detector without its function. The optional texts are its manual page.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
#[ts(optional_fields)]
struct DetectorDeclaration {
    /// Names joined by dots, such as `acme.reinstall`.
    code: String,
    /// A few plain words for a report's row.
    title: String,
    /// All that its flags may claim.
    confidences: Vec<Confidence>,
    rule: RuleDeclaration,
    finds: Option<String>,
    why: Option<String>,
    example: Option<String>,
    quiet_on: Option<String>,
}

/// One line of advice for the model.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields, expecting = "an object with an id and a text")]
#[ts(optional_fields)]
struct RuleDeclaration {
    id: String,
    /// Leave it out to share the rule of a bundled set.
    text: Option<String>,
}

/// What a detector says of a task. Every list holds sequences, and the engine works out the cost.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a flag")]
#[ts(optional_fields, rename = "Flag")]
pub struct HostedFlag {
    confidence: Confidence,
    /// The calls that failed or were needless, which are charged their tool time.
    calls: Option<Vec<u64>>,
    /// The calls whose results need not have entered the context. They are charged what carrying those cost, in
    /// later tasks too.
    results: Option<Vec<u64>>,
    /// The turns that were needless as a whole. The `turn` of a call that has none is passed over.
    #[ts(optional, type = "Array<number | undefined>")]
    turns: Option<Vec<Option<u64>>>,
    /// The turns of which only the fixed cost was needless.
    #[ts(optional, type = "Array<number | undefined>")]
    round_trips: Option<Vec<Option<u64>>>,
    /// The calls that explain it and are not charged. An earlier task's call has no sequence, and is passed over.
    #[ts(optional, type = "Array<number | undefined>")]
    related: Option<Vec<Option<u64>>>,
    /// Those of `calls` that would have taken as long anyway, and so are not charged their tool time.
    spared: Option<Vec<u64>>,
}

/// What the engine says to a set's host.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum HostMessage<'a> {
    /// The task's `earlierCalls` follow as a table on a line of its own, which is parsed only if they are asked for.
    /// The answer has a JSON text for each code: a list of flags, or a string that says what went wrong.
    Check {
        task: Facts<'a>,
    },
    Fault {
        code: &'a Code,
        cause: &'a str,
    },
}

/// Carries a [`HostMessage`] to the host as JSON, and brings back the answer or why there is none.
pub type Exchange = Box<dyn Fn(String) -> Result<String, String> + Send + Sync>;

/// Checks a declaration, and gives the catalog with that set in it.
pub fn add_set(catalog: &Catalog, declaration: &Value, exchange: Exchange) -> Result<Catalog, String> {
    let SetDeclaration { name, version, status, summary, detectors } = parse(declaration)?;
    let id = SetId::parse(&format!("{name}@{version}")).ok_or_else(|| bad_name(name))?;
    if detectors.is_empty() {
        return Err(format!("{id} has no detectors"));
    }
    let set = SetEntry {
        id,
        version,
        status: status.unwrap_or(Status::Experimental),
        default: false,
        replaces: Vec::new(),
        is_charged_in_full: false,
        summary: summary.unwrap_or_default().into(),
        detectors: detectors.into_iter().map(|it| it.into_entry(catalog)).collect::<Result<_, _>>()?,
        host: Some(Arc::new(JsonHost(exchange))),
    };
    catalog.with_sets([set]).map_err(|clash| clash.to_string())
}

fn bad_name(name: String) -> String {
    Clash::BadName(format!("{name:.80?}")).to_string()
}

/// An error says where in the value it lies, as in `detectors[0].title`.
fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let plain = error.to_string().replace("expected u64", "expected a sequence number");
        format!("{:.300}", plain.replace("expected u32", "expected a whole number"))
    })
}

impl DetectorDeclaration {
    fn into_entry(self, catalog: &Catalog) -> Result<DetectorEntry, String> {
        let code = Code::parse(&self.code).ok_or_else(|| bad_name(self.code))?;
        if self.title.trim().is_empty() || self.title.contains(char::is_control) {
            return Err(format!("the title of {code} must be one line of text"));
        } else if self.confidences.is_empty() {
            return Err(format!("{code} must declare at least one confidence"));
        }
        let text = |text: Option<String>| text.unwrap_or_default().into();
        Ok(DetectorEntry {
            code,
            kind: DetectorKind::Finding,
            title: self.title.into(),
            confidences: self.confidences,
            rule: self.rule.into_entry(catalog)?,
            finds: text(self.finds),
            why: text(self.why),
            example: text(self.example),
            quiet_on: text(self.quiet_on),
            check: None,
        })
    }
}

impl RuleDeclaration {
    /// A rule that is shared keeps its place in the Baseline Guidance.
    fn into_entry(self, catalog: &Catalog) -> Result<RuleEntry, String> {
        let id = RuleId::parse(&self.id).ok_or_else(|| bad_name(self.id))?;
        let known = catalog.everything().rule(&id);
        match self.text {
            Some(text) => {
                Ok(RuleEntry { id, text: text.into(), baseline: known.and_then(|rule| rule.baseline) })
            }
            None => known.cloned().ok_or_else(|| format!("the rule {id} is new, so it needs a text")),
        }
    }
}

/// A [`Host`] that is spoken to in JSON.
struct JsonHost(Exchange);

impl JsonHost {
    fn ask(&self, task: &TaskFacts<'_>) -> Result<String, String> {
        let mut task = Facts::for_host(task);
        let earlier = json_of(&earlier_calls::table(&task.earlier_calls.take().unwrap_or_default()));
        self.0([json_of(&HostMessage::Check { task }), earlier].join("\n"))
    }
}

fn json_of(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a message is plain data")
}

impl Host for JsonHost {
    fn check(&self, detectors: &[DetectorEntry], task: &TaskFacts<'_>) -> Vec<Result<Vec<Flag>, String>> {
        let answers = self.ask(task).and_then(|answer| {
            // Each is parsed by itself, so that one which can't be read costs the others nothing.
            serde_json::from_str::<HashMap<String, String>>(&answer).map_err(|error| error.to_string())
        });
        let flags = |detector: &DetectorEntry| {
            flags_of(answers.as_ref()?.get(detector.code.as_str()).ok_or("it gave no answer")?)
        };
        detectors.iter().map(flags).collect()
    }

    fn report(&self, Fault { code, cause }: &Fault) {
        // A host that can't be reached has nobody left to tell.
        let _ = self.0(json_of(&HostMessage::Fault { code, cause }));
    }
}

fn flags_of(answer: &str) -> Result<Vec<Flag>, String> {
    let bad_flag = |why: String| format!("it gave a bad flag: {why}");
    match serde_json::from_str(answer).map_err(|error| bad_flag(error.to_string()))? {
        Value::Array(flags) => {
            flags.iter().map(|flag| parse::<HostedFlag>(flag).map_err(bad_flag)?.into_flag()).collect()
        }
        cause => Err(format!("{:.500}", cause.as_str().unwrap_or("it gave no list of flags"))),
    }
}

impl HostedFlag {
    fn into_flag(self) -> Result<Flag, String> {
        let known = |turns: Option<Vec<Option<u64>>>| turns.into_iter().flatten().flatten();
        if self.calls.is_none() && self.results.is_none() {
            return Err("it gave a bad flag: missing field `calls`".to_owned());
        }
        let flag = (Flag::new(self.confidence).calls(self.calls.unwrap_or_default()))
            .results(self.results.unwrap_or_default())
            .turns(known(self.turns))
            .round_trips(known(self.round_trips))
            .sparing(self.spared.unwrap_or_default())
            .related(known(self.related));
        // The engine would drop it, and leave its author to wonder why.
        if flag.sequences.is_empty()
            && flag.results.is_empty()
            && !(flag.turns.is_empty() && flag.round_trips.is_empty())
        {
            return Err("it gave a flag that names turns but no call".to_owned());
        }
        Ok(flag)
    }
}
