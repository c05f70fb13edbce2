//! The confined processes. None outlives the warden, which is what keeps their guards up.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{fs, io, mem, ptr};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};

use super::lock::Lock;
use crate::confine::TIME_TO_LEAVE;

const HEARD: [c_int; 6] = [SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// Comes before any other thread, so that all leave the signals to [`outlive`].
pub fn prepare() -> io::Result<()> {
    block(&HEARD);
    Ok(set_child_subreaper(Some(getpid()))?)
}

pub fn start(mut command: Command, lock: Lock) -> io::Result<u32> {
    // SAFETY: the closure makes only system calls that are safe after a fork.
    unsafe {
        command.pre_exec(move || {
            block(&[]);
            lock.close()
        })
    };
    let started = command.spawn().map(|child| child.id());
    started.map_err(super::failed(command.get_program().display()))
}

/// Waits for the child, and then ends all that it left. A terminal's signals reach the child by themselves.
pub fn outlive(child: u32) -> ExitStatus {
    let child = Pid::from_raw(child.cast_signed());
    let status = 'waiting: loop {
        while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
            if Some(pid) == child {
                break 'waiting ExitStatus::from_raw(status.as_raw());
            }
        }
        let passed_on = match next_signal() {
            SIGHUP => Signal::HUP,
            SIGTERM => Signal::TERM,
            SIGALRM => Signal::KILL,
            _ => continue,
        };
        let _ = child.map(|child| kill_process(child, passed_on));
        set_alarm(TIME_TO_LEAVE);
    };
    // The children of each one that dies become the warden's.
    loop {
        kill_children();
        if wait(WaitOptions::empty()).is_err() {
            return status;
        }
    }
}

pub fn kill_children() {
    let parent = getpid().as_raw_nonzero().to_string();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let stat = fs::read(entry.path().join("stat")).unwrap_or_default();
        let stat = String::from_utf8_lossy(&stat);
        if stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.split(' ').nth(1) == Some(&parent)) {
            let pid = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
            let _ = pid.map(|pid| kill_process(pid, Signal::KILL));
        }
    }
}

fn set_of(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, *signal);
        }
        set
    }
}

/// And no others.
fn block(signals: &[c_int]) {
    // SAFETY: the set is valid, and the old one is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &set_of(signals), ptr::null_mut()) };
}

fn next_signal() -> c_int {
    // SAFETY: the set is valid, and no details are asked for.
    unsafe { libc::sigwaitinfo(&set_of(&HEARD), ptr::null_mut()) }
}

fn set_alarm(after: Duration) {
    let time = |it: Duration| libc::timeval { tv_sec: 0, tv_usec: it.subsec_micros().into() };
    let timer = libc::itimerval { it_interval: time(Duration::ZERO), it_value: time(after) };
    // SAFETY: the timer is valid, and the old one is not asked for.
    unsafe { libc::syscall(libc::SYS_setitimer, libc::ITIMER_REAL, &raw const timer, 0usize) };
}
