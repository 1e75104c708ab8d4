//! The Remote Export envelope: all that a receiver is ever sent.

use serde_json::{Value, json};
use tooltime_core::decode::View;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{SCHEMA_VERSION, Trace};

pub const TYPE: &str = "pi-tooltime.task-trace";

/// The trace in Core v1's `view`, less its ids, fingerprints and guidance text.
pub fn body(trace: &Trace, view: &View, sent_at: Moment) -> Value {
    let mut trace = trace.clone();
    view.reduce(&mut trace);
    let mut trace = json!(trace);
    remove(&mut trace, "taskId");
    remove(&mut trace, "sessionId");
    for (list, key) in [("calls", "fingerprint"), ("findings", "guidance")] {
        trace[list].as_array_mut().into_iter().flatten().for_each(|item| remove(item, key));
    }
    json!({ "schemaVersion": SCHEMA_VERSION, "type": TYPE, "sentAt": sent_at, "trace": trace })
}

fn remove(object: &mut Value, key: &str) {
    if let Some(object) = object.as_object_mut() {
        object.remove(key);
    }
}
