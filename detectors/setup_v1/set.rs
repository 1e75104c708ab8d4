use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "setup",
    version: 1,
    status: Status::Stable,
    default: true,
    summary: "Overheads: what the provider and your own set-up cost. The advice is for you, not the agent.",
};
register_set!(SET);
