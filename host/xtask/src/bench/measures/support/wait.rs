//! Waits that fail on Ctrl-C, so that a benchmark unwinds and ends its processes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_SLEEP: Duration = Duration::from_millis(200);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_interrupts() -> Result<()> {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

pub fn pause(length: Duration) -> Result<()> {
    let end = Instant::now() + length;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
        std::thread::sleep(left.min(LONGEST_SLEEP));
    }
    Ok(())
}

/// A pause that differs from round to round, so that samples do not fall in step with a timer.
pub fn stagger(round: u64) -> Result<()> {
    pause(Duration::from_millis(30 + round * 37 % 61))
}

pub fn until<T>(what: &str, mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look()? {
            return Ok(found);
        }
        ensure!(Instant::now() < deadline, "gave up waiting for {what}");
        pause(Duration::from_millis(10))?;
    }
}
