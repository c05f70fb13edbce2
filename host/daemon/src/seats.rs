//! Limits on connections. Waits and streams have seats of their own, so they never shut out a short request.

use std::cell::Cell;
use std::rc::Rc;

pub const MAX_REQUESTS: usize = 80;
pub const MAX_WAITS: usize = 1024;

pub struct Seats {
    pub requests: Pool,
    pub waits: Pool,
}

pub struct Pool {
    capacity: usize,
    taken: Rc<Cell<usize>>,
}

/// Freed when dropped, so also when its task panics.
pub struct Seat(Rc<Cell<usize>>);

impl Default for Seats {
    fn default() -> Seats {
        let pool = |capacity| Pool { capacity, taken: Rc::default() };
        Seats { requests: pool(MAX_REQUESTS), waits: pool(MAX_WAITS) }
    }
}

impl Pool {
    pub fn take(&self) -> Option<Seat> {
        (self.taken.get() < self.capacity).then(|| {
            self.taken.set(self.taken.get() + 1);
            Seat(self.taken.clone())
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}
