//! The time, and comparing times when the clock may have been set back between them.

use std::time::Duration;

use hive_core::Millis;

#[cfg(not(test))]
pub fn now() -> Millis {
    std::time::SystemTime::now().into()
}

/// It runs with the runtime's timers, which a test can pause.
#[cfg(test)]
pub fn now() -> Millis {
    let (reading, at) = SET.get();
    reading + at.elapsed()
}

#[cfg(test)]
thread_local! {
    static SET: std::cell::Cell<(Millis, tokio::time::Instant)> =
        (std::time::SystemTime::now().into(), tokio::time::Instant::now()).into();
}

/// Moves this thread's clock, and no timer.
#[cfg(test)]
pub fn set(reading: Millis) {
    SET.set((reading, tokio::time::Instant::now()));
}

pub fn seconds_now() -> i64 {
    in_seconds(now())
}

pub fn in_seconds(at: Millis) -> i64 {
    (at.0 / 1000).cast_signed()
}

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

/// A client's time limit, cut to what is far beyond any real wait and within what a timer takes.
pub fn patience_of(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds).min(Duration::from_secs(365 * 24 * 3600))
}

pub fn after_millis(milliseconds: u64) -> tokio::time::Instant {
    tokio::time::Instant::now() + patience_of(milliseconds)
}

/// In local time for a person, with the date unless that is today's.
pub fn in_words(at: Millis) -> String {
    hive_protocol::condition::time_in_words(at.0, now().0)
}
