//! Ending everything that a child started.

use std::process::Child;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

/// How long programs get to save their work after the hang-up.
const GRACE: Duration = Duration::from_secs(1);
/// A process stuck in the kernel must not keep the holder alive.
const GIVE_UP: Duration = Duration::from_secs(3);

/// Calls `hang_up`, signals the child's session and its descendants, and kills what outlasts the grace.
pub fn end(child: &mut Child, hang_up: impl FnOnce()) {
    let reaped = matches!(child.try_wait(), Ok(Some(_)));
    // Found before the hang-up, while those in other sessions still have their parents.
    let mut members = Members::of(child.id() as i32, reaped);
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

#[cfg(target_os = "linux")]
struct Members {
    session: Option<i32>,
    alive: Vec<Process>,
}

#[cfg(target_os = "linux")]
#[derive(Clone, Copy)]
struct Process {
    pid: i32,
    parent: i32,
    session: i32,
    started: u64,
}

#[cfg(target_os = "linux")]
impl Process {
    fn read(pid: i32) -> Option<Self> {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').take(20).collect();
        let [state, parent, _group, session, .., started] = fields[..] else { return None };
        let (parent, session, started) = (parent.parse().ok()?, session.parse().ok()?, started.parse().ok()?);
        (state != "Z").then_some(Self { pid, parent, session, started })
    }
}

#[cfg(target_os = "linux")]
impl Members {
    fn of(child: i32, reaped: bool) -> Self {
        // The kernel reuses the number only once the session is empty.
        let reused = reaped && Process::read(child).is_some();
        let mut members = Self { session: (!reused).then_some(child), alive: Vec::new() };
        members.refresh();
        members
    }

    /// False once none is left.
    fn refresh(&mut self) -> bool {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let processes = entries.filter_map(|entry| Process::read(entry.file_name().to_str()?.parse().ok()?));
        let (mut alive, mut others): (Vec<_>, Vec<_>) = processes.partition(|process| {
            Some(process.session) == self.session
                || self.alive.iter().any(|known| (known.pid, known.started) == (process.pid, process.started))
        });
        let mut next = 0;
        while let Some(parent) = alive.get(next).copied() {
            alive.extend(others.extract_if(.., |process| process.parent == parent.pid));
            next += 1;
        }
        self.alive = alive;
        !self.alive.is_empty()
    }

    fn signal(&self, signal: Signal) {
        for pid in self.alive.iter().filter_map(|process| Pid::from_raw(process.pid)) {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }
}

/// Without `/proc`, only the child's process group can be found.
#[cfg(not(target_os = "linux"))]
struct Members(Option<Pid>);

#[cfg(not(target_os = "linux"))]
impl Members {
    fn of(child: i32, reaped: bool) -> Self {
        Self(Pid::from_raw(child).filter(|pid| !reaped || rustix::process::test_kill_process(*pid).is_err()))
    }

    fn refresh(&mut self) -> bool {
        self.0.is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok())
    }

    fn signal(&self, signal: Signal) {
        if let Some(group) = self.0 {
            let _ = rustix::process::kill_process_group(group, signal);
        }
    }
}
