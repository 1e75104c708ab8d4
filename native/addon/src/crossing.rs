//! What every binding needs: arguments in, results out, and no panic across.
//!
//! Once a worker is being stopped, any call into Node can fail. Neon then panics, panics again when it throws,
//! and aborts the process. So neither a panic nor a promise is ever left to it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use neon::prelude::*;
use neon::result::Throw;
use neon::thread::LocalKey;
use neon::types::extract::{Json, TryFromJs, TryIntoJs};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tooltime_core::detect::Catalog;
use tooltime_core::json::replace_lone_surrogates;

use crate::strings::to_utf8;

/// The context of a call from JavaScript.
pub type Cx<'a, 'cx> = &'a mut FunctionContext<'cx>;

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

/// Turns a panic into an exception. Neon would too, but would pass its message on.
pub fn guarded<'cx, C: Context<'cx>, T>(
    cx: &mut C,
    function: impl FnOnce(&mut C) -> NeonResult<T>,
) -> NeonResult<T> {
    catch_unwind(AssertUnwindSafe(|| function(cx)))
        .or_else(|_| catch_unwind(AssertUnwindSafe(|| cx.throw_error(INTERNAL_ERROR))))
        // SAFETY: throwing fails only if an exception is pending already, or if no more JavaScript will run.
        .unwrap_or_else(|_| Err(unsafe { Throw::new() }))
}

/// For a callback of the event loop, where there is nobody to throw to. Gives nothing if it failed.
pub fn quietly<'cx, C: Context<'cx>, T>(
    cx: &mut C,
    function: impl FnOnce(&mut C) -> NeonResult<T>,
) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(|| function(cx).ok())).ok().flatten();
    cx.try_catch(|_| Ok(outcome)).ok().flatten()
}

/// Works on Node's thread pool, and settles the promise with what `convert` makes of the outcome.
pub fn off_thread<'cx, T: Send + 'static, V: Value>(
    cx: Cx<'_, 'cx>,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
    convert: for<'a> fn(&mut neon::context::Cx<'a>, T) -> JsResult<'a, V>,
) -> JsResult<'cx, JsPromise> {
    let work = || catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(INTERNAL_ERROR.to_owned()));
    let (deferred, promise) = cx.promise();
    cx.task(work).and_then(move |mut cx, outcome| {
        quietly(&mut cx, |cx| {
            let value = |cx: &mut _| {
                outcome.or_else(|message| Context::throw_error(cx, message)).and_then(|it| convert(cx, it))
            };
            match cx.try_catch(|cx| guarded(cx, value)) {
                Ok(value) => deferred.resolve(cx, value),
                Err(error) => deferred.reject(cx, error),
            }
            Ok(())
        });
        Ok(())
    });
    Ok(promise)
}

/// As [`off_thread`], for a result that is plain data.
pub fn respond_later<'cx, T: Serialize + Send + 'static>(
    cx: Cx<'_, 'cx>,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> JsResult<'cx, JsPromise> {
    off_thread(cx, work, |cx, value| Json(value).try_into_js(cx))
}

/// The detector sets that are compiled in.
pub fn linked() -> &'static Catalog {
    tooltime_detectors::catalog().expect("checked when the addon loaded")
}

/// Each worker thread has an instance of the addon, and so a catalog, of its own.
pub fn instance_catalog<'cx>(cx: Cx<'_, 'cx>) -> MutexGuard<'cx, Catalog> {
    static CATALOG: LocalKey<Mutex<Catalog>> = LocalKey::new();
    CATALOG.get_or_init(cx, || linked().clone().into()).lock().unwrap_or_else(PoisonError::into_inner)
}

/// The sets that are compiled in, and those that this instance's JavaScript has registered.
pub fn catalog(cx: Cx<'_, '_>) -> Catalog {
    instance_catalog(cx).clone()
}

/// A value that JavaScript holds for us.
pub struct Held<T>(pub T);

impl<T> Finalize for Held<T> {}

/// A handle to a [`Held`] value.
pub type Boxed<T> = JsBox<Held<T>>;

pub fn held<'cx, T: 'static>(cx: Cx<'_, 'cx>, index: usize) -> NeonResult<&'cx T> {
    Ok(&cx.argument::<Boxed<T>>(index)?.as_inner().0)
}

pub fn text(cx: Cx<'_, '_>, index: usize) -> NeonResult<String> {
    cx.argument(index).map(|string| to_utf8(cx, string))
}

pub fn number(cx: Cx<'_, '_>, index: usize) -> NeonResult<f64> {
    Ok(cx.argument::<JsNumber>(index)?.value(cx))
}

/// An argument that is plain data, by way of JSON.
pub fn request<T: DeserializeOwned>(cx: Cx<'_, '_>, index: usize) -> NeonResult<T> {
    let argument = cx.argument(index)?;
    let Json::<Box<RawValue>>(json) = Json::from_js(cx, argument)?;
    let mut json = Box::<str>::from(json).into_boxed_bytes();
    replace_lone_surrogates(&mut json);
    // Serde's own message could quote the caller's data.
    serde_json::from_slice(&json).or_else(|_| cx.throw_type_error("An argument has the wrong shape"))
}

/// A result that is plain data, by way of JSON.
pub fn respond<'cx>(cx: Cx<'_, 'cx>, value: impl Serialize) -> JsResult<'cx, JsValue> {
    Json(value).try_into_js(cx)
}
