//! The Node bindings, and nothing else. `lib/native.d.ts` has their types.
//!
//! [`core_v1`] has the hot calls, which take their arguments by position and traces as a tape. Every other
//! function takes and gives typed JSON, beside handles to values that stay in Rust.

mod core_v1;
mod crossing;
mod experiment;
mod extension;
mod hosted;
mod lab;
mod pin;
mod query;
mod strings;

use neon::prelude::*;

#[neon::main]
fn main(mut cx: ModuleContext) -> NeonResult<()> {
    // A panic's message can quote its input, and would be drawn over Pi's screen.
    std::panic::set_hook(Box::new(|_| {}));
    pin::pin();
    crossing::guarded(&mut cx, |cx| {
        if let Err(clash) = tooltime_detectors::catalog() {
            return cx.throw_error(format!("The detector sets clash: {clash}"));
        }
        core_v1::export(cx)?;
        hosted::export(cx)?;
        lab::export(cx)?;
        query::export(cx)?;
        experiment::export(cx)?;
        extension::export(cx)
    })
}
