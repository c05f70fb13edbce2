//! Following one running agent: which session it is in, and what that session's journal says.
//!
//! Each agent has a thread of its own, so a provider that hangs holds up no other. The thread sleeps until
//! a watched file changes or it is nudged.

mod hooks;
mod signals;
mod tail;
mod worker;

use std::collections::BTreeMap;
use std::sync::Arc;

use hive_catalog::Entry;
pub use hive_runtime::{Hook, HookAnswer, Moment, SentPrompt, Subject};
pub use hooks::{Errand, Hearing, Hooked};
use signals::{Due, Signals};
use worker::Worker;

use crate::Providers;
pub use crate::observation::Observation;

pub enum Followed {
    Process(Subject),
    /// The session of an agent that has no process for now, and the environment that it had.
    Session(String, BTreeMap<String, String>),
}

/// Stops when dropped.
pub struct Observer(Arc<Signals>);

impl Observer {
    /// `tell` runs on the observer's thread, and may block to slow the reading down.
    pub fn start(
        providers: &Providers,
        entry: &Entry,
        followed: Followed,
        tell: impl Fn(Observation) + Send + 'static,
    ) -> std::io::Result<Observer> {
        let signals = Arc::new(Signals::default());
        let (providers, entry, shared) = (providers.clone(), entry.clone(), signals.clone());
        std::thread::Builder::new().name(format!("observe {}", entry.id())).spawn(move || {
            let (env, has_process, subject) = match followed {
                Followed::Process(subject) => (hive_os::process::environment(subject.pid), true, subject),
                Followed::Session(id, env) => {
                    (env, false, Subject { bound_session: Some(id), ..Subject::default() })
                }
            };
            match providers.sandbox(&entry, &env) {
                Ok((sandbox, files)) => {
                    Worker::new(sandbox, files, subject, has_process, shared, Box::new(tell)).run()
                }
                Err(error) => tell(Observation::SwitchedOff(error.to_string())),
            }
        })?;
        Ok(Observer(signals))
    }

    /// Something happened in the agent's terminal, which files may reflect in ways that no watch sees.
    pub fn nudge(&self) {
        self.0.raise(|due| *due = Due { nudged: true, bond: true, sources: true, journal: true, ..*due });
    }

    /// One of the agent's own hooks ran, or is to be answered.
    pub fn hear(&self, hook: Errand) {
        self.0.post(hook);
    }

    /// The agent was sent a prompt, by which its provider may find its session.
    pub fn prompted(&self, prompt: SentPrompt) {
        self.0.leave_prompt(prompt);
        self.nudge();
    }

    /// The agent has ended: reads what it last wrote, and stops.
    pub fn finish(&self) {
        self.0.raise(|due| *due = Due { finish: true, sources: true, journal: true, ..*due });
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.0.raise(|due| due.stop = true);
    }
}
