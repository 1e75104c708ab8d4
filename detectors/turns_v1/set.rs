use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "turns",
    version: 1,
    status: Status::Stable,
    default: true,
    summary: "Model turns that were lost: failed edits and calls, loops, and edits made one at a time.",
};
register_set!(SET);
