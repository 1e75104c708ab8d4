//! What every binding needs: arguments in, results out, and no panic across.

use std::panic::{AssertUnwindSafe, catch_unwind};

use neon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tooltime_core::classify::{ClassifiedResult, ToolResult};
use tooltime_core::registry::Registry;

pub type Call<'a, 'cx> = &'a mut FunctionContext<'cx>;

const INTERNAL_ERROR: &str = "Pi Tooltime hit an internal error";

/// Exports each function under its JavaScript name.
macro_rules! export {
    ($($name:literal => $function:path),+ $(,)?) => {
        pub fn export(cx: &mut ModuleContext<'_>) -> NeonResult<()> {
            $(cx.export_function($name, |mut cx| $crate::crossing::guarded(&mut cx, $function))?;)+
            Ok(())
        }
    };
}
pub(crate) use export;

/// Neon would catch a panic too, but would pass its message on.
pub fn guarded<'cx, V: Value>(
    cx: Call<'_, 'cx>,
    function: impl FnOnce(Call<'_, 'cx>) -> JsResult<'cx, V>,
) -> JsResult<'cx, V> {
    catch_unwind(AssertUnwindSafe(|| function(cx))).unwrap_or_else(|_| cx.throw_error(INTERNAL_ERROR))
}

/// Works on Node's thread pool, and settles the promise with what `convert` makes of the outcome.
pub fn off_thread<'cx, T: Send + 'static, V: Value>(
    cx: Call<'_, 'cx>,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
    convert: for<'a> fn(&mut Cx<'a>, T) -> JsResult<'a, V>,
) -> JsResult<'cx, JsPromise> {
    let work = || catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(INTERNAL_ERROR.to_owned()));
    Ok(cx.task(work).promise(move |mut cx, outcome| match outcome {
        Ok(value) => convert(&mut cx, value),
        Err(message) => cx.throw_error(message),
    }))
}

/// As [`off_thread`], for an outcome that crosses as JSON.
pub fn json_off_thread<'cx, T: Serialize>(
    cx: Call<'_, 'cx>,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> JsResult<'cx, JsPromise> {
    let work = || serde_json::to_string(&work()?).map_err(|error| error.to_string());
    off_thread(cx, work, |cx, json| Ok(cx.string(json)))
}

pub fn registry() -> &'static Registry {
    tooltime_detectors::registry().expect("checked when the addon loaded")
}

/// A value that JavaScript holds for us.
pub struct Held<T>(pub T);

impl<T> Finalize for Held<T> {}

pub type Boxed<T> = JsBox<Held<T>>;

pub fn held<'cx, T: 'static>(cx: Call<'_, 'cx>, index: usize) -> NeonResult<&'cx T> {
    Ok(&cx.argument::<Boxed<T>>(index)?.as_inner().0)
}

pub fn utf16(cx: Call<'_, '_>, index: usize) -> NeonResult<Vec<u16>> {
    Ok(cx.argument::<JsString>(index)?.to_utf16(cx))
}

/// V8 copies UTF-16 several times faster than it encodes UTF-8.
pub fn to_utf8(units: &[u16]) -> String {
    let mut text = "\0".repeat(units.len());
    let (read, written) = encoding_rs::mem::convert_utf16_to_str_partial(units, &mut text);
    text.truncate(written);
    if read < units.len() {
        text += &String::from_utf16_lossy(&units[read..]);
    }
    text
}

pub fn text(cx: Call<'_, '_>, index: usize) -> NeonResult<String> {
    utf16(cx, index).map(|units| to_utf8(&units))
}

/// `None` for anything but a string.
pub fn optional_text(cx: Call<'_, '_>, index: usize) -> Option<String> {
    Some(to_utf8(&cx.argument_opt(index)?.downcast::<JsString, _>(cx).ok()?.to_utf16(cx)))
}

pub fn number(cx: Call<'_, '_>, index: usize) -> NeonResult<f64> {
    Ok(cx.argument::<JsNumber>(index)?.value(cx))
}

pub fn optional_number(cx: Call<'_, '_>, index: usize) -> Option<f64> {
    Some(cx.argument_opt(index)?.downcast::<JsNumber, _>(cx).ok()?.value(cx))
}

pub fn flag(cx: Call<'_, '_>, index: usize) -> NeonResult<bool> {
    Ok(cx.argument::<JsBoolean>(index)?.value(cx))
}

pub fn json<T: DeserializeOwned>(cx: Call<'_, '_>, index: usize) -> NeonResult<T> {
    serde_json::from_str(&text(cx, index)?)
        .or_else(|_| cx.throw_type_error("An argument has the wrong shape"))
}

pub fn to_json<'cx>(cx: Call<'_, 'cx>, value: &impl Serialize) -> JsResult<'cx, JsString> {
    Ok(cx.string(serde_json::to_string(value).expect("our results are plain data")))
}

/// From the text and the extent that `lib/excerpt.js` gives.
pub fn classify_result(units: &[u16], extent: f64, is_error: bool) -> ClassifiedResult {
    const DATA: f64 = -1.0;
    const PART_OF_DATA: f64 = -2.0;
    let visible = units.iter().filter(|&&unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_graphic()));
    ClassifiedResult::at_a_glance((units, extent as u64), visible, is_error).unwrap_or_else(|| {
        let text = to_utf8(units);
        let result = match extent {
            DATA => ToolResult::Data(Some(&text)),
            PART_OF_DATA => ToolResult::Data(None),
            ..0.0 => ToolResult::Unreadable,
            _ if extent as usize > units.len() => ToolResult::Excerpt(&text, extent as usize),
            _ => ToolResult::Text(&text),
        };
        ClassifiedResult::new(result, is_error)
    })
}
