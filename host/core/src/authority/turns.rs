//! Counting turns once each, though several sources tell of them at their own pace.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Millis, Outcome};

/// Timing of status: how long one source may trail another in telling of the same start or end of a turn.
pub(super) const ECHO: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Turns {
    pub started: u64,
    pub ended: u64,
    /// The source times of the latest start and end.
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub outcome: Option<Outcome>,
    pub unseen: bool,
}

impl Turns {
    pub fn is_open(&self) -> bool {
        self.started > self.ended
    }

    /// Does nothing within a turn, or for a time that an ended turn covers.
    pub fn open(&mut self, at: Millis) {
        if !self.is_open() && self.ended_at <= Some(at) {
            self.started += 1;
            self.started_at = at;
            self.unseen = false;
        }
    }

    pub fn close(&mut self, at: Millis) {
        if self.is_open() {
            self.ended += 1;
            self.ended_at = Some(at.max(self.started_at));
            self.outcome = None;
            self.unseen = true;
        }
    }

    /// A source that has told of `told` turns tells of another start. If that may only echo a turn that has
    /// just ended, gives the time until which it must not be believed.
    pub fn hear_start(&mut self, told: &mut u64, at: Millis) -> Option<Millis> {
        match self.ended_at {
            Some(ended_at) if at < ended_at => {
                *told += 1;
                None
            }
            Some(ended_at) if *told < self.ended && at < ended_at + ECHO => {
                *told += 1;
                Some(ended_at + ECHO)
            }
            _ => {
                self.open(at);
                *told = self.started;
                None
            }
        }
    }

    /// A source that has not told of the last end works on, as after a dialog. That may be from before the end:
    /// gives the time until which it must not be believed.
    pub fn doubts_work(&self, at: Millis) -> Option<Millis> {
        self.ended_at.map(|ended_at| ended_at + ECHO).filter(|until| !self.is_open() && at < *until)
    }

    pub fn hear_end(&mut self, told: &mut u64, at: Millis) {
        if *told > self.started {
            // The turn came and went before any other source noticed it.
            self.started += 1;
            self.ended += 1;
            if !self.is_open() {
                (self.started_at, self.ended_at) = (self.started_at.max(at), self.ended_at.max(Some(at)));
                self.unseen = true;
            }
        }
        if at >= self.started_at + ECHO {
            *told = self.started;
        }
    }

    /// A source that has not told of the open turn may be telling of the end of the one before. Gives the
    /// time until which its `idle` must not be believed.
    pub fn doubts_end(&self, told: u64) -> Option<Millis> {
        (self.is_open() && told < self.started).then(|| self.started_at + ECHO)
    }
}
