//! What keeps agents from starting agents without end. People and their scripts are not limited.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hive_protocol::{Code, Error, PaneId};

use super::Fleet;
use crate::pane::Lineage;

/// Limit on agents that work together: levels of panes beneath an agent that a person started. One more is
/// `DEPTH_EXCEEDED`.
const DEEPEST: u32 = 3;
/// Limit on agents that work together: new panes in a minute, of that agent and all beneath it. One more is
/// `RATE_LIMITED`.
const STARTS_PER_MINUTE: usize = 16;
const MINUTE: Duration = Duration::from_secs(60);

/// The uses of the last minute, oldest first.
#[derive(Default)]
pub struct Rate(RefCell<VecDeque<(Instant, PaneId)>>);

impl Rate {
    /// Says how long it is until the next use is allowed, unless it is now.
    fn check(&self, user: PaneId, most: usize, now: Instant) -> Result<(), Duration> {
        let mut uses = self.0.borrow_mut();
        uses.retain(|(at, _)| now - *at < MINUTE);
        let earliest = uses.iter().rev().filter(|(_, by)| *by == user).nth(most - 1);
        earliest.map_or(Ok(()), |(at, _)| Err(MINUTE - (now - *at)))
    }

    /// As `check`, and counts the use.
    pub fn take(&self, user: PaneId, most: usize, now: Instant) -> Result<(), Duration> {
        self.check(user, most, now).map(|()| self.0.borrow_mut().push_back((now, user)))
    }
}

/// Of a pane that `caller` starts. A shell that an agent started acts for that agent.
pub fn lineage_under(fleet: &Fleet, caller: Option<PaneId>) -> Option<Lineage> {
    let caller = fleet.pane(caller?)?;
    let state = caller.state();
    let own = state.record().lineage.or(state.running().map(|_| Lineage { root: caller.id, depth: 0 }))?;
    Some(Lineage { depth: own.depth + 1, ..own })
}

pub fn admit_start(fleet: &Fleet, caller: Option<PaneId>) -> Result<(), Error> {
    judge_start(fleet, caller, Rate::take)
}

/// Counts nothing. For a start that would first cost a checkout.
pub fn check_start(fleet: &Fleet, caller: Option<PaneId>) -> Result<(), Error> {
    judge_start(fleet, caller, Rate::check)
}

/// All agents beneath one root share its rate, or each level would multiply it.
fn judge_start(
    fleet: &Fleet,
    caller: Option<PaneId>,
    ask: fn(&Rate, PaneId, usize, Instant) -> Result<(), Duration>,
) -> Result<(), Error> {
    let Some(Lineage { root, depth }) = lineage_under(fleet, caller) else { return Ok(()) };
    if depth > DEEPEST {
        return Err(Code::DepthExceeded.error(format!(
            "agents may start agents {DEEPEST} levels deep, and this pane is on the last level"
        )));
    }
    let rule = format!("an agent and those beneath it may start {STARTS_PER_MINUTE} panes a minute");
    ask(&fleet.starts, root, STARTS_PER_MINUTE, Instant::now()).map_err(|wait| too_fast(&rule, wait))
}

pub fn too_fast(rule: &str, wait: Duration) -> Error {
    let error = Code::RateLimited.error(format!("{rule}; try again in {} s", wait.as_secs() + 1));
    error.with("retry_after_ms", wait.as_millis() as u64 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_counts_each_user_over_the_last_minute() {
        let (rate, start) = (Rate::default(), Instant::now());
        let take = |user, second| rate.take(PaneId(user), 2, start + Duration::from_secs(second));
        assert_eq!([take(1, 0), take(1, 10), take(2, 10)], [Ok(()); 3]);
        assert_eq!(take(1, 20), Err(Duration::from_secs(40)));
        assert_eq!(take(1, 60), Ok(()));
        assert_eq!(take(1, 61), Err(Duration::from_secs(9)));
    }
}
