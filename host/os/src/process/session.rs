//! All that a child started, which leads a session: that session's members, and their descendants in others.

use rustix::process::{Pid, Signal};

use super::system::{Stat, every_stat, stat};

pub struct Session {
    id: Option<u32>,
    alive: Vec<Stat>,
}

impl Session {
    pub fn of(leader: u32, is_reaped: bool) -> Session {
        // The kernel reuses the number only once the session is empty.
        let is_reused = is_reaped && stat(leader).is_some();
        let mut session = Session { id: (!is_reused).then_some(leader), alive: Vec::new() };
        session.refresh();
        session
    }

    /// False once none is left.
    pub fn refresh(&mut self) -> bool {
        let (mut alive, mut others): (Vec<_>, Vec<_>) = every_stat().partition(|process| {
            let is_same = |known: &Stat| (known.pid, known.start_ticks) == (process.pid, process.start_ticks);
            Some(process.session) == self.id || self.alive.iter().any(is_same)
        });
        let mut next = 0;
        while let Some(parent) = alive.get(next).map(|process| process.pid) {
            alive.extend(others.extract_if(.., |process| process.parent == parent));
            next += 1;
        }
        self.alive = alive;
        !self.alive.is_empty()
    }

    pub fn members(&self) -> Vec<u32> {
        self.alive.iter().map(|process| process.pid).collect()
    }

    pub fn signal(&self, signal: Signal) {
        for pid in self.alive.iter().filter_map(|process| Pid::from_raw(process.pid as i32)) {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }
}
