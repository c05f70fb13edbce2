//! Limits on connections. Waits and streams have seats of their own, so they never shut out a short request.

use std::cell::Cell;
use std::rc::Rc;

use super::listener::Door;
use crate::base::events::MAX_SUBSCRIBERS;

pub const MAX_REQUESTS: usize = 80;
pub const MAX_WAITS: usize = 1024;
const MAX_LINGERING: usize = 64;

/// Each socket has its own, so that strangers cannot take the owner's.
pub struct Seats {
    owner: Room,
    token: Room,
    hook: Room,
    /// Both sockets share the subscriptions, so the token socket gets only some.
    pub token_subscriptions: Pool,
}

pub struct Room {
    pub requests: Pool,
    pub waits: Pool,
    /// For clients that have their answer or were told to come back, while they finish writing.
    pub lingering: Pool,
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
            Door::Hook => &self.hook,
        }
    }

    pub fn taken(&self) -> usize {
        [&self.owner, &self.token, &self.hook]
            .iter()
            .map(|room| room.requests.taken.get() + room.waits.taken.get())
            .sum()
    }
}

impl Default for Seats {
    fn default() -> Seats {
        let token_subscriptions = Pool::of(MAX_SUBSCRIBERS / 2);
        Seats { owner: Room::default(), token: Room::default(), hook: Room::default(), token_subscriptions }
    }
}

impl Default for Room {
    fn default() -> Room {
        Room {
            requests: Pool::of(MAX_REQUESTS),
            waits: Pool::of(MAX_WAITS),
            lingering: Pool::of(MAX_LINGERING),
        }
    }
}

impl Pool {
    fn of(capacity: usize) -> Pool {
        Pool { capacity, taken: Rc::default() }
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
