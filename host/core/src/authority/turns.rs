//! Counting turns once each, though several sources tell of them at their own pace.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Millis, Outcome};

/// How long one source may trail another in telling of the same start or end.
const ECHO: Duration = Duration::from_millis(500);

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
                if *told > self.ended {
                    // The turn came and went before any other source noticed it.
                    self.started += 1;
                    self.ended += 1;
                    self.started_at = self.started_at.max(at);
                    self.unseen = !self.is_open();
                }
                None
            }
            Some(ended_at) if !self.is_open() && *told < self.started && at < ended_at + ECHO => {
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

    /// The same for an end, which may be that of the turn before the one that has just started.
    pub fn hear_end(&self, told: &mut u64, at: Millis) -> Option<Millis> {
        let settled = self.started_at + ECHO;
        if at >= settled {
            *told = self.started;
        }
        (self.is_open() && *told < self.started).then_some(settled)
    }
}
