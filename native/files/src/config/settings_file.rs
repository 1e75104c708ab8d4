//! Reads a small JSON settings file, ours or Pi's.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Map, Value};

use crate::lines::{MIB, decoded};

const MAX_BYTES: usize = MIB;

/// `Ok(None)` if there is no such file. An error names the cause and quotes nothing.
pub fn read(path: &Path) -> Result<Option<Map<String, Value>>, String> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => return Err(error.to_string()),
        // Opening a pipe would wait for its writer.
        Ok(metadata) if !metadata.is_file() => return Err("is not a regular file".to_owned()),
        Ok(metadata) if metadata.len() > MAX_BYTES as u64 => return Err("is larger than 1 MiB".to_owned()),
        Ok(_) => {}
    }
    let mut text = String::new();
    File::open(path)
        .and_then(|file| decoded(file).read_to_string(&mut text))
        .map_err(|error| error.to_string())?;
    match serde_json::from_str(&text) {
        Ok(Value::Object(settings)) => Ok(Some(settings)),
        Ok(_) => Err("must hold a JSON object".to_owned()),
        Err(_) if text.trim().is_empty() => Ok(Some(Map::new())),
        Err(error) => Err(format!("is not valid JSON: {error}")),
    }
}
