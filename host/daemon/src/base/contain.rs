//! Keeping a panic to the work that caused it.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

use tokio::task::AbortHandle;

/// None if `work` panicked. It has been dropped by then, and with it whatever it had borrowed.
pub async fn contained<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
        Ok(progress) => progress.map(Some),
        Err(_) => Poll::Ready(None),
    })
    .await
}

/// A task that stops when this is dropped.
pub struct Chore(pub AbortHandle);

impl Drop for Chore {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::task::{Context, Waker};

    use super::*;

    #[test]
    fn a_panic_gives_back_what_it_borrowed_and_the_next_work_runs() {
        let shared = RefCell::new(vec![7]);
        let take = || {
            let work = pin!(contained(async { shared.borrow_mut().remove(0) }));
            work.poll(&mut Context::from_waker(Waker::noop()))
        };
        assert_eq!([take(), take()], [Poll::Ready(Some(7)), Poll::Ready(None)]);
        shared.borrow_mut().push(8);
        assert_eq!(take(), Poll::Ready(Some(8)));
    }
}
