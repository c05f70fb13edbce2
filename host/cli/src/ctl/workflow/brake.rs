//! Stops a workflow's workers when the command is told to end.

use std::io;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use hive_protocol::PaneId;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

#[derive(Default)]
pub struct Brake {
    state: Mutex<State>,
    pulled: Condvar,
}

#[derive(Default)]
struct State {
    signal: Option<i32>,
    /// The workers whose turns have not ended.
    busy: Vec<PaneId>,
}

impl Brake {
    /// Runs `work`. Meanwhile a signal calls `stop` for each busy worker, and a second one ends the command.
    pub fn during<T>(&self, stop: impl Fn(PaneId) + Sync, work: impl FnOnce() -> T) -> io::Result<T> {
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        let (listening, stop) = (signals.handle(), &stop);
        Ok(thread::scope(|scope| {
            scope.spawn(move || {
                for signal in &mut signals {
                    let mut state = self.state();
                    if state.signal.replace(signal).is_some() {
                        std::process::exit(exit_code(signal).into());
                    }
                    self.pulled.notify_all();
                    let busy = std::mem::take(&mut state.busy);
                    drop(state);
                    busy.into_iter().for_each(stop);
                }
            });
            let result = work();
            listening.close();
            result
        }))
    }

    pub fn signal(&self) -> Option<i32> {
        self.state().signal
    }

    /// False if the signal came first. The caller then stops the worker itself.
    pub fn enlist(&self, pane: PaneId) -> bool {
        let mut state = self.state();
        let is_in_time = state.signal.is_none();
        state.busy.extend(is_in_time.then_some(pane));
        is_in_time
    }

    pub fn release(&self, pane: PaneId) {
        self.state().busy.retain(|busy| *busy != pane);
    }

    /// Ends early at a signal.
    pub fn sleep(&self, time: Duration) {
        drop(self.pulled.wait_timeout_while(self.state(), time, |state| state.signal.is_none()));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// As a shell reports a command that this signal ended.
pub fn exit_code(signal: i32) -> u8 {
    128 + signal as u8
}
