use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "core",
    version: 2,
    status: Status::Stable,
    default: true,
    summary: "The same seven codes as core@1, with fewer false alarms.",
};
register_set!(SET);

register!(crate::core_v1::search_slow_empty::DETECTOR);
