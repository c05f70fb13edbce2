//! A limit on wrong secrets.
//!
//! Behind a proxy all requests come from one address, so guesses are counted by the secret that they aim at.
//! A stranger, who knows no id, then locks out neither a device nor a pairing.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Limit on other devices and machines: wrong guesses at one code or credential in a minute. Then that one is
/// refused with 429, and nobody else is locked out.
const MOST_WRONG: usize = 10;
const WINDOW: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq)]
pub enum Miss {
    Wrong,
    TooMany { wait: Duration },
}

/// The times of the latest wrong guesses at each id.
#[derive(Default)]
pub struct Guesses(Mutex<HashMap<Option<String>, Vec<Instant>>>);

impl Guesses {
    /// `id` is None for a guess at nothing that exists. Past the limit, a right guess reads like a wrong one.
    pub fn judge(&self, id: Option<&str>, is_right: bool, now: Instant) -> Result<(), Miss> {
        let mut misses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        misses.retain(|_, times| {
            times.retain(|time| now < *time + WINDOW);
            !times.is_empty()
        });
        let times = misses.entry(id.map(str::to_owned)).or_default();
        if times.len() >= MOST_WRONG {
            return Err(Miss::TooMany { wait: times[0] + WINDOW - now });
        }
        if is_right {
            return Ok(());
        }
        times.push(now);
        Err(Miss::Wrong)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_guesses_close_only_what_they_aim_at_and_only_for_a_while() {
        let (guesses, start) = (Guesses::default(), Instant::now());
        for id in [None, Some("a")] {
            (0..MOST_WRONG).for_each(|_| assert_eq!(guesses.judge(id, false, start), Err(Miss::Wrong)));
        }
        let (later, wait) = (start + WINDOW / 4, WINDOW * 3 / 4);
        assert_eq!(guesses.judge(None, false, later), Err(Miss::TooMany { wait }));
        assert_eq!(guesses.judge(Some("a"), true, later), Err(Miss::TooMany { wait }));
        assert_eq!(guesses.judge(Some("b"), true, later), Ok(()));
        assert_eq!(guesses.judge(Some("a"), true, start + WINDOW), Ok(()));
    }
}
