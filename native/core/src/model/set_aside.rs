//! Time that cannot have been work. It is cut out of its task, whose offsets therefore skip it.

use super::time::Ms;
use crate::json::record;

record! {
    /// One stretch that was cut out.
    #[derive(Copy)]
    SetAside {
        required {
            /// Where it was cut out.
            offset_ms: Ms = "offsetMs",
            ms: Ms = "ms",
        }
        optional {}
    }
}

/// How long after the start of its task an offset came by the wall clock. At a cut, that is the cut's end.
pub fn elapsed_ms(set_aside: &[SetAside], offset_ms: Ms) -> Ms {
    let earlier = set_aside.iter().filter(|cut| cut.offset_ms <= offset_ms);
    earlier.fold(offset_ms, |sum, cut| sum.saturating_add(cut.ms))
}
