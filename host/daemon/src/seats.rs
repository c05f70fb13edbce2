//! Limits on connections. Waits and streams have seats of their own, so they never shut out a short request.

use std::cell::Cell;
use std::rc::Rc;

use crate::listener::Door;

pub const MAX_REQUESTS: usize = 80;
pub const MAX_WAITS: usize = 1024;
const MAX_REFUSALS: usize = 32;

/// Each socket has its own, so that strangers cannot take the owner's.
#[derive(Default)]
pub struct Seats {
    owner: Room,
    token: Room,
}

pub struct Room {
    pub requests: Pool,
    pub waits: Pool,
    /// For clients that were told to come back, while they finish writing.
    pub refusals: Pool,
}

pub struct Pool {
    capacity: usize,
    taken: Rc<Cell<usize>>,
}

/// Freed when dropped, so also when its task panics.
pub struct Seat(Rc<Cell<usize>>);

impl Seats {
    pub fn behind(&self, door: Door) -> &Room {
        match door {
            Door::Owner => &self.owner,
            Door::Token => &self.token,
        }
    }

    pub fn taken(&self) -> usize {
        [&self.owner, &self.token].iter().map(|room| room.requests.taken.get() + room.waits.taken.get()).sum()
    }
}

impl Default for Room {
    fn default() -> Room {
        let pool = |capacity| Pool { capacity, taken: Rc::default() };
        Room { requests: pool(MAX_REQUESTS), waits: pool(MAX_WAITS), refusals: pool(MAX_REFUSALS) }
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
