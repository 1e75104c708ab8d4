//! Says whether new guidance would throw away a cache that the provider still holds.

use serde::Deserialize;
use tooltime_core::prices::{CACHE_LIFE_MS, LONG_CACHE_LIFE_MS};
use ts_rs::TS;

/// What Pi's session tells of the prompt that the provider has cached.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct PromptCache {
    /// Pi sends the model a change of the system prompt as a later message, which leaves the cache alone.
    takes_patches: bool,
    /// Since this model was last sent the context. There is none if it never was, or not since a compaction.
    idle_ms: Option<f64>,
    is_long_lived: bool,
    /// The lifetime that the model declares.
    life_ms: Option<f64>,
    /// The section of the system prompt that holds our guidance.
    pub(super) section: Option<String>,
}

impl PromptCache {
    pub(super) fn is_at_stake(&self) -> bool {
        let usual_ms = if self.is_long_lived { LONG_CACHE_LIFE_MS } else { CACHE_LIFE_MS };
        let life_ms = self.life_ms.unwrap_or_default().max(usual_ms as f64);
        !self.takes_patches && self.idle_ms.is_some_and(|idle_ms| idle_ms <= life_ms)
    }
}
