//! Spreading a provider's work over every core.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use hive_runtime::Sandbox;

/// Enough that no thread waits for a job, and few enough that results take little memory.
const JOBS_AHEAD_PER_CORE: usize = 4;

/// Each thread has a sandbox of its own. The caller's thread makes the jobs and takes the results, in any order.
pub(crate) fn on_every_core<Job: Send, Done: Send, Error>(
    new_sandbox: impl Fn() -> Sandbox + Sync,
    jobs: impl Iterator<Item = Result<Job, Error>>,
    work: impl Fn(&mut Sandbox, Job) -> Done + Sync,
    mut take: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut jobs = jobs.enumerate().peekable();
    if jobs.peek().is_none() {
        return Ok(());
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let ((give, given), (tell, results)) = (mpsc::channel(), mpsc::channel());
    let given = Mutex::new(given);
    let serve = |tell: mpsc::Sender<_>| {
        let (mut sandbox, next) =
            (new_sandbox(), || given.lock().unwrap_or_else(PoisonError::into_inner).recv());
        while let Ok(job) = next() {
            let _ = tell.send(catch_unwind(AssertUnwindSafe(|| work(&mut sandbox, job))));
        }
    };
    let mut take = |done: thread::Result<Done>| take(done.unwrap_or_else(|panic| resume_unwind(panic)));
    thread::scope(|scope| {
        // Owned here, so that the threads end however this does.
        let (give, tell) = (give, tell);
        for (index, job) in jobs {
            if index < cores {
                let (serve, tell) = (&serve, tell.clone());
                scope.spawn(move || serve(tell));
            }
            let _ = give.send(job?);
            if index >= cores * JOBS_AHEAD_PER_CORE {
                results.recv().map_or(Ok(()), &mut take)?;
            }
        }
        drop((give, tell));
        results.iter().try_for_each(take)
    })
}

/// A thread for each, with the results in their order.
pub(crate) fn side_by_side<Item: Send, Done: Send>(
    items: impl Iterator<Item = Item>,
    work: impl Fn(Item) -> Done + Sync,
) -> Vec<Done> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    })
}
