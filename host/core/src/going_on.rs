//! When work that a failed turn cut off goes on by itself, and what the agent is told then.

use std::time::Duration;

use crate::event::Failure;
use crate::{Cause, Millis};

/// Timing of going on after a failure: the pauses before each retry after an overload or a lost connection.
/// After the last it waits for a person.
///
/// Before each retry of a turn that met a passing trouble.
const PAUSES: [Duration; 4] =
    [Duration::from_secs(10), Duration::from_secs(40), Duration::from_secs(160), Duration::from_secs(640)];
/// Timing of going on after a failure: how long after a usage limit's reset the turn is continued.
///
/// A service's clock and this one differ a little.
const PAST_RESET: Duration = Duration::from_secs(2);
/// Timing of going on after a failure: milliseconds between two readings of the clock, since a timer stands
/// still during a suspend.
const LONGEST_NAP_MS: u64 = 15_000;

/// For an agent that still has the turn before it.
pub const TURN_CUT_OFF: &str = "[hive] Your last turn was cut off.";
/// For one that starts with no memory of it.
pub const RUN_CUT_OFF: &str =
    "[hive] An earlier run in this folder was cut off, so look first at what it did.";
const GO_ON: &str = " Go on from where it stopped, and repeat nothing that is done.";
const REQUEST: &str = " The request was:\n\n";

impl Failure {
    /// For a turn that `ended` so, once its work was continued in vain `retries` times. None if it needs a person.
    pub fn resumes_at(&self, ended: Millis, retries: usize) -> Option<Millis> {
        match (self.cause, self.resets_at) {
            (Cause::UsageLimit, Some(reset)) if reset > ended => Some(reset + PAST_RESET),
            (Cause::UsageLimit, Some(_)) | (Cause::Overloaded | Cause::Network, _) => {
                PAUSES.get(retries).map(|pause| ended + *pause)
            }
            _ => None,
        }
    }

    /// Whether going on after `earlier` was in vain. A later reset is another limit, and no sign of that.
    pub fn repeats(&self, earlier: &Failure) -> bool {
        self.resets_at <= earlier.resets_at
    }
}

/// The prompt that continues the work. `opening` is one of the two above.
pub fn continuation(opening: &str, request: Option<&str>) -> String {
    let request = request.map(|it| format!("{REQUEST}{it}")).unwrap_or_default();
    format!("{opening}{GO_ON}{request}")
}

/// The request that a prompt stands for. One that continues the work may quote none.
pub fn request_in(prompt: &str) -> Option<&str> {
    let rest = [TURN_CUT_OFF, RUN_CUT_OFF].iter().find_map(|it| prompt.strip_prefix(it)?.strip_prefix(GO_ON));
    rest.map_or(Some(prompt), |rest| rest.strip_prefix(REQUEST))
}

/// When to read the clock again. Work that is due waits for its account's turn.
pub fn next_look(due: Millis, now: Millis) -> Millis {
    let next = |nap: u64| Millis((now.0 / nap + 1) * nap);
    if due <= now { next(1000) } else { due.min(next(LONGEST_NAP_MS)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(cause: Cause, reset: Option<u64>) -> Failure {
        Failure { cause, resets_at: reset.map(Millis), goes_on: false }
    }

    #[test]
    fn a_reset_is_awaited_a_passing_trouble_is_retried_and_the_rest_needs_a_person() {
        let when =
            |cause, reset, retries| failure(cause, reset).resumes_at(Millis(1000), retries).map(|it| it.0);
        assert_eq!(when(Cause::UsageLimit, Some(90_000), 9), Some(92_000));
        assert_eq!(when(Cause::UsageLimit, Some(500), 0), Some(11_000), "a reset that has passed");
        let retries = [0, 1, 4].map(|retries| when(Cause::Network, None, retries));
        assert_eq!(retries, [Some(11_000), Some(41_000), None]);
        for cause in [Cause::UsageLimit, Cause::Auth, Cause::ContextFull, Cause::Other] {
            assert_eq!(when(cause, None, 0), None, "{cause:?}");
        }
    }

    #[test]
    fn only_a_later_reset_is_a_new_failure() {
        let limit = |reset| failure(Cause::UsageLimit, Some(reset));
        assert!(limit(5).repeats(&limit(5)) && failure(Cause::Overloaded, None).repeats(&limit(5)));
        assert!(!limit(6).repeats(&limit(5)));
    }
}
