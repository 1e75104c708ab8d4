//! Names a task of a log, which has no id of its own.

use sha2::{Digest as _, Sha256};
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

/// The same on every reading, and in every copy of the task.
pub fn stable_task_id(started_at: Moment, entry_id: Option<&str>) -> Id {
    let hash = Sha256::digest(format!("{}\0{}", started_at.epoch_ms(), entry_id.unwrap_or_default()));
    Id::normalize(&const_hex::encode(&hash[..16]), Id::LEGACY_TASK)
}
