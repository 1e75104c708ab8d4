use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "experimental",
    version: 1,
    status: Status::Experimental,
    default: false,
    summary: "Signs that an agent is stuck or slow, which are too often wrong to be recommended.",
};
register_set!(SET);
