//! The counts behind `uhp.stats`.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub struct Traffic {
    pub since: Instant,
    counts: Cell<Counts>,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub accepted: u64,
    pub rejected: u64,
    pub initial_frame_timeouts: u64,
    pub completed: u64,
    pub bytes_in: u64,
    pub bytes_out: u64,
    pub latency: Duration,
}

impl Default for Traffic {
    fn default() -> Traffic {
        Traffic { since: Instant::now(), counts: Cell::default() }
    }
}

impl Traffic {
    pub fn counts(&self) -> Counts {
        self.counts.get()
    }

    pub fn count(&self, change: impl FnOnce(&mut Counts)) {
        let mut counts = self.counts();
        change(&mut counts);
        self.counts.set(counts);
    }

    pub fn completed(&self, bytes_in: usize, bytes_out: usize, latency: Duration) {
        self.count(|counts| {
            counts.completed += 1;
            counts.bytes_in += bytes_in as u64;
            counts.bytes_out += bytes_out as u64;
            counts.latency += latency;
        });
    }
}
