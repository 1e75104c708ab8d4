use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "context",
    version: 1,
    status: Status::Experimental,
    default: false,
    summary: "Results that were needlessly large or read twice, with what every later turn paid to carry them.",
};
register_set!(SET);
