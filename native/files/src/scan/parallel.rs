//! Works on jobs in parallel, and hands over the results in the jobs' order.

use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

/// Beyond this the one consumer is the limit, and each thread only adds memory. Fewer cores gain by as many too, as a
/// thread often waits for the disk, or for a detector in JavaScript.
const THREADS: usize = 4;
/// How far the workers may run ahead of the consumer, in jobs for each thread.
const LEAD: usize = 4;

pub fn map_in_order<Job, Output: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Output + Sync,
    consume: impl FnMut(Output) -> ControlFlow<()>,
) {
    stream_in_order(jobs, |job, hand_over| _ = hand_over(work(job)), consume);
}

/// A job may hand over any number of results, and waits with each until the one before it has been taken.
pub fn stream_in_order<Job, Output: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job, &dyn Fn(Output) -> ControlFlow<()>) + Sync,
    mut consume: impl FnMut(Output) -> ControlFlow<()>,
) {
    let (promises, promised) = mpsc::sync_channel(THREADS * LEAD);
    let jobs = Mutex::new(jobs);
    thread::scope(|scope| {
        for promises in std::iter::repeat_n(promises, THREADS) {
            let (jobs, work) = (&jobs, &work);
            // Taking a job and promising its results happen under one lock, which fixes the order.
            let take_job = move || {
                let mut jobs = jobs.lock().ok()?;
                let (job, (fulfil, promise)) = (jobs.next()?, mpsc::sync_channel(1));
                promises.send(promise).ok().map(|()| (job, fulfil))
            };
            scope.spawn(move || {
                while let Some((job, fulfil)) = take_job() {
                    work(job, &|output| {
                        fulfil.send(output).map_or(ControlFlow::Break(()), ControlFlow::Continue)
                    });
                }
            });
        }
        let _ = promised.into_iter().flatten().try_for_each(&mut consume);
    });
}
