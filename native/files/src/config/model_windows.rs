//! The context windows of the models that a user's Pi knows.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tooltime_core::prices::{ModelWindow, PriceList};

use super::Environment;
use crate::lines::{MIB, decoded};

const MAX_BYTES: usize = 32 * MIB;
/// What Pi takes for a model of the user's own that states none.
const USUAL_WINDOW: f64 = 128_000.0;

/// `models.json`. `models-store.json` is its `providers` alone.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ModelsFile {
    providers: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Provider {
    models: Vec<Model>,
    model_overrides: BTreeMap<String, Model>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Model {
    id: String,
    /// Pi takes any number, such as `1e6`.
    context_window: Option<f64>,
}

/// The bundled ones, then those that Pi has fetched, then the user's own. A later one holds.
pub fn model_windows(environment: &Environment) -> Vec<ModelWindow> {
    let folder = environment.absolute_agent_dir();
    let fetched: BTreeMap<String, Provider> = read(&folder.join("models-store.json")).unwrap_or_default();
    let own: ModelsFile = read(&folder.join("models.json")).unwrap_or_default();
    let mut windows = PriceList::windows();
    for (name, Provider { models, model_overrides }) in fetched.into_iter().chain(own.providers) {
        let listed = models.into_iter().map(|model| (model.id, model.context_window.unwrap_or(USUAL_WINDOW)));
        let changed = model_overrides.into_iter().filter_map(|(id, model)| Some((id, model.context_window?)));
        windows.extend(
            listed
                .chain(changed)
                .map(|(id, tokens)| ModelWindow { route: format!("{name}/{id}"), tokens: tokens as u64 }),
        );
    }
    windows
}

/// Pi tells the user of a file that it can't read, and then does without it too.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut text = String::new();
    decoded(file).take(MAX_BYTES as u64).read_to_string(&mut text).ok()?;
    // Pi allows comments and trailing commas here.
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}
