//! What tokens cost where a log doesn't say. Prices are applied on reading and never stored, and nothing is fetched.

mod apply;
mod price;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use once_cell::sync::Lazy;
use serde::Deserialize;

use crate::model::time::Ms;

pub use price::{LONG_WRITE_FACTOR, Price};

/// How long a provider keeps a cache that is not used, and how long if it was paid to keep it longer.
pub const CACHE_LIFE_MS: Ms = 300_000;
pub const LONG_CACHE_LIFE_MS: Ms = 3_600_000;
/// The usual price of a cached token, beside that of a fresh one. It serves until a real one is known.
pub const USUAL_CACHED_SHARE: f64 = 0.1;

/// `list.json`, which `npm run prices` writes.
#[derive(Deserialize)]
struct List {
    date: String,
    models: BTreeMap<String, ListedModel>,
}

#[derive(Deserialize)]
struct ListedModel {
    price: Price,
    /// The size of its context window, at each of its maker's providers.
    windows: BTreeMap<String, u64>,
}

static LIST: Lazy<List> =
    Lazy::new(|| serde_json::from_str(include_str!("list.json")).expect("the list is tested"));
static LISTED: Lazy<HashMap<String, &Price>> =
    Lazy::new(|| LIST.models.iter().map(|(id, model)| (key_of(id), &model.price)).collect());

/// The size of one model's context window.
#[derive(Clone, Debug, PartialEq, Deserialize, ts_rs::TS)]
pub struct ModelWindow {
    /// As Pi's settings name the model: `provider/modelId`.
    pub route: String,
    pub tokens: u64,
}

/// The bundled prices of Anthropic's and OpenAI's models, under any that the user has set.
#[derive(Clone, Debug, Default)]
pub struct PriceList {
    own: Option<Arc<HashMap<String, Price>>>,
}

impl PriceList {
    /// The day that the bundled prices are from.
    pub fn date() -> &'static str {
        &LIST.date
    }

    /// Those of the bundled models, at their makers' own providers.
    pub fn windows() -> Vec<ModelWindow> {
        let windows = LIST.models.iter().flat_map(|(id, model)| {
            model
                .windows
                .iter()
                .map(move |(provider, &tokens)| ModelWindow { route: format!("{provider}/{id}"), tokens })
        });
        windows.collect()
    }

    pub fn set(&mut self, model: &str, price: Price) {
        Arc::make_mut(self.own.get_or_insert_default()).insert(key_of(model), price);
    }

    /// A model whose id ends in a date has the price of that id without the date, unless it has its own.
    pub fn find(&self, model: &str) -> Option<&Price> {
        let key = key_of(model);
        let keys = [key.as_str(), without_date(&key)];
        let own = self.own.as_deref().and_then(|own| keys.iter().find_map(|&key| own.get(key)));
        own.or_else(|| keys.iter().find_map(|&key| LISTED.get(key).copied()))
    }
}

/// Whether two names differ at most in their providers, their spelling and a closing date.
pub fn is_same_model(a: &str, b: &str) -> bool {
    without_date(&key_of(a)) == without_date(&key_of(b))
}

/// Providers spell one model in many ways, such as `anthropic/claude-opus-4.5` and
/// `us.anthropic.claude-opus-4-5-v1:0`.
pub fn key_of(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model).to_ascii_lowercase();
    let name = match name.split_once("anthropic.") {
        Some((_, id)) => id.rsplit_once("-v").map_or(id, |(id, _version)| id),
        None => &name,
    };
    name.replace(['.', '@'], "-")
}

fn without_date(key: &str) -> &str {
    let stem = ["-00000000", "-0000-00-00"].into_iter().find_map(|shape| {
        let (stem, end) = key.split_at_checked(key.len().checked_sub(shape.len())?)?;
        end.bytes()
            .map(|byte| if byte.is_ascii_digit() { b'0' } else { byte })
            .eq(shape.bytes())
            .then_some(stem)
    });
    stem.unwrap_or(key)
}

#[test]
fn a_model_is_found_however_its_provider_spells_it() {
    let prices = PriceList::default();
    let opus = prices.find("claude-opus-4-6").unwrap();
    for name in [
        "Claude-Opus-4.6",
        "claude-opus-4-6-20260101",
        "claude-opus-4-6@20260101",
        "us.anthropic.claude-opus-4-6-v1:0",
    ] {
        assert_eq!(prices.find(name), Some(opus), "{name}");
    }
    assert_eq!(prices.find("gpt-5.4-2026-03-05"), prices.find("gpt-5.4"));
    assert_ne!(prices.find("gpt-5.4-mini"), prices.find("gpt-5.4"));
    assert_eq!(prices.find("gpt-5.4-homemade"), None);
}
