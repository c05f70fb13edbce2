//! Limits on connections. Waits and streams have seats of their own, so they never shut out a short request.

use super::listener::Door;
use crate::base::Pool;
use crate::base::events::MAX_SUBSCRIBERS;

/// Limit on UHP: requests at once on each socket. One more is `server_busy`.
pub const MAX_REQUESTS: usize = 80;
/// Limit on UHP: waits and streams at once on each socket. More are refused.
pub const MAX_WAITS: usize = 1024;
const MAX_LINGERING: usize = 64;

/// Each socket has its own, so that strangers cannot take the owner's.
pub struct Seats {
    owner: Hall,
    token: Hall,
    hook: Hall,
    /// Both sockets share the subscriptions, so the token socket gets only some.
    pub token_subscriptions: Pool,
}

pub struct Hall {
    pub requests: Pool,
    pub waits: Pool,
    /// For clients that have their answer or were told to come back, while they finish writing.
    pub lingering: Pool,
}

impl Seats {
    pub fn behind(&self, door: Door) -> &Hall {
        match door {
            Door::Owner => &self.owner,
            Door::Token => &self.token,
            Door::Hook => &self.hook,
        }
    }

    pub fn taken(&self) -> usize {
        [&self.owner, &self.token, &self.hook]
            .iter()
            .map(|hall| hall.requests.taken() + hall.waits.taken())
            .sum()
    }
}

impl Default for Seats {
    fn default() -> Seats {
        let token_subscriptions = Pool::of(MAX_SUBSCRIBERS / 2);
        Seats { owner: Hall::default(), token: Hall::default(), hook: Hall::default(), token_subscriptions }
    }
}

impl Default for Hall {
    fn default() -> Hall {
        Hall {
            requests: Pool::of(MAX_REQUESTS),
            waits: Pool::of(MAX_WAITS),
            lingering: Pool::of(MAX_LINGERING),
        }
    }
}
