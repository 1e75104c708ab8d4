use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "experimental",
    version: 1,
    status: Status::Experimental,
    default: false,
    summary: "Signs that an agent is stuck. They cost model turns more than tool time.",
};
register_set!(SET);
