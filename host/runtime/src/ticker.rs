//! Advances the engine's epoch while a call runs, so that a busy provider looks at its deadline.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(50);

pub(crate) struct Ticker(Arc<Shared>);

/// Keeps the ticker going until it is dropped.
pub(crate) struct Ticking<'a>(&'a Shared);

struct Shared {
    engine: Engine,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    calls: usize,
    thread_runs: bool,
}

impl Ticker {
    pub fn new(engine: Engine) -> Ticker {
        Ticker(Arc::new(Shared { engine, state: Mutex::default() }))
    }

    /// Calls in a burst share one thread, which ends at the first tick that finds none running.
    pub fn start(&self) -> std::io::Result<Ticking<'_>> {
        let mut state = self.0.state();
        if !state.thread_runs {
            let shared = Arc::clone(&self.0);
            std::thread::Builder::new().name("epoch".into()).spawn(move || shared.run())?;
            state.thread_runs = true;
        }
        state.calls += 1;
        Ok(Ticking(&self.0))
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) {
        loop {
            std::thread::sleep(TICK);
            let mut state = self.state();
            if state.calls == 0 {
                state.thread_runs = false;
                return;
            }
            self.engine.increment_epoch();
        }
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.state().calls -= 1;
    }
}
