//! A limit on how many of something there are at once.

use std::cell::Cell;
use std::rc::Rc;

pub struct Pool {
    capacity: usize,
    taken: Rc<Cell<usize>>,
}

/// Freed when dropped, so also when its task panics.
pub struct Seat(Rc<Cell<usize>>);

impl Pool {
    pub fn of(capacity: usize) -> Pool {
        Pool { capacity, taken: Rc::default() }
    }

    pub fn taken(&self) -> usize {
        self.taken.get()
    }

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
