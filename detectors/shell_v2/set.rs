use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "shell",
    version: 2,
    status: Status::Stable,
    default: false,
    summary: "Reruns, retries, timeouts, hangs, slow searches and sleeps, with the round trips that they cost.",
};
register_set!(SET);
recommend!(SET);

register!(crate::shell_v1::wait_blind_sleep::DETECTOR);
