//! Staying with the confined program until it ends.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::iterator::Signals;

use crate::confine::TIME_TO_LEAVE;
use crate::process;

/// Runs `command` to its end. A terminal's signals reach it by themselves.
pub fn outlive(command: &mut Command) -> io::Result<ExitStatus> {
    let mut signals = Signals::new([SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    // An inherited descriptor was opened outside the rules.
    for descriptor in crate::own::further_descriptors() {
        // SAFETY: it only sets a flag, and fails for a number that is not open.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        let passed_on = match signals.forever().next() {
            Some(SIGHUP) => Signal::HUP,
            Some(SIGTERM) => Signal::TERM,
            Some(SIGALRM) => Signal::KILL,
            _ => continue,
        };
        let _ = kill_process(Pid::from_child(&child), passed_on);
        std::thread::spawn(|| {
            std::thread::sleep(TIME_TO_LEAVE);
            signal_hook::low_level::raise(SIGALRM)
        });
    }
}

/// macOS gives orphans to its first process, so they are known only by a variable that they inherited.
/// One that is missed stays confined.
pub fn end_those_with(name: &str, value: &Path) {
    let has_it = |pid: &u32| process::environment(*pid).get(name).is_some_and(|it| Path::new(it) == value);
    let left: Vec<u32> = process::own_pids().into_iter().filter(has_it).collect();
    for pid in process::descendants(&left).into_iter().filter_map(|pid| Pid::from_raw(pid.cast_signed())) {
        let _ = kill_process(pid, Signal::KILL);
    }
}
