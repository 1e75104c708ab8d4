use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "core",
    version: 1,
    status: Status::Stable,
    default: false,
    summary: "Core v1's seven: repeats, whole-suite loops, broad and fruitless searches, and the wrong source.",
};
register_set!(SET);
// Core v1 gives each finding the whole time of its calls.
tooltime_core::inventory::submit!(tooltime_core::detect::Registration::ChargedInFull(&SET));
