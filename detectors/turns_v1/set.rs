use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "turns",
    version: 1,
    status: Status::Stable,
    default: true,
    summary: "Model turns that were lost: failed edits and calls, and work done one call at a time.",
};
register_set!(SET);
