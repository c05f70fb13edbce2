//! Comparing times when the clock may have been set back between them.

use hive_core::Millis;

use crate::now;

/// A time that has yet to come was taken before the clock was set back.
pub fn is_ahead(at: Millis) -> bool {
    at.is_ahead_of(now())
}

/// Whether `at` came with or after `moment`.
pub fn is_since(at: Millis, moment: Millis) -> bool {
    match (is_ahead(at), is_ahead(moment)) {
        (true, false) => false,
        (false, true) => true,
        _ => at >= moment,
    }
}

/// Whether the clock was set back between `moment` and `at`.
pub fn is_past_setback(at: Millis, moment: Millis) -> bool {
    is_ahead(moment) && !is_ahead(at)
}
