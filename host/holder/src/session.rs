//! Ending everything that a child started.

use std::process::Child;
use std::time::{Duration, Instant};

use hive_os::process::Session;
use rustix::process::Signal;

/// How long programs get to save their work after the hang-up.
const GRACE: Duration = Duration::from_secs(1);
/// A process stuck in the kernel must not keep the holder alive.
const GIVE_UP: Duration = Duration::from_secs(3);

/// Calls `hang_up`, signals the child's session and its descendants, and kills what outlasts the grace.
pub fn end(child: &mut Child, hang_up: impl FnOnce()) {
    let reaped = matches!(child.try_wait(), Ok(Some(_)));
    // Found before the hang-up, while those in other sessions still have their parents.
    let mut members = Session::of(child.id(), reaped);
    hang_up();
    members.signal(Signal::HUP);
    members.signal(Signal::CONT);
    let started = Instant::now();
    let mut pause = Duration::from_millis(1);
    loop {
        let _ = child.try_wait();
        if !members.refresh() || started.elapsed() > GIVE_UP {
            return;
        }
        if started.elapsed() > GRACE {
            members.signal(Signal::KILL);
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}
