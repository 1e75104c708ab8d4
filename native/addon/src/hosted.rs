//! Detector sets in JavaScript: the catalogs that hold them, and the way back to their functions.
//!
//! A set's function must run on the thread that gave it. Detection on that thread, as in lab's `finish`, calls it
//! directly. Detection on another thread sends it a message and waits, which is safe because that thread never
//! waits for ours. The function may then answer later, through `reply`, as it does for a set in a worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::thread::{self, ThreadId};
use std::time::Duration;

use neon::prelude::*;
use neon::thread::LocalKey;
use tooltime_core::detect::Catalog;
use tooltime_core::wire::hosted;

use crate::crossing::{
    Boxed, Cx, Held, catalog, export, held, instance_catalog, linked, quietly, request, text,
};

export! {
    "linkedCatalog" => linked_catalog,
    "currentCatalog" => current_catalog,
    "useCatalog" => use_catalog,
    "addSet" => add_set,
    "reply" => reply,
    "closeHosts" => close_hosts,
}

const UNREACHABLE: &str = "JavaScript could not be reached";
/// How long an exit may have to wait for a thread that is waiting for a check.
const EXIT_POLL: Duration = Duration::from_millis(50);

fn is_exiting<'cx>(cx: Cx<'_, 'cx>) -> &'cx Arc<AtomicBool> {
    static IS_EXITING: LocalKey<Arc<AtomicBool>> = LocalKey::new();
    IS_EXITING.get_or_init_default(cx)
}

fn linked_catalog<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Catalog>> {
    Ok(cx.boxed(Held(linked().clone())))
}

fn current_catalog<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Catalog>> {
    let catalog = catalog(cx);
    Ok(cx.boxed(Held(catalog)))
}

fn use_catalog<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    *instance_catalog(cx) = held::<Catalog>(cx, 0)?.clone();
    Ok(cx.undefined())
}

/// Takes a catalog, a set's declaration and the function that answers for the set. Gives a new catalog.
fn add_set<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, Boxed<Catalog>> {
    let (catalog, declaration) = (held(cx, 0)?, request(cx, 1)?);
    let host = JsHost::new(cx, 2)?;
    match hosted::add_set(catalog, &declaration, Box::new(move |message| host.exchange(message))) {
        Ok(catalog) => Ok(cx.boxed(Held(catalog))),
        Err(cause) => cx.throw_type_error(cause),
    }
}

/// Answers a message that came with this handle.
fn reply<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    let _ = held::<SyncSender<Option<String>>>(cx, 0)?.try_send(Some(text(cx, 1)?));
    Ok(cx.undefined())
}

/// At exit Node waits for its thread pool, which must then no longer wait for JavaScript.
fn close_hosts<'cx>(cx: Cx<'_, 'cx>) -> JsResult<'cx, JsUndefined> {
    is_exiting(cx).store(true, Ordering::Relaxed);
    Ok(cx.undefined())
}

/// The function that answers for one set, and the two ways to reach it.
struct JsHost {
    answer: Arc<Root<JsFunction>>,
    thread: ThreadId,
    /// The instance's `napi_env`, which is used on its own thread only.
    env: usize,
    channel: Channel,
    is_exiting: Arc<AtomicBool>,
}

impl JsHost {
    fn new(cx: Cx<'_, '_>, index: usize) -> NeonResult<Self> {
        let mut channel = cx.channel();
        // A set that is merely loaded must not keep the process alive. A running query does that itself.
        channel.unref(cx);
        Ok(Self {
            answer: Arc::new(cx.argument::<JsFunction>(index)?.root(cx)),
            thread: thread::current().id(),
            env: cx.to_raw().expose_provenance(),
            channel,
            is_exiting: Arc::clone(is_exiting(cx)),
        })
    }

    fn exchange(&self, message: String) -> Result<String, String> {
        let answer = if thread::current().id() == self.thread {
            // SAFETY: on this thread, detection only runs within a call from this instance's JavaScript. So
            // the environment is alive, a handle scope is open, and no binding holds a buffer meanwhile.
            let mut cx =
                unsafe { neon::context::Cx::from_raw(std::ptr::with_exposed_provenance_mut(self.env)) };
            quietly(&mut cx, |cx| self.answer.to_inner(cx).bind(cx).arg(message)?.call())
        } else {
            self.ask_and_wait(message)
        };
        answer.ok_or_else(|| UNREACHABLE.to_owned())
    }

    fn ask_and_wait(&self, message: String) -> Option<String> {
        let is_open = || !self.is_exiting.load(Ordering::Relaxed);
        let (answer, (sender, receiver)) = (Arc::clone(&self.answer), sync_channel(1));
        let ask = move |mut cx: neon::context::Cx<'_>| {
            let answered = quietly(&mut cx, |cx| {
                let asker = cx.boxed(Held(sender.clone()));
                answer.to_inner(cx).bind(cx).args((message, asker))?.call::<Option<String>>()
            });
            // No text from a call that succeeded means that the answer comes later.
            if answered != Some(None) {
                let _ = sender.try_send(answered.flatten());
            }
            Ok(())
        };
        is_open().then(|| self.channel.try_send(ask))?.ok()?;
        loop {
            match receiver.recv_timeout(EXIT_POLL) {
                Err(RecvTimeoutError::Timeout) if is_open() => {}
                outcome => return outcome.ok().flatten(),
            }
        }
    }
}
