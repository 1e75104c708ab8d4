use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "shell",
    version: 1,
    status: Status::Stable,
    default: true,
    summary: "Where real sessions lose time in the shell: reruns, retries, timeouts, stalls and sleeps.",
};
register_set!(SET);
