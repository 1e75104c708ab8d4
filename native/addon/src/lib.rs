//! The Node bindings, and nothing else. `lib/native.d.ts` has their types.

mod analysis;
mod command;
mod comparison;
mod crossing;
mod pin;
mod recorder;
mod tape;
mod tracker;

use neon::prelude::*;

#[neon::main]
fn main(mut cx: ModuleContext) -> NeonResult<()> {
    // A panic's message can quote its input, and would be drawn over Pi's screen.
    std::panic::set_hook(Box::new(|_| {}));
    pin::pin();
    if let Err(clash) = tooltime_detectors::registry() {
        return cx.throw_error(format!("The detector sets clash: {clash}"));
    }
    analysis::export(&mut cx)?;
    command::export(&mut cx)?;
    comparison::export(&mut cx)?;
    recorder::export(&mut cx)?;
    tape::export(&mut cx)?;
    tracker::export(&mut cx)
}
