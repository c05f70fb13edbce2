//! What an observer's thread is asked to do. Requests merge, so a burst of them costs one round.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use hive_runtime::SentPrompt;

use super::hooks::Errand;

/// Limit on hooks: hooks that wait for a provider that is stuck. The oldest go.
const MOST_WAITING_HOOKS: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Due {
    pub bond: bool,
    pub sources: bool,
    pub journal: bool,
    pub nudged: bool,
    pub finish: bool,
    pub stop: bool,
}

impl Due {
    pub const EVERYTHING: Due =
        Due { bond: true, sources: true, journal: true, nudged: false, finish: false, stop: false };
}

#[derive(Default)]
pub struct Signals {
    due: Mutex<Due>,
    raised: Condvar,
    hooks: Mutex<VecDeque<Errand>>,
    prompt: Mutex<Option<SentPrompt>>,
}

impl Signals {
    /// Hooks do not merge. Each also asks for the journal, which has usually grown.
    pub fn post(&self, hook: Errand) {
        let mut hooks = self.hooks.lock().unwrap_or_else(PoisonError::into_inner);
        if hooks.len() == MOST_WAITING_HOOKS {
            hooks.pop_front();
        }
        hooks.push_back(hook);
        drop(hooks);
        self.raise(|due| due.journal = true);
    }

    pub fn next_hook(&self) -> Option<Errand> {
        self.hooks.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
    }

    pub fn leave_prompt(&self, prompt: SentPrompt) {
        *self.prompt.lock().unwrap_or_else(PoisonError::into_inner) = Some(prompt);
    }

    pub fn last_prompt(&self) -> Option<SentPrompt> {
        self.prompt.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn raise(&self, change: impl FnOnce(&mut Due)) {
        change(&mut self.due.lock().unwrap_or_else(PoisonError::into_inner));
        self.raised.notify_one();
    }

    /// Sleeps until `is_wanted` or the deadline, and takes whatever is due by then.
    pub fn take(&self, deadline: Option<Instant>, is_wanted: impl Fn(&Due) -> bool) -> Due {
        let due = self.due.lock().unwrap_or_else(PoisonError::into_inner);
        let mut due = match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(left) => {
                self.raised
                    .wait_timeout_while(due, left, |due| !is_wanted(due))
                    .unwrap_or_else(PoisonError::into_inner)
                    .0
            }
            None => {
                self.raised.wait_while(due, |due| !is_wanted(due)).unwrap_or_else(PoisonError::into_inner)
            }
        };
        std::mem::take(&mut *due)
    }
}
