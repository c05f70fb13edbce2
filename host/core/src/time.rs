use std::ops::Add;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A moment, in milliseconds since the Unix epoch (or since the start of a recording).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Millis(pub u64);

impl Millis {
    /// By more than two readings of one clock can differ.
    pub fn is_ahead_of(self, now: Millis) -> bool {
        self.since(now) > Duration::from_secs(1)
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Millis) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Millis {
    type Output = Millis;

    fn add(self, duration: Duration) -> Millis {
        Millis(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

impl From<SystemTime> for Millis {
    fn from(time: SystemTime) -> Millis {
        Millis(0) + time.duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}
