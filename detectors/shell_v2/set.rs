use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "shell",
    version: 2,
    status: Status::Stable,
    default: true,
    summary: "Reruns, retries, timeouts, hangs, slow searches and sleeps, with the round trips that they cost.",
};
register_set!(SET);
replaces!(SET, version 1);
